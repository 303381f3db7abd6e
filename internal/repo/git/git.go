// Package git reads trees from a repository through the git program.
//
// It uses plumbing alone, and only to list and read files: diffs are computed
// elsewhere, so that no setting and no attribute can alter or hide one. A file on
// disk is taken as git would commit it. Nothing here writes to the repository.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// A Repo is an open repository. Close it once its trees are no longer read.
type Repo struct {
	Root string // the top of the working tree
	Bare bool

	blobs *blobReader
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is no directory: name one inside a git repository", dir)
	}
	r := &Repo{Root: dir}
	top, err := r.text(ctx, "rev-parse", "--show-toplevel")
	var failed *exitError
	if errors.As(err, &failed) {
		if bare, _ := r.text(ctx, "rev-parse", "--is-bare-repository"); bare != "true" {
			return nil, fmt.Errorf(
				"%s is not in a git repository that can be read: run inside one, or run git init (%w)", dir, err)
		}
		r.Bare, top = true, dir
	} else if err != nil {
		return nil, err
	}
	r.Root = filepath.FromSlash(top)
	r.blobs = newBlobReader(r.Root, nil)
	return r, nil
}

// Top returns the top of the working tree that holds dir, or dir itself if there is none.
func Top(ctx context.Context, dir string) string {
	if r, err := Open(ctx, dir); err == nil {
		return r.Root
	}
	return dir
}

// Close ends the process that reads file contents.
func (r *Repo) Close() error {
	r.blobs.close()
	return nil
}

// Bind makes reads of file contents end with ctx, until release is called. They
// can be slow, as when a partial clone has to fetch them.
func (r *Repo) Bind(ctx context.Context) (release func()) {
	r.blobs.bind(ctx)
	return func() { r.blobs.bind(context.Background()) }
}

// settings keep git from running the user's programs, or writing beside the index.
var settings = []string{
	"git", "--no-optional-locks", "--no-replace-objects",
	"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false",
	"-c", "core.untrackedCache=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

var environment = []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}

type exitError struct {
	command string
	result  proc.Result
}

func (e *exitError) Error() string { return fmt.Sprintf("git %s: %s", e.command, e.result.Tail()) }

// run runs git with c's arguments, input and environment.
func (r *Repo) run(ctx context.Context, c proc.Cmd) (string, error) {
	command := c.Args[0]
	for i := 2; command == "-c"; i += 2 {
		command = c.Args[i]
	}
	c.Args, c.Env = slices.Concat(settings, c.Args), slices.Concat(environment, c.Env)
	c.Dir = r.Root
	c.MaxOutput = 1 << 30
	c.Brief = true
	result, err := proc.Run(ctx, c)
	if err == nil && result.ExitCode != 0 {
		err = &exitError{command, result}
	}
	return string(result.Stdout), err
}

func (r *Repo) text(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, proc.Cmd{Args: args})
	return strings.TrimSuffix(out, "\n"), err
}

// records runs a command whose output is separated by NUL bytes.
func (r *Repo) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, proc.Cmd{Args: args})
	return splitNUL(out), err
}

func joinNUL(records []string) []byte { return []byte(strings.Join(records, "\x00") + "\x00") }

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}
