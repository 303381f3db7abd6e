package verify

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// finish turns the two trees into a subject, and readies them for the seats.
func (d *draft) finish(ctx context.Context) error {
	if err := d.readSettings(); err != nil {
		return err
	}
	d.revertOwnOutput()
	whole, err := d.wholeFiles(ctx)
	if err != nil {
		return err
	}
	if err := d.describe(whole); err != nil {
		return err
	}
	if len(d.Subject.Files) == 0 && !d.mayBeEmpty {
		return fmt.Errorf("%w: the base and the head have the same files; name an earlier base", ErrEmpty)
	}
	d.readGuides()
	d.noteSettingsEdits()
	d.Since = d.req.Since
	d.Subject.Description, _, _ = strings.Cut(cmp.Or(d.req.Description, d.Subject.Description), "\n")
	d.Subject.Facts = slices.Clone(d.req.Facts)
	d.Subject.MustPass = slices.Clone(d.req.MustPass)
	d.Subject.Fixes = d.req.Fixes
	d.Subject.Preserves = d.req.Preserves

	return d.layOut(ctx)
}

// layOut makes the trees that seats get.
func (d *draft) layOut(ctx context.Context) error {
	// Both sides are on a branch of one name, so that no test can tell them apart by it.
	rev := cmp.Or(d.req.Head, "HEAD")
	base := git.Side{Commit: d.Subject.Base, Rev: rev, Files: d.base, Base: d.base}
	head := git.Side{Commit: d.headCommit, Rev: rev, Files: d.head, Base: d.base}
	carried, err := d.carried()
	if err != nil {
		return err
	}
	if d.Trees.Base, err = d.treeOf(ctx, base, carried); err != nil {
		return fmt.Errorf("setup failed on the base: %w", err)
	}
	if d.Trees.Head, err = d.treeOf(ctx, head, carried); err != nil {
		return fmt.Errorf("setup failed on the head: %w", err)
	}
	return nil
}

func (d *draft) treeOf(ctx context.Context, side git.Side, carried tree.Entries) (fs.FS, error) {
	files, err := d.setUp(ctx, overlay(side.Files, carried))
	if err != nil || d.headCommit == "" {
		return files, err
	}
	return d.repo.Checkout(files, side), nil
}

// wholeFiles returns the paths in the tree of the files that are reviewed whole.
func (d *draft) wholeFiles(ctx context.Context) (names []string, err error) {
	for _, file := range d.req.Files {
		name, err := d.inTree(file)
		if err != nil {
			return nil, err
		}
		if d.head[name].ID == "" {
			// It may be ignored; and in a plain directory it is not yet in memory.
			if err := d.load(name, d.head); err != nil {
				return nil, fmt.Errorf("cannot review %s: %w", file, err)
			}
		}
		names = append(names, name)
	}
	return names, d.refuseFiltered(ctx, names)
}

// refuseFiltered reports a file that seats would get only in the form that its filter stores.
func (d *draft) refuseFiltered(ctx context.Context, names []string) error {
	if d.repo == nil || len(names) == 0 {
		return nil
	}
	filtered, err := d.repo.Filtered(ctx, names)
	if len(filtered) > 0 {
		return fmt.Errorf("%s is under a git filter, and seats never see what that hides: "+
			"if they may, review a copy of it", filtered[0])
	}
	return err
}

func (d *draft) inTree(file string) (string, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(d.req.Dir, file)
	}
	dir, err := d.dirInTree(filepath.Dir(file))
	if err != nil {
		return "", fmt.Errorf("cannot review %s: %w", file, err)
	}
	return path.Join(dir, filepath.Base(file)), nil
}

// dirInTree returns the path in the trees of a directory on disk.
func (s *Snapshot) dirInTree(dir string) (string, error) {
	if s.dir == "" { // it was not opened from a directory
		return ".", nil
	}
	dir, errAbs := filepath.Abs(dir)
	dir, errLinks := filepath.EvalSymlinks(dir)
	if err := cmp.Or(errAbs, errLinks); err != nil {
		return "", err
	}
	root, _ := filepath.EvalSymlinks(s.Root)
	name, err := filepath.Rel(root, dir)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("it lies outside %s: review it from its own directory", s.Root)
	}
	return filepath.ToSlash(name), nil
}

// load reads a file from the user's tree into entries.
func (d *draft) load(name string, into tree.Entries) error {
	root, err := os.OpenRoot(d.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	into[name], err = tree.Load(root.FS(), name)
	return err
}

// carried returns the ignored files that the request asks for.
func (d *draft) carried() (tree.Entries, error) {
	entries := tree.Entries{}
	for _, glob := range d.req.Carry {
		err := doublestar.GlobWalk(os.DirFS(d.Root), glob, func(name string, _ fs.DirEntry) error {
			_, inBase := d.base[name]
			if _, inHead := d.head[name]; inBase || inHead || strings.HasPrefix(name, ".git/") {
				return nil
			}
			return d.load(name, entries)
		}, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("cannot carry %s: %w", glob, err)
		}
	}
	return entries, nil
}

// setUp returns the tree as the request's setup command leaves it.
func (d *draft) setUp(ctx context.Context, entries tree.Entries) (tree.FS, error) {
	if d.req.Setup == "" {
		return entries.FS(), nil
	}
	dir, err := workspace.Checkout(ctx, entries.FS(), "setup")
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, dir.Close)
	result, err := proc.Run(nest.Enter(ctx, d.Root), proc.Cmd{Args: proc.Shell(d.req.Setup), Dir: dir.Path})
	if err != nil {
		return nil, err
	} else if result.ExitCode != 0 {
		return nil, fmt.Errorf("%q exited with status %d: %s", d.req.Setup, result.ExitCode, result.Tail())
	}
	root, err := os.OpenRoot(dir.Path)
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, root.Close)
	return root.FS().(tree.FS), nil
}

// revertOwnOutput puts the library's own files back as the base has them: they
// are no part of a change, and would show seats what earlier seats said.
func (d *draft) revertOwnOutput() {
	maps.DeleteFunc(d.head, func(name string, _ tree.Entry) bool { return layout.IsOutput(name) })
	for name, entry := range d.base {
		if layout.IsOutput(name) {
			d.head[name] = entry
		}
	}
}
