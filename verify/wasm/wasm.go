// Package wasm is a sandbox that needs nothing of the operating system. It builds
// Go code for wasip1, and runs it as WebAssembly inside this process.
//
// A [Sandbox] runs the tests that seats offer, and the calls that the
// differential witness generates:
//
//	v := verify.Verifier{
//		Panel:      gotool.Panel(&gotool.Options{Isolation: wasm.Sandbox{}}),
//		Reproducer: wasm.Sandbox{},
//	}
//
// The code sees its own copy of the tree and an empty /tmp. It has no network,
// no environment, no child processes, no cgo and no threads. A test that needs
// one of these is reported as one that cannot run here, and never as a defect.
//
// The build is not confined: it runs the compiler, and none of the code.
package wasm

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/wasi"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
)

// Sandbox is a [verify.Reproducer] and a [witness.Isolation]. The zero value is
// ready for use. Its fields apply to reproductions; a witness sets its own limits.
type Sandbox struct {
	// Timeout bounds one trial, builds included. Zero means 5 minutes. A test
	// that runs for a tenth of it is ended, and proves nothing: it may only be slow here.
	Timeout time.Duration

	Memory  int64 // bytes for a test; zero means 2 GiB
	Offline bool  // download no dependency that the module lacks
}

// Ready reports why nothing could be built here, or nil.
func (Sandbox) Ready(context.Context) error { return toolchain.Find() }

// Platform returns wasip1 and wasm.
func (Sandbox) Platform() (goos, goarch string) { return "wasip1", "wasm" }

// Reproduce runs the trial's test. Only a Go test can run here.
func (s Sandbox) Reproduce(ctx context.Context, t verify.Trial) (panel.Proof, string, error) {
	result := s.try(ctx, t)
	return result.Proof, result.Detail, result.Err
}

// ReproduceAll implements [verify.BatchReproducer]. Each test has a build of its own.
func (s Sandbox) ReproduceAll(ctx context.Context, trials []verify.Trial) (results []verify.TrialResult) {
	for _, t := range trials {
		results = append(results, verify.TrialResult(s.try(ctx, t)))
	}
	return results
}

func (s Sandbox) try(ctx context.Context, t verify.Trial) repro.Result {
	timeout := cmp.Or(s.Timeout, 5*time.Minute)
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	var test testRun
	defer test.close()
	runner := repro.Runner{
		Hang: timeout / 10, Offline: s.Offline, WASI: true,
		Confine: func(root string) (build, run proc.Exec) {
			test = testRun{box: wasi.Box{Writable: root, Memory: s.Memory}, limit: timeout / 10}
			return proc.Run, test.run
		},
	}
	return runner.Run(ctx, t.Tree, repro.Test{Reproduction: t.Repro, Accused: t.Accused, NoRace: t.NoRace})
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w: timed out after %v", panel.ErrLimit, limit))
}

// A testRun runs the one test binary of a trial, which it compiles on first use.
type testRun struct {
	box     wasi.Box
	limit   time.Duration
	program *wasi.Program
}

func (t *testRun) run(ctx context.Context, c proc.Cmd) (_ proc.Result, err error) {
	if t.program == nil {
		if t.program, err = wasi.Load(ctx, c.Args[0]); err != nil {
			return proc.Result{}, err
		}
	}
	ctx, cancel := withTimeout(ctx, t.limit)
	defer cancel()
	return t.program.Run(ctx, t.box, c)
}

func (t *testRun) close() {
	if t.program != nil {
		_ = t.program.Close() // it only frees memory
	}
}

// Load compiles the program at path, which must have been built for wasip1.
func (Sandbox) Load(ctx context.Context, path string) (witness.Program, error) {
	compiled, err := wasi.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return program{compiled, filepath.Base(path)}, nil
}

type program struct {
	*wasi.Program
	name string
}

func (p program) Run(ctx context.Context, e witness.Execution) (witness.Output, error) {
	cmd := proc.Cmd{Args: append([]string{p.name}, e.Args...), Stdin: e.Stdin, MaxOutput: e.MaxOutput}
	result, err := p.Program.Run(ctx, wasi.Box{Memory: e.Memory}, cmd)
	return witness.Output{Stdout: result.Stdout, Stderr: result.Stderr, ExitCode: result.ExitCode, Dir: "/tmp"}, err
}
