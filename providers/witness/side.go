package witness

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A Side is the tree before or after the change. It is laid out on disk only
// once something has to run there.
type Side struct {
	FS fs.FS // read-only

	checkout *workspace.Shared
	opts     Options
}

func newSide(ctx context.Context, name string, tree fs.FS, opts Options) *Side {
	return &Side{FS: tree, checkout: workspace.PoolOf(ctx).Of(name, tree), opts: opts}
}

// A Command is a program to run in the root of a side.
type Command struct {
	Args []string // the program and its arguments

	// Collect is a path or a glob, from the root, for files that the program
	// writes. Any that the tree itself has are removed first.
	Collect string
}

// Shell returns the command that runs line through the system's shell.
func Shell(line string) Command { return Command{Args: proc.Shell(line)} }

// An Output is what a command left.
type Output struct {
	Stdout, Stderr []byte
	ExitCode       int      // -1 if a signal ended it
	Collected      [][]byte // the contents of the files that Collect names
	Dir            string   // where it ran, with which the paths that it printed may begin
}

// Run runs a command to its end. An exit status other than zero is a result.
// The error is for a command that could not start, printed over 64 MiB, or was
// ended by the context or the sandbox.
func (s *Side) Run(ctx context.Context, c Command) (out Output, err error) {
	err = s.Use(ctx, func(dir string) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		if err := eachMatch(root, c.Collect, root.Remove); err != nil {
			return err
		}
		run := proc.Run
		if s.opts.Sandbox {
			run = s.box(ctx).Run
		}
		result, err := run(ctx, proc.Cmd{Args: c.Args, Dir: dir, Env: s.opts.Env, MaxOutput: 64 << 20})
		out = Output{Stdout: result.Stdout, Stderr: result.Stderr, ExitCode: result.ExitCode, Dir: dir}
		return errors.Join(err, eachMatch(root, c.Collect, func(name string) error {
			data, err := root.ReadFile(name)
			out.Collected = append(out.Collected, data)
			return err
		}))
	})
	return out, err
}

func (s *Side) box(ctx context.Context) sandbox.Box {
	place := s.checkout.Opened()
	box, err := toolchain.Box(ctx, "witness", place.Dir)
	if err != nil { // there is no Go here, and other programs still work
		box = sandbox.Box{Writable: []string{place.Dir}}
	}
	box.ReadOnly = append(box.ReadOnly, place.Borrowed...)
	return box
}

func eachMatch(root *os.Root, glob string, visit func(name string) error) error {
	if glob == "" {
		return nil
	}
	names, err := doublestar.Glob(root.FS(), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, name := range names {
		err = errors.Join(err, visit(name))
	}
	return err
}

// Use lends the side's checkout to work, for a tool that is a library. Work may
// write there, and has it to itself. Nothing confines it.
func (s *Side) Use(ctx context.Context, work func(dir string) error) error {
	place, err := s.checkout.Open(ctx)
	if err != nil {
		return err
	}
	return s.checkout.Alter(ctx, func() error { return work(place.Dir) })
}

// refuseOwnTest refuses where this process is itself a test that a witness
// runs, and the tree is the one that the test lives in.
func refuseOwnTest(tree fs.FS) error {
	// Only the environment tells: a review's context also knows the caller's own directory.
	nested := nest.Check(context.Background(), ".")
	if nested == nil {
		return nil
	}
	wd, _ := os.Getwd()
	entries, _ := os.ReadDir(wd)
	test := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), "_test.go") })
	for root := wd; test >= 0 && root != filepath.Dir(root); root = filepath.Dir(root) {
		rel, _ := filepath.Rel(root, filepath.Join(wd, entries[test].Name()))
		if _, err := fs.Stat(tree, filepath.ToSlash(rel)); err == nil {
			return nested
		}
	}
	return nil
}
