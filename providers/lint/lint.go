// Package lint seats the tools of any language as witnesses: [SARIF] a linter,
// and [Test] a test command.
//
// A command runs through the shell, in the root of a private copy of the head,
// without the model vendors' keys. If it reports anything, it also runs on the
// base, and what the base already shows is not held against the change.
//
// # What a witness vouches for
//
// A command rarely says which files it read, so these witnesses vouch for the
// changed files that their seat covers. In a tree of several languages, set
// [Options.Paths]; otherwise a clean Python linter would vouch for Rust.
package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/testimony"
	"github.com/crossexam/crossexam/panel"
)

// The rules that a finding can name. Their values are stable, and those about
// tests are the same as package gotool's.
const (
	RuleLint           = "lint"            // the linter has a new result
	RuleTestFails      = "test-fails"      // a test fails twice, and did not on the base
	RuleTestFlaky      = "test-flaky"      // suspected: a test failed, and then passed
	RuleAlreadyFailing = "already-failing" // suspected: a test fails on the base too
)

// Rules returns every rule that this package's witnesses can name.
func Rules() []string { return []string{RuleLint, RuleTestFails, RuleTestFlaky, RuleAlreadyFailing} }

// Options adjusts a witness. Nil means the defaults.
type Options struct {
	// Paths are globs, such as "web/**", for the files that the command checks.
	// They become the seat's Paths. None means all.
	Paths []string

	// Report is the file that the command writes, from the tree's root, or a
	// glob for several. Empty means standard output.
	Report string

	// Env holds NAME=value settings that are added to the command's environment.
	Env []string

	// Sandbox runs the command with no network, no environment but Env, and no
	// files but the tree and the system's programs. It needs Linux with bubblewrap.
	Sandbox bool
}

// SARIF returns a witness, named "sarif", for a linter that prints SARIF 2.1.
// Each new result is a finding: high for an error, medium for a warning, low
// for a note. A linter that crashes or prints no SARIF is absent. Where the
// log lists the files that were clean, only listed files are vouched for.
func SARIF(command string, opts *Options) panel.Seat {
	return seat("sarif", command, opts, examineLint)
}

// Test returns a witness, named "test", for a test command. If it prints JUnit
// XML or TAP, each test is judged by itself. Otherwise only the exit status
// counts, and a command that fails on the base too vouches for nothing.
func Test(command string, opts *Options) panel.Seat { return seat("test", command, opts, examineTests) }

func seat(name, command string, opts *Options, examine func(context.Context, *inquiry) error) panel.Seat {
	w := witness{name: name, command: command, opts: *cmp.Or(opts, &Options{}), examine: examine}
	w.opts.Env = slices.Clone(w.opts.Env)
	return panel.Seat{Name: name, Skeptic: w, Lens: panel.Brief{Name: name}, Witness: true, Paths: slices.Clone(w.opts.Paths)}
}

type witness struct {
	name, command string
	opts          Options
	examine       func(context.Context, *inquiry) error
}

// Ready reports why the witness could not sit, before any seat runs.
func (w witness) Ready(ctx context.Context) error {
	switch report := w.opts.Report; {
	case strings.TrimSpace(w.command) == "":
		return fmt.Errorf("the %s witness has no command: give it one", w.name)
	case report != "" && (!fs.ValidPath(report) || !doublestar.ValidatePattern(report)):
		return fmt.Errorf("the report %q of the %s witness must be a path or glob from the tree's root, such as build/*.xml", report, w.name)
	case w.opts.Sandbox:
		return sandbox.Check(ctx)
	}
	return nil
}

func (w witness) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if err := w.Ready(ctx); err != nil {
		return panel.Reply{}, err
	}
	record, err := testimony.New(a)
	if err != nil {
		return panel.Reply{}, err
	}
	q := &inquiry{Record: record, witness: w}
	err = w.examine(ctx, q)
	return q.Reply(), err
}

// An inquiry is one call of one witness.
type inquiry struct {
	*testimony.Record
	witness
}

// An output is what one run of the command left.
type output struct {
	proc.Result
	dir     string
	reports [][]byte
}

// errNoStart marks a command that the shell could not start.
var errNoStart = errors.New("the command could not be started")

// run runs the command in a fresh copy of tree.
func (q *inquiry) run(ctx context.Context, tree fs.FS) (output, error) {
	dir, err := q.Checkout(ctx, tree, q.name+" "+q.command)
	if err != nil {
		return output{}, err
	}
	defer dir.Close()
	// A report that is part of the tree is not this run's.
	if err := q.eachReport(dir, (*os.Root).Remove); err != nil {
		return output{}, err
	}
	exec := proc.Run
	if q.opts.Sandbox {
		exec = sandbox.Box{Writable: []string{dir.Path}}.Run
	}
	out := output{dir: dir.Path}
	out.Result, err = exec(ctx, proc.Cmd{Args: proc.Shell(q.command), Dir: dir.Path, Env: q.opts.Env, MaxOutput: 64 << 20})
	if err != nil {
		return out, err
	}
	const cannotExecute, notFound, notFoundByCmd = 126, 127, 9009
	if slices.Contains([]int{cannotExecute, notFound, notFoundByCmd}, out.ExitCode) {
		return out, fmt.Errorf("%w: %s", errNoStart, q.Plain(out.Tail()))
	}
	if q.opts.Report == "" {
		out.reports = [][]byte{out.Stdout}
	}
	return out, q.eachReport(dir, func(root *os.Root, name string) error {
		data, err := root.ReadFile(name)
		out.reports = append(out.reports, data)
		return err
	})
}

func (q *inquiry) eachReport(dir *workspace.Dir, visit func(*os.Root, string) error) error {
	if q.opts.Report == "" {
		return nil
	}
	root, err := os.OpenRoot(dir.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	names, err := doublestar.Glob(root.FS(), q.opts.Report, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, name := range names {
		err = errors.Join(err, visit(root, name))
	}
	return err
}

// locate returns the tree's name for a file that the command named. A tool
// that ran in a subdirectory gives only the end of a changed file's path.
func (q *inquiry) locate(tree fs.FS, out output, file string) string {
	if rel, err := filepath.Rel(out.dir, file); err == nil && filepath.IsLocal(rel) {
		file = rel
	}
	file = filepath.ToSlash(filepath.Clean(file))
	if _, err := fs.Stat(tree, file); err == nil {
		return file
	}
	for _, f := range q.Files {
		for _, name := range []string{f.Path, f.OldPath} {
			if _, err := fs.Stat(tree, name); err == nil && (strings.HasSuffix(name, "/"+file) || strings.HasSuffix(file, "/"+name)) {
				return name
			}
		}
	}
	return file
}

func (q *inquiry) vouchForAll() {
	for _, f := range q.Files {
		q.Vouch(f.Path)
	}
}
