// Package repro decides whether a test that a seat wrote shows a defect.
//
// A failure alone shows nothing, since any test can fail. It counts only if the
// test ran the accused code, and failed twice.
package repro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
)

// A Runner tries reproductions.
type Runner struct {
	// Confine returns the ways to build and to run things in the private copy
	// dir. They differ because a compiler needs caches that a test must not touch.
	Confine func(dir string) (build, run proc.Exec)

	// Hang is how long a Go test may run before it counts as hung.
	Hang time.Duration

	// Offline forbids downloading the modules that a build lacks. A download
	// happens outside the confinement, and runs none of the tree's code.
	Offline bool

	// WASI builds Go tests for wasip1. What that platform cannot show is invalid.
	WASI bool
}

// A Result is a proof, and what led to it.
type Result struct {
	Proof  panel.Proof
	Detail string
	Err    error // the trial could not be held, or a limit ended it

	Failure string // how it failed; equal for the same failure on another tree
	Raced   bool   // it failed only in a build with the race detector
	Unsure  bool   // it is invalid, and that says nothing of the tree
}

func invalid(format string, args ...any) Result {
	return Result{Proof: panel.Invalid, Detail: "its test proves nothing: " + fmt.Sprintf(format, args...)}
}

func unsure(format string, args ...any) Result {
	result := invalid(format, args...)
	result.Unsure = true
	return result
}

// rarely is the result of a case that failed in one of its runs.
func rarely(failure string, runs int) Result {
	result := unsure("it failed only once in %d runs", runs)
	result.Failure = cmp.Or(failure, "in silence")
	return result
}

// A testCopy is a private copy of the tree, with one reproduction added.
type testCopy struct {
	Runner
	Test
	name       string // of the Go test that is run
	root       *os.Root
	build, run proc.Exec
}

func (r Runner) checkout(ctx context.Context, tree fs.FS) (t testCopy, release func(), err error) {
	dir, err := workspace.Checkout(ctx, tree, "repro")
	if err != nil {
		return t, nil, err
	}
	root, err := os.OpenRoot(dir.Path)
	if err != nil {
		return t, nil, errors.Join(err, dir.Close())
	}
	t = testCopy{Runner: r, root: root}
	t.build, t.run = r.Confine(dir.Path)
	return t, func() { _ = errors.Join(root.Close(), dir.Close()) }, nil // the next run sweeps what is left
}

// Run tries the test in a private copy of tree.
func (r Runner) Run(ctx context.Context, tree fs.FS, test Test) Result {
	t, release, err := r.checkout(ctx, tree)
	if err != nil {
		return Result{Proof: panel.Invalid, Err: err}
	}
	defer release()
	t.Test = test
	result, err := t.try(ctx)
	if err != nil {
		return Result{Proof: panel.Invalid, Err: err}
	}
	return result
}

func (t testCopy) try(ctx context.Context) (Result, error) {
	t.Path = source.CleanPath(t.Path)
	if t.Path != "" || len(t.Command) == 0 {
		if err := t.addFile(); os.IsExist(err) {
			return unsure("it would replace the file %s", t.Path), nil
		} else if err != nil {
			return invalid("its file %q cannot be added inside the tree", t.Path), nil
		}
	}
	switch {
	case syntax.IsTest(t.Path):
		return t.goTest(ctx)
	case len(t.Command) == 0 && syntax.IsGo(t.Path):
		return invalid("its file's name does not end in _test.go"), nil
	case len(t.Command) == 0:
		return invalid("it is no Go test, and has no command"), nil
	case t.WASI:
		return notInWASI("it is a command"), nil
	}
	return t.command(ctx)
}

func (t testCopy) addFile() error {
	if !fs.ValidPath(t.Path) {
		return fs.ErrInvalid
	}
	if err := t.root.MkdirAll(path.Dir(t.Path), 0o777); err != nil {
		return fs.ErrInvalid
	}
	file, err := t.root.OpenFile(t.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(t.Content)
	return err
}

// abs returns the place on disk of a path in the tree.
func (t testCopy) abs(name string) string {
	return filepath.Join(t.root.Name(), filepath.FromSlash(name))
}
