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
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// observations are what driving some code showed.
type observations struct {
	inputs []harness.Observation // none if tests drove the code
	trace  harness.Trace
}

// drive runs the subjects on the criterion's inputs, or else under their tests.
func (l *substantiveLevel) drive(ctx context.Context) (*observations, error) {
	if inputs := l.criterion.Substantive.Inputs; len(inputs) > 0 {
		return l.driveInputs(ctx, inputs)
	}
	r := &observations{}
	for _, pkg := range packagesOf(l.funcs()) {
		module, _ := scope.ModuleDir(l.head.FS, l.funcs()[0].File)
		tested, err := l.drives.do(module+" "+pkg.Path, func() (*observations, error) {
			return l.driveTests(ctx, pkg)
		})
		if err != nil {
			return nil, err
		}
		r.trace = r.trace.Union(tested.trace)
	}
	return r, nil
}

func packagesOf(funcs []*graph.Func) []*graph.Package {
	return unique.Of(slice.Map(funcs, func(f *graph.Func) *graph.Package { return f.Pkg }))
}

func (l *substantiveLevel) build(ctx context.Context, spec harness.Spec) (*harness.Binary, error) {
	spec.Go = l.head.goIn(l.head.dir, ".")
	spec.Program = l.prog
	ctx, cancel := limit(ctx, l.opts.Timeout)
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

func (l *substantiveLevel) driveInputs(ctx context.Context, inputs []contract.Input) (*observations, error) {
	funcs := l.funcs()
	isCalled := func(f *graph.Func) bool { return f.Decl.Name.Name == harness.CalledName(inputs[0].Call) }
	spec := harness.Spec{
		Package: funcs[max(slices.IndexFunc(funcs, isCalled), 0)].Pkg,
		Traced:  packagesOf(funcs),
		Imports: l.criterion.Substantive.Imports,
	}
	if watchesCalls(l.criterion) {
		spec.Traced = unique.Of(spec.Traced, spec.Package.Closure())
	}
	for _, in := range inputs {
		spec.Inputs = append(spec.Inputs, harness.Input(in))
	}
	b, err := l.build(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	r := &observations{}
	for i, in := range inputs {
		ctx, cancel := limit(ctx, l.opts.InputTimeout)
		o, err := b.RunInput(ctx, i)
		cancel()
		ending := fmt.Sprintf("ended the process with status %d\n%s", o.Process.ExitCode, o.Process.Tail())
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", in.Call, err)
		case !o.Began:
			return nil, defectf("the setup of %s, or the package's initialization, %s", in.Call, ending)
		case !o.Ended:
			return nil, defectf("%s never returned: it %s", in.Call, ending)
		}
		r.inputs = append(r.inputs, o)
		r.trace = r.trace.Union(o.Trace)
	}
	return r, nil
}

// driveTests runs the tests of pkg once, traced for every criterion that may ask.
// Whether they pass is the Functional level's question.
func (l *substantiveLevel) driveTests(ctx context.Context, pkg *graph.Package) (*observations, error) {
	spec := harness.Spec{Package: pkg, Traced: []*graph.Package{pkg}}
	for _, c := range l.contract.Criteria {
		if !c.HasSlots() || len(c.Substantive.Inputs) > 0 {
			continue
		}
		decls, _ := l.declared(c) // a criterion's trouble is reported in its own turn
		found, _ := subjects(l.prog, decls, byFileOnly(c))
		spec.Watched = unique.Of(spec.Watched, funcsOf(found))
		if watchesCalls(c) {
			spec.Traced = pkg.Closure()
		}
	}
	b, err := l.build(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	r := &observations{}
	return r, l.inCopy(ctx, func(ctx context.Context, dir string) error {
		out, trace, err := b.RunTests(ctx, filepath.Join(dir, filepath.FromSlash(pkg.Dir)))
		if r.trace = trace; err != nil {
			return fmt.Errorf("the tests of %s: %w", pkg.Path, err)
		}
		// A process that died has not shown what the remaining tests would.
		panicked := out.ExitCode == 2 && strings.Contains(string(out.Stderr), "panic: ")
		for _, test := range gotest.ParseBinary(pkg.Path, slices.Concat(out.Stdout, out.Stderr), out.ExitCode).Tests {
			if test.Status == gotest.Unfinished || panicked && test.Status == gotest.Fail {
				return defectf("%s ended the process with status %d\n%s", test.Name, out.ExitCode, out.Stderr)
			}
		}
		return nil
	})
}

func watchesCalls(c contract.Criterion) bool {
	effects := slices.Concat(c.Substantive.MustImplement, c.Substantive.MustNot)
	return slices.ContainsFunc(effects, func(text string) bool {
		e, _ := effect.Parse(text)
		return e.Kind == effect.Calls
	})
}
