// Package scope finds the Go packages that a change can affect, in a tree that
// may hold any number of modules and workspaces.
package scope

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// Options say how a tree is built.
type Options struct {
	Changed []string // the changed files, under their old names too
	Flags   []string // build flags
	Env     []string
	Sandbox bool
}

// A Tree is one side of a change, laid out on disk. Its methods take paths that
// are slash-separated, from the tree's root. It is safe for concurrent use.
type Tree struct {
	FS fs.FS
	Options
	*workspace.Place

	checkout *workspace.Shared
	exec     proc.Exec
}

// Open lays out one side, "base" or "head", in the context's pool. Callers with
// equal options get one Tree, and so share its listings.
func Open(ctx context.Context, side string, files fs.FS, opts Options) (*Tree, error) {
	checkout := workspace.PoolOf(ctx).Of(side, files)
	return workspace.Once(ctx, checkout, fmt.Sprintf("%#v", opts), func() (*Tree, error) {
		place, err := checkout.Open(ctx)
		if err != nil {
			return nil, err
		}
		t := &Tree{FS: files, Options: opts, Place: place, checkout: checkout, exec: proc.Run}
		if opts.Sandbox {
			box, err := toolchain.Box(ctx, "witness", place.Dir, place.Scratch)
			if err != nil {
				return nil, err
			}
			box.ReadOnly = append(box.ReadOnly, place.Borrowed...)
			t.exec = box.Run
		}
		return t, nil
	})
}

// Once is [workspace.Once], for what depends on the tree's options too.
func Once[T any](ctx context.Context, t *Tree, key string, work func() (T, error)) (T, error) {
	return workspace.Once(ctx, t.checkout, fmt.Sprintf("%p %s", t, key), work)
}

// Go returns the go command for work in m that runs none of the tree's code.
func (t *Tree) Go(m *Module) toolchain.Go {
	return t.goCommand(m, func(ctx context.Context, c proc.Cmd) (result proc.Result, err error) {
		err = t.checkout.Read(ctx, func() error {
			result, err = t.exec(ctx, c)
			return err
		})
		return result, err
	})
}

func (t *Tree) goCommand(m *Module, exec proc.Exec) toolchain.Go {
	return toolchain.Go{Exec: exec, Dir: t.Path(m.Dir), Env: m.env, Flags: t.Flags, Scratch: t.Scratch}
}

// Files are contents by path. Nil content stands for no file.
type Files map[string][]byte

// Run gives work the go command for running the code of m, while no other code
// of the review runs. Data is on disk for that time, in place of the tree's own
// files; source needs only an overlay. What the code writes in the
// checkout, or in its temporary directory, is removed afterwards.
func (t *Tree) Run(ctx context.Context, m *Module, data Files, work func(toolchain.Go) error) error {
	temp, err := os.MkdirTemp(t.Scratch, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	goCmd := t.goCommand(m, t.exec).With("TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	if len(data) == 0 {
		return t.checkout.Run(ctx, func() error { return work(goCmd) })
	}
	return t.checkout.Alter(ctx, func() error {
		if err := data.write(t.Dir); err != nil {
			return err
		}
		return work(goCmd)
	})
}

func (files Files) write(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range files {
		_ = root.RemoveAll(name) // it may be gone already, or lie below what is now a file
		if data != nil {
			err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(name, data, 0o777))
		}
	}
	return err
}

// Path returns where a file of the tree is on disk.
func (t *Tree) Path(name string) string { return filepath.Join(t.Dir, filepath.FromSlash(name)) }

// Rel returns the tree's name for a file that the go command named when it ran
// in m, and whether it lies in the tree.
func (t *Tree) Rel(m *Module, file string) (string, bool) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(t.Path(m.Dir), file)
	}
	rel, err := filepath.Rel(t.Dir, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Exists reports whether tree has a file or directory of that name.
func Exists(tree fs.FS, name string) bool {
	_, err := fs.Stat(tree, name)
	return err == nil
}
