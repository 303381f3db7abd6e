// Package harness runs a Go package's real code and observes it: results,
// output, files, and which statements ran.
//
// It builds one test binary with an overlay, so the tree is not changed. The
// counters are its own, because the go command's coverage ignores an overlay,
// cannot leave out initialization, and loses everything when the process dies.
package harness

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A Spec says what to build.
type Spec struct {
	Root    string // the directory that Program was loaded from
	Program *graph.Program
	Package *graph.Package   // where the inputs, or the tests, run
	Traced  []*graph.Package // those whose statements are counted
	Watched []*graph.Func    // those whose errors and panics a run of the tests notes

	// With Inputs, the package's test files are left out, so that no mock or
	// TestMain has a say.
	Imports []string
	Inputs  []Input

	Flags, Env []string // for the go command; Env also for the binary
}

// An Input is Go source to run. Setup and Want may be empty.
type Input struct{ Setup, Call, Want string }

// A BuildError holds the compiler's message.
type BuildError struct{ Output string }

func (e *BuildError) Error() string { return e.Output }

// A Binary is a built harness. Close removes it.
type Binary struct {
	spec     Spec
	dir      *workspace.Dir
	counters []counter
	overlay  map[string]string
}

// Build compiles the harness. If the compiler refuses, the error is a [*BuildError].
func Build(ctx context.Context, spec Spec) (*Binary, error) {
	dir, err := workspace.New("harness")
	if err != nil {
		return nil, err
	}
	b := &Binary{spec: spec, dir: dir, overlay: map[string]string{}}
	if err := b.build(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close removes the binary and all that its runs left.
func (b *Binary) Close() error { return b.dir.Close() }

var (
	//go:embed trace.go.txt
	traceSource string
	//go:embed observe.go.txt
	observeSource string
	//go:embed start.go.txt
	startSource string
)

func (b *Binary) build(ctx context.Context) error {
	for _, pkg := range b.spec.Traced {
		if err := b.trace(pkg); err != nil {
			return err
		}
	}
	pkg := b.spec.Package
	if len(b.spec.Inputs) == 0 {
		// The name sorts last, so that its init follows the package's own.
		if err := b.add(pkg, "zzz_crossexam_test.go", startSource); err != nil {
			return err
		}
		return b.compile(ctx)
	}
	entries, err := os.ReadDir(b.inTree(pkg.Dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			b.overlay[b.inTree(path.Join(pkg.Dir, entry.Name()))] = ""
		}
	}
	if err := b.add(pkg, "crossexam_observe_test.go", observeSource); err != nil {
		return err
	}
	for d := newDriver(b.spec); ; {
		if err := b.add(pkg, "crossexam_inputs_test.go", d.source()); err != nil {
			return err
		}
		var refused *BuildError
		if err := b.compile(ctx); !errors.As(err, &refused) || !d.learn(refused.Output) {
			return err
		}
	}
}

func (b *Binary) trace(pkg *graph.Package) error {
	for _, file := range pkg.Files {
		name := b.spec.Program.Position(file.FileStart).Filename
		src, err := os.ReadFile(b.inTree(name))
		if err != nil {
			return err
		}
		if err := b.replace(name, b.instrument(pkg, file, src)); err != nil {
			return err
		}
	}
	return b.add(pkg, "crossexam_trace.go", fmt.Sprintf("%s\nvar _crossexamSeen [%d]uint32\n", traceSource, len(b.counters)+1))
}

// add puts a file, given without its package clause, into pkg.
func (b *Binary) add(pkg *graph.Package, name, source string) error {
	return b.replace(path.Join(pkg.Dir, name), "package "+pkg.Name+"\n"+source)
}

func (b *Binary) replace(name, source string) error {
	file := filepath.Join(b.dir.Path, "src", filepath.FromSlash(name))
	b.overlay[b.inTree(name)] = file
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(source), 0o600)
}

func (b *Binary) inTree(name string) string {
	return filepath.Join(b.spec.Root, filepath.FromSlash(name))
}

func (b *Binary) executable() string { return filepath.Join(b.dir.Path, "harness.test.exe") }

func (b *Binary) compile(ctx context.Context) error {
	overlay, err := json.Marshal(struct{ Replace map[string]string }{b.overlay})
	if err != nil {
		return err
	}
	file := filepath.Join(b.dir.Path, "overlay.json")
	if err := os.WriteFile(file, overlay, 0o600); err != nil {
		return err
	}
	// Leaving out the debugging tables halves the time of the link.
	args := slices.Concat([]string{"go", "test", "-c", "-ldflags=-s -w"}, b.spec.Flags,
		[]string{"-vet=off", "-cover=false", "-overlay", file, "-o", b.executable(), "."})
	out, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: b.inTree(b.spec.Package.Dir), Env: b.spec.Env})
	if err == nil && out.ExitCode != 0 {
		return &BuildError{strings.TrimSpace(string(out.Stderr) + string(out.Stdout))}
	}
	return err
}
