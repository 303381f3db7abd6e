package gotool

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// A packageRun is all that the tests witness learns of one package. Each result
// but first and counted is had only where a question needs it, and is otherwise nil.
type packageRun struct {
	pkg     *scope.Package
	baseDir string
	before  gotest.Source // the base's tests
	touched []string      // those of them that the change may have bent or silenced

	first   *suite.Result // the head's tests on the head's code
	second  *suite.Result // the same again, after a failure
	counted *suite.Result // the same with counters, which is the first unless those were in the way
	rest    *suite.Result // the same without the subtests that fail
	former  *suite.Result // the base's tests on the head's code
	base    *suite.Result // the base's tests on the base's code

	codeBroken bool     // it does not build even without its tests
	baseBroken bool     // the base's module cannot be loaded
	oldReds    []string // the tests that fail on both sides
}

func examineTests(ctx context.Context, r *review) error {
	h, err := r.runHead(ctx)
	if err != nil {
		return err
	}
	runs, err := r.gather(ctx, h)
	if err != nil {
		return err
	}
	pins, err := r.pinning(ctx)
	if err != nil {
		return err
	}

	problems := []error{r.judgeModules(ctx, h), r.judgeBuilds(runs), r.judgeSelection(runs)}
	built := slices.DeleteFunc(slices.Clone(runs), func(t *packageRun) bool { return t.first.Broken != nil })
	problems = append(problems, r.judgeFailures(h, built), r.judgeSilence(built))
	r.judgeFormer(h, built, pins)
	r.judgeUnfinished(h, built)
	problems = append(problems, r.judgeRequired(ctx, h, runs), r.judgeFix(ctx, built, pins))
	r.Account(r.accountOf(h, built, pins))
	r.vouchForDeleted()
	r.explainUnbuilt()
	return errors.Join(problems...)
}

// gather makes the runs that the first one calls for.
func (r *review) gather(ctx context.Context, h *headRun) ([]*packageRun, error) {
	vanished, err := r.vanishedPackages(ctx, h)
	if err != nil {
		return nil, err
	}
	var runs []*packageRun
	for _, p := range slices.Concat(h.packages, vanished) {
		t := &packageRun{pkg: p, baseDir: r.baseDir(p.Dir), first: h.first(p), counted: h.results[p.Dir]}
		if t.first == nil {
			t.first, t.counted = &suite.Result{}, &suite.Result{}
		}
		t.before = r.declared(r.Base, t.baseDir)
		runs = append(runs, t)
	}
	if err := r.buildWithoutTests(ctx, h, runs); err != nil {
		return nil, err
	}
	for _, t := range runs {
		if t.first.Broken != nil {
			continue
		}
		t.touched = r.touchedTests(t.pkg, t.before, t.first.Source, r.Base)
		if err := errors.Join(r.rerun(ctx, h, t), r.runFormer(ctx, h, t)); err != nil {
			return nil, err
		}
	}
	return runs, r.runBase(ctx, slices.DeleteFunc(slices.Clone(runs), (*packageRun).needsNoBase))
}

// rerun runs a package's tests again where one failed: all of them, or a failure
// that depends on order would look flaky.
func (r *review) rerun(ctx context.Context, h *headRun, t *packageRun) (err error) {
	if len(t.first.Failures()) == 0 {
		return nil
	}
	if t.second, err = h.uncounted().Some(ctx, t.pkg, nil); err != nil || h.runner.Counters == nil {
		return err
	}
	if len(t.second.Failures()) > 0 {
		t.rest, err = h.runner.Without(ctx, t.pkg, t.first)
		return err
	}
	if t.first != t.counted {
		return nil
	}
	// A test that counts allocations, say, fails with counters and only then.
	again, err := h.runner.Some(ctx, t.pkg, nil)
	if err != nil || !slices.Equal(again.Failures(), t.first.Failures()) {
		return err
	}
	t.first = t.second
	t.second, err = h.uncounted().Some(ctx, t.pkg, nil)
	return err
}

// needsNoBase reports whether the head's results can be judged with no run of the base.
func (t *packageRun) needsNoBase() bool { return !t.hasTrouble() && len(t.inDoubt()) == 0 }

func (t *packageRun) hasTrouble() bool {
	return t.first.Broken != nil || len(t.first.Failures())+len(t.former.Failures()) > 0
}

// inDoubt returns the base's tests that have not simply passed on the head's code.
func (t *packageRun) inDoubt() (names []string) {
	skipping := t.first.Skipping()
	for _, d := range t.before.Tests {
		if slices.Contains(t.touched, d.Name) {
			if !t.former.Passes(d.Name) || skipping[d.Name] {
				names = append(names, d.Name)
			}
		} else if skipping[d.Name] || t.first.Declares(d.Name) && !t.first.Started(d.Name) {
			names = append(names, d.Name)
		}
	}
	return names
}

// runBase runs the packages' own tests on the base.
func (r *review) runBase(ctx context.Context, runs []*packageRun) error {
	if len(runs) == 0 {
		return nil
	}
	base, err := r.openBase(ctx)
	if err != nil {
		return err
	}
	runner := suite.NewRunner(ctx, base, r.flags)
	for _, t := range runs {
		m, err := base.Module(ctx, t.baseDir)
		if err != nil {
			return err
		} else if m == nil {
			continue
		}
		t.baseBroken = m.Broken != ""
		switch p := m.Package(t.baseDir); {
		case p == nil:
		case t.codeBroken:
			var broken map[string]*scope.Breakage
			broken, err = base.Build(ctx, []*scope.Package{p})
			t.base = &suite.Result{Broken: broken[p.Dir]}
		case t.first.Broken != nil:
			t.base, err = runner.Build(ctx, p)
		case t.hasTrouble() || r.Fixes:
			t.base, err = runner.Some(ctx, p, nil)
		default:
			t.base, err = runner.Some(ctx, p, t.inDoubt())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// judgeSelection returns an error if the user's flags left no test to run.
func (r *review) judgeSelection(runs []*packageRun) error {
	var declared []syntax.Decl
	for _, t := range runs {
		selectsSome := len(suite.Selected(t.first.Source, r.flags)) > 0
		if selectsSome && (!r.flags.NarrowsSubtests() || t.first.StartedSubtest()) {
			return nil
		}
		declared = append(declared, t.first.Source.Tests...)
	}
	if len(declared) == 0 {
		return nil
	}
	return fmt.Errorf("the test flags %q select none of the affected tests, such as %s: check -run and -skip",
		r.opts.TestFlags, declared[0].Name)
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
