package verify

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// Sandbox is the built-in [Reproducer]. It builds and runs a seat's test in a
// private copy of the tree, under bubblewrap: with no network, no environment,
// and no view of anything but that copy, /usr and the Go toolchain. The zero
// value is ready for use on Linux. Where it cannot confine a test it refuses.
// Package wasm has one that works everywhere.
//
// A dependency that the module lacks is downloaded first, outside the sandbox.
type Sandbox struct {
	// Timeout bounds one trial, builds included. Zero means 5 minutes. A Go test
	// that runs for a tenth of it has hung, which is a failure like any other.
	Timeout time.Duration

	Memory    int64    // bytes for a test and its children; zero means 2 GiB
	Processes int      // zero means 256
	ReadOnly  []string // further absolute paths to show, such as another language's toolchain

	Offline bool // download nothing: a test that lacks a dependency is then invalid

	// Wrap, if set, takes the place of bubblewrap and of Memory, Processes and
	// ReadOnly. It returns the command line that runs args in the directory dir, in
	// confinement of the caller's own; root holds dir, and is all that it needs to
	// see, at the same path. Returning args accepts running the tests unconfined.
	Wrap func(root, dir string, args []string) []string
}

// Ready reports why tests could not be confined here, or nil.
func (s Sandbox) Ready(ctx context.Context) error {
	if s.Wrap != nil {
		return nil
	}
	return sandbox.Check(ctx)
}

// Reproduce runs the trial's test.
func (s Sandbox) Reproduce(ctx context.Context, t Trial) (panel.Proof, string, error) {
	result := s.ReproduceAll(ctx, []Trial{t})[0]
	return result.Proof, result.Detail, result.Err
}

// ReproduceAll implements [BatchReproducer]. The Go tests of one package share a build.
func (s Sandbox) ReproduceAll(ctx context.Context, trials []Trial) (results []TrialResult) {
	if len(trials) == 0 {
		return nil
	}
	tests := slice.Map(trials, func(t Trial) repro.Test {
		return repro.Test{Reproduction: t.Repro, Accused: t.Accused, NoRace: t.NoRace}
	})
	runner, tree := s.runner("repro"), trials[0].Tree
	var shared map[int]repro.Result
	if len(tests) > 1 && tree != nil {
		bounded, cancel := s.bound(ctx)
		shared = runner.RunShared(bounded, tree, tests)
		cancel()
	}
	for i, test := range tests {
		result, done := shared[i]
		if !done {
			bounded, cancel := s.bound(ctx)
			result = runner.Run(bounded, tree, test)
			cancel()
		}
		results = append(results, TrialResult(result))
	}
	return results
}

// Passing implements [SuiteRunner], for the Go module that holds file. It has the time of one trial.
func (s Sandbox) Passing(ctx context.Context, tree fs.FS, file string) ([]string, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	return s.runner("patches").Passing(ctx, tree, file)
}

func (s Sandbox) timeout() time.Duration { return cmp.Or(s.Timeout, 5*time.Minute) }

func (s Sandbox) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.timeout(), fmt.Errorf("%w: timed out after %v", panel.ErrLimit, s.timeout()))
}

// runner returns one that builds with the cache of the given purpose.
func (s Sandbox) runner(purpose string) repro.Runner {
	confine := func(root string) (build, run proc.Exec) { return s.confine(purpose, root) }
	return repro.Runner{Confine: confine, Hang: s.timeout() / 10, Offline: s.Offline}
}

func (s Sandbox) confine(purpose, root string) (build, run proc.Exec) {
	if s.Wrap != nil {
		wrapped := func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
			c.Args = s.Wrap(root, c.Dir, c.Args)
			return proc.Run(ctx, c)
		}
		return wrapped, wrapped
	}
	build = func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		box, err := toolchain.Box(ctx, purpose, root)
		if err != nil {
			return proc.Result{}, err
		}
		return box.Run(ctx, c)
	}
	box := sandbox.Box{Writable: []string{root}, ReadOnly: s.ReadOnly, Memory: s.Memory, Processes: s.Processes}
	return build, box.Run
}
