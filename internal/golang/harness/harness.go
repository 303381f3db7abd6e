// Package harness runs a Go package's real code and observes it: results,
// output, files, and which statements ran.
//
// It builds one test binary with an overlay, so the tree is not changed.
package harness

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A Spec says what to build.
type Spec struct {
	Go      toolchain.Go // in the directory that Program was loaded from; it also runs the binary
	Program *graph.Program
	Package *graph.Package   // where the inputs, or the tests, run
	Traced  []*graph.Package // those whose statements are counted
	Watched []*graph.Func    // those whose errors and panics a run of the tests notes

	// With Inputs, the package's test files are left out, so that no mock or
	// TestMain has a say.
	Imports []string
	Inputs  []Input
}

// An Input is Go source to run. Setup and Want may be empty.
type Input struct{ Setup, Call, Want string }

// A Binary is a built harness. Close removes it.
type Binary struct {
	spec     Spec
	dir      *workspace.Dir
	counters rewrite.Instrumenter
	overlay  toolchain.Overlay
}

// Build compiles the harness. If the compiler refuses, the error is a [*toolchain.Refusal].
func Build(ctx context.Context, spec Spec) (*Binary, error) {
	dir, err := workspace.New("harness")
	if err != nil {
		return nil, err
	}
	b := &Binary{spec: spec, dir: dir, overlay: toolchain.Overlay{}}
	if err := b.build(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close removes the binary and all that its runs left.
func (b *Binary) Close() error { return b.dir.Close() }

var (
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
		b.add(pkg, "zzz_crossexam_test.go", startSource)
		return b.compile(ctx)
	}
	for _, name := range syntax.FilesIn(os.DirFS(b.spec.Go.Dir), pkg.Dir, syntax.IsTest) {
		b.overlay[b.inTree(name)] = nil
	}
	b.add(pkg, "crossexam_observe_test.go", observeSource)
	for d := newDriver(b.spec); ; {
		b.add(pkg, "crossexam_inputs_test.go", d.source())
		var refused *toolchain.Refusal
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
		b.overlay[b.inTree(name)] = b.counters.File(file, src, rewrite.Plan{Watched: b.watched(name)})
	}
	b.overlay[b.inTree(path.Join(pkg.Dir, rewrite.RuntimeFile))] = b.counters.Runtime(pkg.Name)
	return nil
}

// watched returns the watched functions of one file.
func (b *Binary) watched(file string) (watches []rewrite.Watch) {
	for _, f := range b.spec.Watched {
		if f.File == file && f.Decl.Body != nil {
			watches = append(watches, rewrite.Watch{Func: f.Decl, ReturnsError: f.ReturnsError()})
		}
	}
	return watches
}

// add puts a file, given without its package clause, into pkg.
func (b *Binary) add(pkg *graph.Package, name, source string) {
	b.overlay[b.inTree(path.Join(pkg.Dir, name))] = []byte("package " + pkg.Name + "\n" + source)
}

func (b *Binary) inTree(name string) string {
	return filepath.Join(b.spec.Go.Dir, filepath.FromSlash(name))
}

func (b *Binary) executable() string { return filepath.Join(b.dir.Path, "harness.test.exe") }

func (b *Binary) compile(ctx context.Context) error {
	goCmd := b.spec.Go
	goCmd.Dir = b.inTree(b.spec.Package.Dir)
	goCmd.Flags = append(slices.Clone(goCmd.Flags), "-cover=false")
	goCmd.Scratch = b.dir.Path
	goCmd.Overlay = b.overlay
	return goCmd.BuildTest(ctx, ".", b.executable())
}
