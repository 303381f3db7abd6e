package gotool

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/scope"
)

// A trial is all that the tests witness learns of one package.
type trial struct {
	pkg           *scope.Package
	first, second *run // on the head; the second only after a failure
	former        *run // the base's tests on the head's code, if they may differ
	base          *run // only where one of the others needs it
	baseBroken    bool // the base's module cannot be loaded
}

func examineTests(ctx context.Context, q *inquiry) error {
	head, modules, err := q.openHead(ctx)
	if err != nil {
		return err
	}
	var pkgs []*scope.Package
	var unloadable []*scope.Module
	for _, m := range modules {
		if m.Broken != "" {
			unloadable = append(unloadable, m)
		} else if affected := m.Affected(); len(affected) > 0 {
			pkgs = append(pkgs, affected...)
			q.Ran("Ran %s.", describe(m, "go test", q.flags.all, patterns(affected)))
		}
	}
	r := newRunner(ctx, head, q.flags)
	trials, err := r.try(ctx, pkgs)
	if err != nil {
		return err
	}
	for _, t := range trials {
		if t.first.broken == nil && q.lostMain(t.pkg) {
			if t.first.broken, err = r.link(ctx, t.pkg); err != nil {
				return err
			}
		}
	}
	if trials, err = q.tryFormer(ctx, r, modules, trials); err != nil {
		return err
	}

	var problems []error
	doubtful := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !q.needsBase(t) })
	if len(doubtful)+len(unloadable) > 0 {
		if r.Tree, err = q.open(ctx, q.Base); err != nil {
			return err
		}
		if err := q.tryBase(ctx, r, doubtful); err != nil {
			return err
		}
		for _, m := range unloadable {
			problems = append(problems, q.judgeModule(ctx, r.Tree, m))
		}
	}
	problems = append(problems, q.judge(trials))
	q.vouchForDeleted()
	q.explainUnbuilt()
	return errors.Join(problems...)
}

// try runs the packages' tests, and again where one fails. The second run is
// of the whole package too, or a failure that depends on order would look flaky.
func (r runner) try(ctx context.Context, pkgs []*scope.Package) ([]*trial, error) {
	first, err := r.runAll(ctx, pkgs)
	if err != nil {
		return nil, err
	}
	failing := slices.DeleteFunc(slices.Clone(pkgs), func(p *scope.Package) bool { return len(first[p.Dir].failures()) == 0 })
	second, err := r.runAll(ctx, failing)
	if err != nil {
		return nil, err
	}
	trials := make([]*trial, len(pkgs))
	for i, p := range pkgs {
		trials[i] = &trial{pkg: p, first: first[p.Dir], second: second[p.Dir]}
	}
	return trials, nil
}

func (q *inquiry) needsBase(t *trial) bool {
	return t.first.broken != nil || len(t.first.failures())+len(t.former.failures())+len(q.silenced(t)) > 0
}

func (q *inquiry) tryBase(ctx context.Context, r runner, trials []*trial) error {
	var pkgs []*scope.Package
	for _, t := range trials {
		dir := q.baseDir(t.pkg.Dir)
		m, err := r.Module(ctx, dir)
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
	runs, err := r.runAll(ctx, pkgs)
	for _, t := range trials {
		t.base = runs[q.baseDir(t.pkg.Dir)]
	}
	return err
}

// judgeModule rules on a module that the go command cannot load at the head.
func (q *inquiry) judgeModule(ctx context.Context, base *scope.Tree, m *scope.Module) error {
	file := path.Join(m.Dir, "go.mod")
	b := newBreakage(base, m, "the module of "+file, m.Broken)
	before, err := base.Module(ctx, m.Dir)
	if err != nil {
		return err
	}
	old := before != nil && before.Dir == m.Dir && before.Broken != ""
	edited := slices.ContainsFunc(q.changed, func(name string) bool {
		dir, _ := scope.ModuleDir(q.Head, path.Dir(name))
		return dir == m.Dir && (scope.IsSource(name) || name == file)
	})
	return q.judgeBreakage(b, file, old, edited)
}

// explainUnbuilt says why the Go files that are left were not examined.
func (q *inquiry) explainUnbuilt() {
	for _, f := range q.Files {
		if _, ok := scope.ModuleDir(q.Head, path.Dir(f.Path)); isGo(f.Path) && !ok {
			q.Gap(f.Path, "it is in no Go module")
		} else if isGo(f.Path) && f.Exempt == "" {
			q.Gap(f.Path, "the tests' build leaves it out")
		}
	}
}
