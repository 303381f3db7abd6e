package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// NextCommit returns the files that git commit would record on top of commit, whose files are committed.
func (r *Repo) NextCommit(ctx context.Context, commit string, committed tree.Entries) (tree.Entries, error) {
	if r.Bare {
		return nil, fmt.Errorf("%s is a bare repository, with nothing staged: name a head", r.Root)
	}
	out, err := r.run(ctx, proc.Cmd{Env: r.indexOfHook(ctx), Args: []string{
		"diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-relative", "--no-renames",
		"--ita-invisible-in-index", "--ignore-submodules=none", commit, "--",
	}})
	if err != nil {
		return nil, err
	}
	entries := maps.Clone(committed)
	for record := range slices.Chunk(splitNUL(out), 2) {
		fields := strings.Fields(record[0]) // old mode, new mode, old id, new id, status
		if len(fields) != 5 || len(record) != 2 {
			return nil, fmt.Errorf("git diff-index printed %q, which is no entry", record)
		}
		switch name := spellable(record[1]); fields[4] {
		case "U":
			return nil, fmt.Errorf("%s has a conflict: resolve it, and stage the file", name)
		case "D":
			delete(entries, name)
		default:
			entry := r.entry(fields[1], fields[3], 0)
			data, err := entry.Read()
			if err != nil {
				return nil, err
			}
			entry.Size = int64(len(data))
			entries[name] = entry
		}
	}
	return entries, nil
}

// indexOfHook returns the setting by which git tells a hook what is being committed:
// "git commit -a" and "git commit FILE" stage in an index of their own. An index of
// another repository is ignored.
func (r *Repo) indexOfHook(ctx context.Context) []string {
	index := os.Getenv("GIT_INDEX_FILE")
	if index == "" {
		return nil
	}
	index, _ = filepath.Abs(index) // a failure leaves a path that is nowhere
	gitDir, _ := r.text(ctx, "rev-parse", "--absolute-git-dir")
	ours, errOurs := os.Stat(gitDir)
	its, errIts := os.Stat(filepath.Dir(index))
	if errOurs != nil || errIts != nil || !os.SameFile(ours, its) {
		return nil
	}
	return []string{"GIT_INDEX_FILE=" + index}
}

// HooksDir returns the directory from which git runs this repository's hooks. It
// refuses one outside the repository, which other repositories may share.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	paths, err := r.records(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if err != nil {
		return "", err
	}
	if len(paths) < 2 { // the last is always our own, from settings
		common, err := r.text(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
		return filepath.Join(common, "hooks"), err
	}
	dir := paths[len(paths)-2]
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Root, dir)
	}
	if within, err := filepath.Rel(r.Root, dir); err != nil || !filepath.IsLocal(within) {
		return "", fmt.Errorf("core.hooksPath is %s, outside the repository: put the hook there yourself", dir)
	}
	return dir, nil
}
