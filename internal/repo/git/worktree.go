package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// WorkingTree returns the files on disk as git would commit them: tracked ones, and
// untracked ones that are not ignored. Those that differ from the commit whose
// files are head are read at once, so later edits do not reach the result.
func (r *Repo) WorkingTree(ctx context.Context, head tree.Entries) (tree.Entries, error) {
	if r.Bare {
		return nil, fmt.Errorf("%s is a bare repository, with no working tree: name a head", r.Root)
	}
	entries, stale, err := r.indexed(ctx, head)
	if err != nil {
		return nil, err
	}
	modified, err := r.records(ctx,
		"diff-files", "-z", "--name-only", "--no-relative", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	untracked, err := r.untracked(ctx)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	disk := disk{repo: r, files: root.FS(), config: r.checkoutConfig(ctx)}
	var loaded []string
	for _, name := range unique.Sorted(stale, modified, untracked) {
		name = strings.TrimSuffix(name, "/")
		if err := disk.refresh(ctx, entries, name); err != nil {
			return nil, fmt.Errorf("reading the working tree: %w", err)
		}
		if entry, ok := entries[name]; ok && entry.Mode.IsRegular() && entry.ID != head[name].ID {
			loaded = append(loaded, name)
		}
	}
	if err := disk.clean(ctx, entries, head, loaded); err != nil {
		return nil, fmt.Errorf("reading the working tree: %w", err)
	}
	return entries, nil
}

// Names lists the files that are tracked, or not ignored. It needs no commit.
func (r *Repo) Names(ctx context.Context) ([]string, error) {
	return r.records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
}

// untracked lists the files that are neither in the index nor ignored.
func (r *Repo) untracked(ctx context.Context) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if runtime.GOOS == "linux" { // where that setting would hide MEAN.go behind mean.go
		args = append([]string{"-c", "core.ignoreCase=false"}, args...)
	}
	return r.records(ctx, args...)
}

// Staged lists the paths at which the index differs from commit.
func (r *Repo) Staged(ctx context.Context, commit string) ([]string, error) {
	return r.records(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-relative", "--no-renames", commit, "--")
}

// indexed returns the index, and the paths for which it cannot stand in for the disk.
func (r *Repo) indexed(ctx context.Context, head tree.Entries) (entries tree.Entries, stale []string, err error) {
	records, err := r.records(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, nil, err
	}
	entries = make(tree.Entries, len(records))
	for _, record := range records {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta) // tag, mode, id, stage
		if len(fields) != 4 {
			return nil, nil, fmt.Errorf("git ls-files printed %q, which is no entry", record)
		}
		key := spellable(name)
		entries[key] = r.entry(fields[1], fields[2], head[key].Size)
		switch tag := fields[0]; {
		case tag == "S" || tag == "s": // outside a sparse checkout, unless it is there after all
			if _, err := os.Lstat(filepath.Join(r.Root, name)); err == nil {
				stale = append(stale, name)
			}
		case tag != "H", fields[2] != head[key].ID: // assumed unchanged, in conflict, or staged
			stale = append(stale, name)
		}
	}
	return entries, stale, nil
}

// checkoutConfig holds the settings under which a file on disk differs from
// its blob without having been changed.
type checkoutConfig struct {
	noModes, noLinks bool
	filters          map[string]bool // the names of those that have a program
}

func (r *Repo) checkoutConfig(ctx context.Context) checkoutConfig {
	c := checkoutConfig{filters: map[string]bool{}}
	const keys = `^core\.(filemode|symlinks)$|^filter\..+\.(clean|process)$`
	settings, _ := r.records(ctx, "config", "-z", "--get-regexp", keys) // it fails where there are none
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "\n"); key {
		case "core.filemode":
			c.noModes = strings.EqualFold(value, "false")
		case "core.symlinks":
			c.noLinks = strings.EqualFold(value, "false")
		default:
			if value != "" {
				c.filters[key[len("filter."):strings.LastIndexByte(key, '.')]] = true
			}
		}
	}
	return c
}

type disk struct {
	repo   *Repo
	files  fs.FS
	config checkoutConfig
}

// refresh makes entries[name] what the disk holds.
func (d disk) refresh(ctx context.Context, entries tree.Entries, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("the name %q is not UTF-8: rename the file, or commit it and name a head", name)
	}
	old, tracked := entries[name]
	info, err := fs.Lstat(d.files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), d.behindLink(name):
		delete(entries, name)
		return nil
	case err != nil:
		return err
	case info.IsDir():
		d.refreshDir(ctx, entries, name)
		return nil
	}
	now, err := tree.Load(d.files, name)
	if err != nil {
		return err
	}
	modeUnknown := d.config.noModes && old.Mode.IsRegular() && now.Mode.IsRegular()
	linkAsFile := d.config.noLinks && old.Mode == tree.Symlink
	if tracked && (modeUnknown || linkAsFile) {
		now.Mode = old.Mode
	}
	entries[name] = now
	return nil
}

// refreshDir handles a path that is a directory: a submodule, or no file any more.
func (d disk) refreshDir(ctx context.Context, entries tree.Entries, name string) {
	inner := &Repo{Root: filepath.Join(d.repo.Root, name)}
	if _, err := fs.Lstat(d.files, name+"/.git"); err == nil {
		id, _ := inner.text(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
		entries[name] = d.repo.entry("160000", id, 0)
	} else if entries[name].Mode != tree.Submodule {
		delete(entries, name)
	}
}

// behindLink reports whether a directory above name has become a symbolic link.
func (d disk) behindLink(name string) bool {
	for i := range len(name) {
		if name[i] == '/' {
			if info, err := fs.Lstat(d.files, name[:i]); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return true
			}
		}
	}
	return false
}

// Untracked returns the files on disk that match glob and are not in the index.
func (r *Repo) Untracked(ctx context.Context, glob string) (tree.Entries, error) {
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names, err := fs.Glob(root.FS(), glob)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	tracked, err := r.records(ctx, "ls-files", "-z", "--", ":(icase)"+glob, ":(icase)"+path.Dir(glob))
	if err != nil {
		return nil, err
	}
	entries := tree.Entries{}
	for _, name := range names {
		isTracked := slices.ContainsFunc(tracked, func(t string) bool {
			return strings.EqualFold(t, name) || strings.EqualFold(t, path.Dir(name)) // its directory is a submodule
		})
		if !isTracked && !(disk{files: root.FS()}).behindLink(name) {
			if entries[name], err = tree.Load(root.FS(), name); err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}
