package gotool

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A packageRun is all that the tests witness learns of one package.
type packageRun struct {
	pkg           *scope.Package
	first, second *suite.Result // on the head; the second only after a failure
	former        *suite.Result // the base's tests on the head's code, if they may differ
	base          *suite.Result // only where one of the others needs it
	baseBroken    bool          // the base's module cannot be loaded
}

func examineTests(ctx context.Context, r *review) error {
	h, err := r.runHead(ctx)
	if err != nil {
		return err
	}
	var problems []error
	for _, m := range h.modules {
		if m.Broken != "" {
			problems = append(problems, r.judgeModule(ctx, h.runner.Tree, m))
		} else if affected := m.Affected(); len(affected) > 0 {
			r.Ran("Ran %s.", commandLine(m, "go test", r.opts.TestFlags, scope.Patterns(affected)))
		}
	}
	runs, err := r.rerun(ctx, h)
	if err != nil {
		return err
	}
	if runs, err = r.tryFormer(ctx, h.uncounted(), h.modules, runs); err != nil {
		return err
	}
	if err := r.tryBase(ctx, slices.DeleteFunc(slices.Clone(runs), func(t *packageRun) bool { return !r.needsBase(t) })); err != nil {
		return err
	}
	problems = append(problems, r.judge(runs))
	r.vouchForDeleted()
	r.explainUnbuilt()
	return errors.Join(problems...)
}

// rerun runs a package's tests again where one failed: all of them, or a
// failure that depends on order would look flaky.
func (r *review) rerun(ctx context.Context, h *headRun) (runs []*packageRun, err error) {
	for _, p := range h.packages {
		t := &packageRun{pkg: p, first: h.first(p)}
		if len(t.first.Failures()) > 0 {
			t.second, err = h.uncounted().Some(ctx, p, nil)
		} else if t.first.Broken == nil && p.Command && r.edited(p) && hasCode(r.Head, p.Dir) {
			// Only the linker misses a main function, and go test links one of its own.
			err = h.runner.Tree.Go(p.Module).Build(ctx, p.Module.Pattern(p.Dir))
		}
		if refused := (*toolchain.Refusal)(nil); errors.As(err, &refused) {
			t.first, err = &suite.Result{Broken: h.runner.Tree.Breakage(p.Module, p.Path, refused.Output)}, nil
		} else if err != nil {
			return nil, err
		}
		runs = append(runs, t)
	}
	return runs, nil
}

func (r *review) needsBase(t *packageRun) bool {
	return t.first.Broken != nil || len(t.first.Failures())+len(t.former.Failures())+len(r.silenced(t)) > 0
}

func (r *review) tryBase(ctx context.Context, runs []*packageRun) error {
	if len(runs) == 0 {
		return nil
	}
	base, err := r.openBase(ctx)
	if err != nil {
		return err
	}
	var pkgs []*scope.Package
	for _, t := range runs {
		dir := r.baseDir(t.pkg.Dir)
		m, err := base.Module(ctx, dir)
		if err != nil {
			return err
		}
		if m == nil {
			continue
		}
		t.baseBroken = m.Broken != ""
		if p := m.Package(dir); p != nil && !slices.Contains(pkgs, p) {
			pkgs = append(pkgs, p)
		}
	}
	results, err := suite.NewRunner(ctx, base, r.flags).All(ctx, pkgs)
	for _, t := range runs {
		t.base = results[r.baseDir(t.pkg.Dir)]
	}
	return err
}

// judgeModule rules on a module that the go command cannot load at the head.
func (r *review) judgeModule(ctx context.Context, head *scope.Tree, m *scope.Module) error {
	base, err := r.openBase(ctx)
	if err != nil {
		return err
	}
	file := path.Join(m.Dir, "go.mod")
	b := head.Breakage(m, "the module of "+file, m.Broken)
	before, err := base.Module(ctx, m.Dir)
	if err != nil {
		return err
	}
	old := before != nil && before.Dir == m.Dir && before.Broken != ""
	edited := slices.ContainsFunc(r.changed, func(name string) bool {
		dir, _ := scope.ModuleDir(r.Head.FS, path.Dir(name))
		return dir == m.Dir && (scope.IsSource(name) || name == file)
	})
	return r.judgeBuild(brokenBuild{b, file, old, edited})
}

// explainUnbuilt says why the Go files that are left were not examined.
func (r *review) explainUnbuilt() {
	for _, f := range r.Files {
		if _, ok := scope.ModuleDir(r.Head.FS, path.Dir(f.Path)); syntax.IsGo(f.Path) && !ok {
			r.Gap(f.Path, "it is in no Go module")
		} else if syntax.IsGo(f.Path) && f.Exempt == "" {
			r.Gap(f.Path, "the tests' build leaves it out")
		}
	}
}
