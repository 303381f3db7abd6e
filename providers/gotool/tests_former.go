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
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/providers/witness"
)

// This file finds the tests that a change may have bent to its will, and runs
// them as they were.

// runFormer runs the base's tests on the head's code, where the change touched both.
func (r *review) runFormer(ctx context.Context, h *headRun, t *packageRun) (err error) {
	with := r.luggage(t.pkg, r.Head)
	// The base's tests may import what the head's no longer do.
	mayImportChange := slices.ContainsFunc(h.packages, func(p *scope.Package) bool { return p.Rebuilt })
	if len(t.touched) == 0 || !mayImportChange && !codeChanged(t.pkg, with) {
		return nil
	}
	if !hasGo(r.Head, t.pkg.Dir) {
		own := syntax.FilesIn(r.Base.FS, t.baseDir, syntax.IsCode)
		if !onlyServesTests(r.Base, own) {
			t.former = &suite.Result{} // they went with their subject
			return nil
		}
		with = append(with, own...)
	}
	former := suite.Transplant{
		From: r.Base.FS, FromDir: t.baseDir, Tests: t.touched, With: with, Helpers: r.support(t.pkg),
	}
	runner := h.runner
	if t.counted.Broken != nil {
		runner = h.uncounted()
	}
	if t.former, err = runner.Transplanted(ctx, t.pkg, former); err == nil && t.former.Broken == nil {
		r.Ran("Ran the base's tests of %s against the new code.", t.pkg.Dir)
	} else if err == nil && hasCode(r.Head, t.pkg.Dir) {
		r.Note("The change edits the tests of %s, and as they were, none builds against the new code.", t.pkg.Dir)
	}
	return err
}

// declared returns the tests that one side has in dir, in the ordinary build.
func (r *review) declared(side *witness.Side, dir string) (src gotest.Source) {
	for _, name := range syntax.FilesIn(side.FS, dir, syntax.IsTest) {
		if scope.Host(r.flags).Takes(side.FS, name) {
			src.Add(syntax.Read(side.FS, name))
		}
	}
	return src
}

// touchedTests returns those of one side's tests of p that the other lacks, or
// has in a form that may behave otherwise. Of the base's there are none in the
// common case, where a change only adds tests.
func (r *review) touchedTests(p *scope.Package, one, other gotest.Source, side *witness.Side) (names []string) {
	all := r.helpersChanged(p.Dir) || slices.ContainsFunc(r.fixtures(p), func(name string) bool {
		return scope.Exists(side.FS, name)
	})
	for _, name := range r.support(p) {
		all = all || slices.Contains(p.Deps, path.Dir(name))
	}
	texts := map[string]string{}
	for _, d := range other.Tests {
		texts[d.Name] = d.Text()
	}
	for _, d := range one.Tests {
		if r.flags.Selects(d.Name) && (all || texts[d.Name] != d.Text()) {
			names = append(names, d.Name)
		}
	}
	return names
}

var testName = regexp.MustCompile(`^(Test|Fuzz|Example|Benchmark)(\P{Ll}[^.]*)?$`)

// helpersChanged reports whether the test files in dir changed in a way that
// can alter a test whose own text did not.
func (r *review) helpersChanged(dir string) bool {
	helpers := func(side *witness.Side, dir string) map[string]syntax.Decl {
		byText := map[string]syntax.Decl{}
		for _, name := range r.changed {
			if !syntax.IsTest(name) || path.Dir(name) != dir {
				continue
			}
			for _, d := range syntax.Read(side.FS, name).Decls() {
				if !testName.MatchString(d.Name) || d.Func() == nil || suite.RunsUnasked(d) {
					byText[d.Text()] = d
				}
			}
		}
		return byText
	}
	before, after := helpers(r.Base, r.baseDir(dir)), helpers(r.Head, dir)
	for text := range before {
		if _, kept := after[text]; !kept {
			return true
		}
	}
	for text, d := range after {
		if _, old := before[text]; !old && suite.RunsUnasked(d) {
			return true
		}
	}
	return false
}

// vanishedPackages returns the base's packages with tests that the head's
// modules no longer list: deleted, left out of the build, or ignored by go.mod.
func (r *review) vanishedPackages(ctx context.Context, h *headRun) (vanished []*scope.Package, err error) {
	dirs, err := r.dirsAtRisk(ctx)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		continues := func(p *scope.Package) bool { return r.baseDir(p.Dir) == dir }
		if scope.PackageIn(h.modules, dir) != nil || slices.ContainsFunc(h.packages, continues) {
			continue
		}
		m, err := h.runner.Tree.Module(ctx, dir)
		if err != nil {
			return nil, err
		}
		if m != nil && m.Broken == "" && m.Package(dir) == nil {
			vanished = append(vanished, &scope.Package{Module: m, Path: dir, Dir: dir, Rebuilt: true, Retested: true})
		}
	}
	return vanished, nil
}

// dirsAtRisk returns the directories of the base whose tests the change could have taken out of the build.
func (r *review) dirsAtRisk(ctx context.Context) (dirs []string, err error) {
	for _, name := range r.changed {
		switch {
		case !scope.Exists(r.Base.FS, name), scope.InTestdata(name), strings.Contains("/"+name, "/vendor/"):
		case syntax.IsTest(name):
			dirs = append(dirs, path.Dir(name))
		case path.Base(name) == "go.mod":
			base, err := r.openBase(ctx)
			if err != nil {
				return nil, err
			}
			m, err := base.Module(ctx, path.Dir(name))
			if err != nil {
				return nil, err
			}
			for _, p := range m.Packages {
				dirs = append(dirs, p.Dir)
			}
		}
	}
	return unique.Sorted(dirs), nil
}
