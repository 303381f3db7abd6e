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
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// The rules that a finding can name. Their values are stable, and those about
// tests are the same as package gotool's.
const (
	RuleLint           = "lint"            // the linter has a new result
	RuleTestFails      = "test-fails"      // a test fails twice, and did not on the base
	RuleTestFlaky      = "test-flaky"      // suspected: a test failed, and then passed
	RuleAlreadyFailing = "already-failing" // suspected: a test fails on the base too
	RuleTestRemoved    = "test-removed"    // escalates: a test that passed on the base is skipped, or has vanished
	RuleTestRetired    = "test-retired"    // suspected: tests were deleted, or failing ones skipped
)

// Rules returns every rule that this package's witnesses can name.
func Rules() []string {
	return []string{RuleLint, RuleTestFails, RuleTestFlaky, RuleAlreadyFailing, RuleTestRemoved, RuleTestRetired}
}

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
// XML or TAP, each test is judged by itself, and those that passed on the base
// must still run. Otherwise only the exit status counts, and a command that
// fails on the base too vouches for nothing.
func Test(command string, opts *Options) panel.Seat { return seat("test", command, opts, examineTests) }

func seat(name, command string, given *Options, examine func(context.Context, *review) error) panel.Seat {
	opts := *cmp.Or(given, &Options{})
	ready := func(context.Context) error {
		if strings.TrimSpace(command) == "" {
			return fmt.Errorf("the %s witness has no command: give it one", name)
		}
		if opts.Report != "" && (!fs.ValidPath(opts.Report) || !doublestar.ValidatePattern(opts.Report)) {
			const remedy = "must be a path or glob from the tree's root, such as build/*.xml"
			return fmt.Errorf("the report %q of the %s witness %s", opts.Report, name, remedy)
		}
		return nil
	}
	return witness.New(name, func(ctx context.Context, w *witness.Review) error {
		if err := ready(ctx); err != nil {
			return err
		}
		return examine(ctx, &review{Review: w, command: command, report: opts.Report})
	}, &witness.Options{Paths: opts.Paths, Env: opts.Env, Sandbox: opts.Sandbox, Ready: ready})
}

// A review is one call of one witness.
type review struct {
	*witness.Review
	command, report string
}

// An output is what one run of the command left.
type output struct {
	proc.Result
	dir     string
	reports [][]byte
}

// errNoStart marks a command that the shell could not start.
var errNoStart = errors.New("the command could not be started")

// run runs the command on one side.
func (r *review) run(ctx context.Context, side *witness.Side) (output, error) {
	left, err := side.Run(ctx, witness.Command{Args: proc.Shell(r.command), Collect: r.report})
	result := proc.Result{Stdout: left.Stdout, Stderr: left.Stderr, ExitCode: left.ExitCode}
	out := output{result, left.Dir, left.Collected}
	const cannotExecute, notFound, notFoundByCmd = 126, 127, 9009
	if slices.Contains([]int{cannotExecute, notFound, notFoundByCmd}, out.ExitCode) {
		return out, fmt.Errorf("%w: %s", errNoStart, r.Plain(out.Tail()))
	}
	if r.report == "" {
		out.reports = [][]byte{out.Stdout}
	}
	return out, err
}

// locate returns the tree's name for a file that the command named. A tool
// that ran in a subdirectory gives only the end of a changed file's path.
func (r *review) locate(side *witness.Side, out output, file string) string {
	if rel, err := filepath.Rel(out.dir, file); err == nil && filepath.IsLocal(rel) {
		file = rel
	}
	file = filepath.ToSlash(filepath.Clean(file))
	if scope.Exists(side.FS, file) {
		return file
	}
	for _, f := range r.Files {
		for _, name := range []string{f.Path, f.OldPath} {
			sameEnd := strings.HasSuffix(name, "/"+file) || strings.HasSuffix(file, "/"+name)
			if sameEnd && scope.Exists(side.FS, name) {
				return name
			}
		}
	}
	return file
}

func (r *review) vouchForAll() {
	for _, f := range r.Files {
		r.Vouch(f.Path)
	}
}
