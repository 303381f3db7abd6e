package gotool

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/filekind"
)

// tryFormer runs the base's tests against the head's code, wherever the change
// touched both.
func (r *review) tryFormer(ctx context.Context, runner suite.Runner, modules []*scope.Module, runs []*packageRun) ([]*packageRun, error) {
	runs = append(runs, r.deletedSuites(modules, runs)...)
	for _, t := range runs {
		tests := r.suspects(t)
		if len(tests) == 0 {
			continue
		}
		former := suite.Transplant{From: r.Base.FS, FromDir: t.pkg.Dir, Tests: tests, With: r.fixtures(t.pkg)}
		var err error
		if t.former, err = runner.Transplanted(ctx, t.pkg, former); err != nil {
			return nil, err
		}
		if t.former.Broken == nil {
			r.Ran("Ran the base's tests of %s against the new code.", t.pkg.Dir)
		}
	}
	return runs, nil
}

// deletedSuites returns a packageRun for each package of tests alone that the
// change removed whole.
func (r *review) deletedSuites(modules []*scope.Module, runs []*packageRun) (gone []*packageRun) {
	for _, name := range r.changed {
		dir := path.Dir(name)
		known := func(t *packageRun) bool { return t.pkg.Dir == dir }
		if !syntax.IsTest(name) || !scope.Exists(r.Base.FS, name) || hasCode(r.Base, dir) || hasCode(r.Head, dir) ||
			strings.Contains("/"+name, "/testdata/") || slices.ContainsFunc(runs, known) || slices.ContainsFunc(gone, known) {
			continue
		}
		owner, _ := scope.ModuleDir(r.Base.FS, dir)
		for _, m := range modules {
			if m.Dir == owner && slices.ContainsFunc(m.Packages, func(p *scope.Package) bool { return p.Rebuilt }) {
				gone = append(gone, &packageRun{pkg: &scope.Package{Module: m, Path: dir, Dir: dir, Rebuilt: true, Retested: true}, first: &suite.Result{}})
			}
		}
	}
	return gone
}

// fixtures returns the changed files that say what a package's tests expect.
func (r *review) fixtures(p *scope.Package) []string {
	return slices.DeleteFunc(slices.Clone(r.changed), func(name string) bool {
		near := slices.Contains(p.Data, name) || strings.HasPrefix(name, path.Join(p.Dir, "testdata")+"/")
		return !near || filekind.Of(name, nil) != filekind.Data
	})
}

// suspects returns the base's tests whose verdict on the new code is unknown.
// It is empty in the common case, where a change only adds tests.
func (r *review) suspects(t *packageRun) []string {
	p, fixtures := t.pkg, r.fixtures(t.pkg)
	sameCode := !p.Rebuilt && !slices.ContainsFunc(p.Data, func(name string) bool { return !slices.Contains(fixtures, name) })
	if t.first.Broken != nil || sameCode || !p.Retested && len(fixtures) == 0 {
		return nil
	}
	before := gotest.Declared(r.Base.FS, p.Dir)
	after := gotest.Declared(r.Head.FS, p.Dir)
	all := r.helpersChanged(p.Dir) || slices.ContainsFunc(fixtures, func(name string) bool { return scope.Exists(r.Base.FS, name) })
	before.Tests = slices.DeleteFunc(before.Tests, func(d syntax.Decl) bool {
		now, kept := after.Find(d.Name)
		return !all && kept && now.Text() == d.Text() && (t.first.Verified(d.Name) || !slices.Contains(r.changed, d.File.Path))
	})
	return suite.Selected(before, r.flags)
}

// helpersChanged reports whether the test files in dir changed in a way that
// can alter a test whose own text did not.
func (r *review) helpersChanged(dir string) bool {
	before, after := map[string]bool{}, map[string]bool{}
	for _, name := range r.changed {
		if syntax.IsTest(name) && path.Dir(name) == dir {
			addHelpers(before, syntax.Read(r.Base.FS, name))
			addHelpers(after, syntax.Read(r.Head.FS, name))
		}
	}
	for text := range before {
		if _, kept := after[text]; !kept {
			return true
		}
	}
	for text, runsUnasked := range after {
		if _, old := before[text]; !old && runsUnasked {
			return true
		}
	}
	return false
}

// addHelpers notes the text of each declaration that is no test, and whether
// it runs without being called.
func addHelpers(to map[string]bool, f *syntax.File) {
	for _, d := range f.Decls() {
		if !testName.MatchString(d.Name) || suite.RunsUnasked(d) {
			to[d.Text()] = suite.RunsUnasked(d)
		}
	}
}

var testName = regexp.MustCompile(`^(Test|Fuzz|Example|Benchmark)\w*$`)
