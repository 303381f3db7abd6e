package gotool

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// This file finds the changed code that has tests, none of which could finish.
// A test that fails on both sides says nothing of the change, and may have
// failed before it got to the code, so its source is asked as well as its run.

// passedRuns returns what each of the package's passing tests ran, by name. A
// test that passes once its failing subtests are left out is among them.
func (t *packageRun) passedRuns() map[string]edit.Ran {
	passed := map[string]edit.Ran{}
	for name, ran := range t.counted.Ran {
		switch {
		case name == suite.Outside: // at the start, or in a child process of any of the tests
			somePassed := slices.ContainsFunc(t.first.Source.Tests, func(d syntax.Decl) bool { return t.first.Passes(d.Name) })
			if somePassed && len(t.oldReds) == 0 {
				passed[name] = ran
			}
		case t.first.Passes(name), t.second.Passes(name):
			passed[name] = ran
		case t.rest.Passes(name):
			passed[name] = t.rest.Ran[name]
		}
	}
	return passed
}

// provenCode returns the counted code that some passing test ran.
func provenCode(runs []*packageRun) edit.Ran {
	proven := edit.Ran{}
	for _, t := range runs {
		for _, ran := range t.passedRuns() {
			maps.Copy(proven, ran)
		}
	}
	return proven
}

// A redTest fails on both sides.
type redTest struct {
	run     *packageRun
	name    string
	names   syntax.Names // what it mentions, itself or through the helpers in test files
	reaches syntax.Names // the same, through all the code that it builds with
}

func (r *review) redTests(t *packageRun) (reds []redTest) {
	helpers, all := r.index(t.pkg.Dir, nil), r.index(t.pkg.Dir, t.pkg.Deps)
	for _, name := range t.oldReds {
		if t.rest.Passes(name) {
			reds = append(reds, redTest{run: t, name: name})
			continue
		}
		roots := slices.DeleteFunc(slices.Clone(t.first.Source.Tests), func(d syntax.Decl) bool {
			return d.Name != name && (name != suite.Outside || t.first.Started(d.Name))
		})
		reds = append(reds, redTest{t, name, helpers.Reach(roots...), all.Reach(roots...)})
	}
	return reds
}

// index returns the declarations of the test files in one directory, and of the code in others.
func (r *review) index(testDir string, codeDirs []string) syntax.Index {
	key := fmt.Sprint(testDir, codeDirs)
	if r.indexes[key] != nil {
		return r.indexes[key]
	}
	names := syntax.FilesIn(r.Head.FS, testDir, syntax.IsTest)
	for _, dir := range codeDirs {
		names = append(names, syntax.FilesIn(r.Head.FS, dir, syntax.IsCode)...)
	}
	index := syntax.Index{}
	for _, name := range names {
		index.Add(syntax.Read(r.Head.FS, name))
	}
	r.indexes[key] = index
	return index
}

// judgeUnfinished escalates for changed code whose only tests fail on both sides.
func (r *review) judgeUnfinished(h *headRun, runs []*packageRun) {
	var reds []redTest
	for _, t := range runs {
		if len(t.oldReds) > 0 {
			reds = append(reds, r.redTests(t)...)
		}
	}
	if len(reds) == 0 {
		return
	}
	var code []syntax.Decl
	var tests []redTest
	blame := func(d syntax.Decl, isItsTest func(redTest) bool) {
		i := slices.IndexFunc(reds, func(red redTest) bool {
			return slices.Contains(red.run.pkg.Inputs, d.File.Path) && isItsTest(red)
		})
		if i >= 0 {
			code, tests = append(code, d), append(tests, reds[i])
		}
	}
	proven := provenCode(runs)
	for _, f := range h.funcs {
		blame(f.Decl, func(red redTest) bool { return red.isOnlyTestOf(f, proven) })
	}
	for _, d := range r.changedValues() {
		blame(d, func(red redTest) bool { return red.reaches[d.Name] && !r.passingTestReaches(runs, d) })
	}
	if len(code) > 0 {
		r.Report(unfinishedFinding(code, tests))
	}
}

// isOnlyTestOf reports whether the test runs, or would run, a part of f that no passing test does.
func (red redTest) isOnlyTestOf(f *edit.Function, proven edit.Ran) bool {
	ran := red.run.counted.Ran[red.name]
	namesIt := red.names[f.SimpleName()] && red.reaches.Has(f.Decl)
	if !f.RanIn(proven) {
		return f.RanIn(ran) || red.reaches.Has(f.Decl)
	}
	// One that only ran out of time might have failed on any of it.
	if red.run.first.TimedOut(red.name) && (f.RanIn(ran) || namesIt) {
		return true
	}
	// Other tests run f, and may well have been all that ever ran its changed
	// statements. So only a test that names f is taken to be a test of those.
	return slices.ContainsFunc(f.Statements, func(stmt ast.Stmt) bool {
		return !proven[stmt] && (ran[stmt] || namesIt)
	})
}

func (r *review) passingTestReaches(runs []*packageRun, d syntax.Decl) bool {
	return slices.ContainsFunc(runs, func(t *packageRun) bool {
		passing := slice.Filter(t.first.Source.Tests, func(test syntax.Decl) bool {
			return t.first.Passes(test.Name)
		})
		return slices.Contains(t.pkg.Inputs, d.File.Path) && r.index(t.pkg.Dir, t.pkg.Deps).Reach(passing...)[d.Name]
	})
}

func unfinishedFinding(code []syntax.Decl, tests []redTest) panel.Finding {
	subject := code[0].Name
	if len(code) > 1 {
		subject += fmt.Sprintf(" and %d more", len(code)-1)
	}
	var lines []string
	for i, d := range code[:min(len(code), 10)] {
		test := remark{run: tests[i].run, test: tests[i].name}.subject()
		lines = append(lines, fmt.Sprintf("%s (%s:%d): %s fails on both sides.", d.Name, d.File.Path, d.Line(), test))
	}
	return panel.Finding{
		ID: subject, Rule: RuleUnexamined, Severity: panel.Medium, Escalates: true,
		Title: "The change to " + subject + " rests on tests that cannot finish",
		File:  code[0].File.Path, Line: code[0].Line(), Location: code[0].Name,
		Attack: testCommand(tests[0].run.pkg, tests[0].name), Evidence: strings.Join(lines, "\n"),
		Fix: "Mend those tests, give them what they need to run here, or add one that passes.",
	}
}
