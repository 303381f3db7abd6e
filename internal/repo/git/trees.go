package git

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// Tree returns the files of a commit. Their contents are read on demand, until
// the repository is closed. The commit "" has no files.
func (r *Repo) Tree(ctx context.Context, commit string) (tree.Entries, error) {
	if commit == "" {
		return tree.Entries{}, nil
	}
	return r.list(ctx, commit, nil)
}

func (r *Repo) list(ctx context.Context, treeish string, env []string) (tree.Entries, error) {
	out, err := r.run(ctx, proc.Cmd{Args: []string{"ls-tree", "-r", "-z", "--long", "--full-tree", treeish}, Env: env})
	if err != nil {
		return nil, err
	}
	records := splitNUL(out)
	entries := make(tree.Entries, len(records))
	for _, record := range records {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta) // mode, type, id, size
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree printed %q, which is no entry", record)
		}
		name = spellable(name)
		if !fs.ValidPath(name) {
			return nil, fmt.Errorf("the tree holds the path %q, which is unsafe: rename that file", name)
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		entries[name] = r.entry(fields[0], fields[2], size)
	}
	return entries, nil
}

// spellable escapes a path that is not UTF-8, since an fs.FS cannot hold one.
func spellable(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return (&url.URL{Path: name}).EscapedPath()
}

// modes are git's numbers for the modes of entries.
var modes = map[fs.FileMode]uint32{
	tree.File: 0o100644, tree.Executable: 0o100755, tree.Symlink: 0o120000, tree.Submodule: 0o160000,
}

func (r *Repo) entry(mode, id string, size int64) tree.Entry {
	e := tree.Entry{Mode: tree.File, ID: id, Size: size, Stored: true}
	e.Read = func() ([]byte, error) { return r.blobs.read(id) }
	switch mode {
	case "100755":
		e.Mode = tree.Executable
	case "120000":
		e.Mode = tree.Symlink
	case "160000":
		e.Mode = tree.Submodule
		e.Read = func() ([]byte, error) { return []byte("Subproject commit " + id + "\n"), nil }
	}
	return e
}
