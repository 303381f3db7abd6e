package gotool

import (
	"maps"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// accountOf says what the runs, whose packages all built, have shown.
func (r *review) accountOf(h *headRun, runs []*packageRun, pins []pin) *panel.Account {
	account := &panel.Account{Required: r.MustPass, FixChecked: r.Fixes}
	passed := map[string]edit.Ran{} // by "dir/TestName"
	for _, t := range runs {
		account.Tests = append(account.Tests, t.testAccounts(pins)...)
		for name, ran := range t.passedRuns() {
			if name != suite.Outside {
				passed[path.Join(t.pkg.Dir, name)] = ran
			}
		}
	}
	proven := provenCode(runs)
	for _, changed := range r.Files {
		builders := slice.Filter(runs, func(t *packageRun) bool {
			return slices.Contains(t.pkg.Inputs, changed.Path)
		})
		if len(builders) == 0 || changed.Deleted {
			continue
		}
		file := panel.FileAccount{Path: changed.Path, Builds: []string{scope.Host(r.flags).String()}}
		uncounted := slices.ContainsFunc(builders, func(t *packageRun) bool { return t.counted.Broken != nil })
		if uncounted {
			r.Note("%s does not build with counters, so it is not known which tests ran it.", changed.Path)
		}
		for _, f := range h.funcs {
			if f.File.Path == changed.Path && !uncounted {
				file.Functions = append(file.Functions, functionAccount(f, passed, proven))
			}
		}
		account.Files = append(account.Files, file)
	}
	return account
}

func functionAccount(f *edit.Function, passed map[string]edit.Ran, proven edit.Ran) panel.FunctionAccount {
	const mostNamed = 20
	tests := slices.DeleteFunc(slices.Sorted(maps.Keys(passed)), func(name string) bool { return !f.RanIn(passed[name]) })
	account := panel.FunctionAccount{
		Name: f.Name, Line: f.Line(), Statements: len(f.Statements),
		Passed: len(tests), Tests: tests[:min(len(tests), mostNamed)],
	}
	for _, stmt := range f.Statements {
		if !proven[stmt] {
			account.Unrun = append(account.Unrun, f.File.Line(stmt.Pos()))
		}
	}
	return account
}

// testAccounts lists the head's tests, and then those that only the base has.
func (t *packageRun) testAccounts(pins []pin) (tests []panel.TestAccount) {
	declared := slices.Concat(t.first.Source.Tests, t.before.Tests)
	for _, name := range unique.Of(slice.Map(declared, func(d syntax.Decl) string { return d.Name })) {
		isIt := func(p pin) bool { return p.fails && p.pkg == t.pkg && p.test == name }
		tests = append(tests, panel.TestAccount{
			Package: t.pkg.Dir, Name: name,
			Base: resultOf(t.before, t.base, name), Head: resultOf(t.first.Source, t.first, name),
			ShowsChange: t.mends(name) || slices.ContainsFunc(pins, isIt),
		})
	}
	return tests
}

func resultOf(src gotest.Source, run *suite.Result, test string) panel.TestResult {
	switch _, declared := src.Find(test); {
	case !declared:
		return panel.TestAbsent
	case run.Passes(test):
		return panel.TestPassed
	case run.Fails(test):
		return panel.TestFailed
	case run.Started(test):
		return panel.TestSkipped
	}
	return panel.TestNotRun
}
