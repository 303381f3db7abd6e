package probe

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/internal/effect"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/harness"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A run is what driving some code showed.
type run struct {
	inputs []harness.Observation // none if tests drove the code
	trace  harness.Trace
}

// drive runs the subjects on the criterion's inputs, or else under their tests.
func (t *trial) drive(ctx context.Context) (*run, error) {
	if inputs := t.criterion.Substantive.Inputs; len(inputs) > 0 {
		return t.driveInputs(ctx, inputs)
	}
	r := &run{}
	for _, pkg := range packagesOf(t.funcs()) {
		module, _ := t.head.moduleOf(t.funcs()[0].File)
		tested, err := t.drives.do(module+" "+pkg.Path, func() (*run, error) { return t.driveTests(ctx, pkg) })
		if err != nil {
			return nil, err
		}
		r.trace = r.trace.Union(tested.trace)
	}
	return r, nil
}

func packagesOf(funcs []*graph.Func) []*graph.Package {
	var pkgs []*graph.Package
	for _, f := range funcs {
		if !slices.Contains(pkgs, f.Pkg) {
			pkgs = append(pkgs, f.Pkg)
		}
	}
	return pkgs
}

func (t *trial) build(ctx context.Context, spec harness.Spec) (*harness.Binary, error) {
	spec.Go = t.opts.goIn(t.head.dir, ".")
	spec.Program = t.prog
	ctx, cancel := limit(ctx, t.opts.Timeout)
	defer cancel()
	b, err := harness.Build(ctx, spec)
	switch {
	case !errors.As(err, new(*toolchain.Refusal)):
		return b, err
	case len(spec.Inputs) == 0:
		return nil, defectf("the tests of %s do not build:\n%w", spec.Package.Path, err)
	}
	return nil, defectf("the inputs do not build in %s:\n%w", spec.Package.Path, err)
}

func (t *trial) driveInputs(ctx context.Context, inputs []contract.Input) (*run, error) {
	funcs := t.funcs()
	called := slices.IndexFunc(funcs, func(f *graph.Func) bool { return f.Decl.Name.Name == harness.CalledName(inputs[0].Call) })
	spec := harness.Spec{Package: funcs[max(called, 0)].Pkg, Traced: packagesOf(funcs), Imports: t.criterion.Substantive.Imports}
	if watchesCalls(t.criterion) {
		spec.Traced = union(spec.Traced, spec.Package.Closure())
	}
	for _, in := range inputs {
		spec.Inputs = append(spec.Inputs, harness.Input(in))
	}
	b, err := t.build(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	r := &run{}
	for i, in := range inputs {
		ctx, cancel := limit(ctx, t.opts.InputTimeout)
		o, err := b.RunInput(ctx, i)
		cancel()
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", in.Call, err)
		case !o.Began:
			return nil, defectf("the setup of %s, or the package's initialization, ended the process with status %d\n%s", in.Call, o.Process.ExitCode, o.Process.Tail())
		case !o.Ended:
			return nil, defectf("%s never returned: the process ended with status %d\n%s", in.Call, o.Process.ExitCode, o.Process.Tail())
		}
		r.inputs, r.trace = append(r.inputs, o), r.trace.Union(o.Trace)
	}
	return r, nil
}

// driveTests runs the tests of pkg once, traced for every criterion that may ask.
// Whether they pass is the Functional level's question.
func (t *trial) driveTests(ctx context.Context, pkg *graph.Package) (*run, error) {
	spec := harness.Spec{Package: pkg, Traced: []*graph.Package{pkg}}
	for _, c := range t.contract.Criteria {
		if !c.HasSlots() || len(c.Substantive.Inputs) > 0 {
			continue
		}
		decls, _ := t.declared(c) // a criterion's trouble is reported in its own turn
		found, _ := subjects(t.prog, decls, byFileOnly(c))
		for _, s := range found {
			spec.Watched = union(spec.Watched, s.funcs)
		}
		if watchesCalls(c) {
			spec.Traced = pkg.Closure()
		}
	}
	b, err := t.build(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	r := &run{}
	return r, t.inCopy(ctx, func(ctx context.Context, dir string) error {
		out, trace, err := b.RunTests(ctx, filepath.Join(dir, filepath.FromSlash(pkg.Dir)))
		if r.trace = trace; err != nil {
			return fmt.Errorf("the tests of %s: %w", pkg.Path, err)
		}
		// A process that died has not shown what the remaining tests would.
		for _, test := range gotest.ParseBinary(pkg.Path, slices.Concat(out.Stdout, out.Stderr), out.ExitCode).Tests {
			if test.Status == gotest.Unfinished || out.ExitCode == 2 && test.Status == gotest.Fail && strings.Contains(string(out.Stderr), "panic: ") {
				return defectf("%s ended the process with status %d\n%s", test.Name, out.ExitCode, out.Stderr)
			}
		}
		return nil
	})
}

func watchesCalls(c contract.Criterion) bool {
	return slices.ContainsFunc(slices.Concat(c.Substantive.MustImplement, c.Substantive.MustNot), func(text string) bool {
		e, _ := effect.Parse(text)
		return e.Kind == effect.Calls
	})
}

func union[T comparable](a, b []T) []T {
	for _, x := range b {
		if !slices.Contains(a, x) {
			a = append(a, x)
		}
	}
	return a
}
