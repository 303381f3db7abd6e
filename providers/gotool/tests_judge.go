package gotool

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
)

// judge turns the runs into findings. Its error is for what they leave open.
func (r *review) judge(runs []*packageRun) error {
	var problems []error
	noneBuilds := !slices.ContainsFunc(runs, func(t *packageRun) bool { return t.first.Broken == nil })
	seen := map[string]bool{} // one package that does not build breaks all that import it
	for _, t := range runs {
		b := t.first.Broken
		if b == nil {
			r.Vouch(t.pkg.Inputs...)
			problems = append(problems, r.judgeFailures(t), r.judgeSilence(t))
			r.judgeFormer(t, runs)
			r.listTestMain(t)
			continue
		}
		old, needed := t.baseBroken || t.base != nil && t.base.Broken != nil, noneBuilds || r.edited(t.pkg)
		if key := fmt.Sprint(b.What, old, old && needed); !seen[key] {
			seen[key] = true
			problems = append(problems, r.judgeBuild(brokenBuild{b, r.anyFile(t.pkg), old, needed}))
		}
		if !old {
			r.Vouch(t.pkg.Own...)
		}
	}
	r.listRetired(runs)
	return errors.Join(problems...)
}

func (r *review) judgeFailures(t *packageRun) error {
	failures := t.first.Failures()
	for _, name := range t.second.Failures() {
		if !slices.Contains(failures, name) {
			failures = append(failures, name)
		}
	}
	for _, name := range failures {
		shown := t.first
		if !shown.Fails(name) {
			shown = t.second
		}
		f := r.aboutTest(t, shown, name)
		label := f.Title
		// A stray goroutine's panic falls on a different test each time.
		twice := t.first.Fails(name) && (t.second.Fails(name) || t.first.Crashed && t.second.Crashed && !t.base.Fails(suite.Outside))
		worse := slices.ContainsFunc(shown.FailedWithin(name), func(sub string) bool {
			return !t.base.Fails(sub) && (sub == name || t.second.Fails(sub))
		})
		switch {
		case twice && worse:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestFails, panel.High, false, label+" fails"
			f.Reasoning = "It failed in two runs, and does not fail on the base."
		case !twice:
			f.Rule, f.Title = RuleTestFlaky, label+" is flaky: it failed in one run of two"
		case len(t.first.Tests) == 0 && r.edited(t.pkg):
			return fmt.Errorf("the tests of %s start neither before nor after the change: %s", t.pkg.Path, textenc.Clip(r.Plain(shown.Output), 1000))
		default:
			f.Rule, f.Title = RuleAlreadyFailing, label+" fails, as it did before the change"
		}
		r.Report(f)
	}
	return nil
}

// aboutTest starts a finding about a test that failed in run. It is a suspicion
// of low severity, with the test's name for a title.
func (r *review) aboutTest(t *packageRun, run *suite.Result, name string) panel.Finding {
	f := panel.Finding{
		ID: name, Title: name, Location: name, Severity: panel.Low, Suspected: true, File: r.anyFile(t.pkg), Line: 1,
		Attack:   commandLine(t.pkg.Module, "go test", []string{"-run", "'" + gotest.Pattern(name) + "'"}, []string{t.pkg.Module.Pattern(t.pkg.Dir)}),
		Evidence: run.Evidence(name),
	}
	d, declared := run.Source.Find(name)
	if name == suite.Outside {
		f.Title, f.Attack = "The test binary of "+t.pkg.Path, commandLine(t.pkg.Module, "go test", nil, []string{t.pkg.Module.Pattern(t.pkg.Dir)})
		if declared = run.Source.Main != nil; declared {
			d = *run.Source.Main
		}
	}
	if declared {
		f.File, f.Line = d.File.Path, d.Line()
	}
	return f
}

// anyFile returns a file to point at where no line is known.
func (r *review) anyFile(p *scope.Package) string {
	if len(p.TestFiles) > 0 {
		return path.Join(p.Dir, p.TestFiles[0])
	}
	return slices.Concat(p.Own, syntax.FilesIn(r.Head.FS, p.Dir, syntax.IsGo), syntax.FilesIn(r.Base.FS, p.Dir, syntax.IsGo), []string{p.Dir})[0]
}

// judgeFormer rules on the base's tests that fail on the head's code, though
// the head's own versions of them do not.
func (r *review) judgeFormer(t *packageRun, runs []*packageRun) {
	for _, name := range t.former.Failures() {
		failed := t.former.FailedWithin(name)
		if t.first.Fails(name) || t.base == nil || !slices.ContainsFunc(failed, t.base.Verified) && (name != suite.Outside || t.base.Crashed) {
			continue
		}
		f := r.aboutTest(t, t.former, name)
		label := f.Title
		f.Attack, f.Reasoning = "Ran the base's tests against the new code.", "The test passes on the base, and fails on the new code."
		now, declared := t.first.Source.Find(name)
		if declared {
			f.File, f.Line = now.File.Path, now.Line()
		}
		skipped := slices.ContainsFunc(failed, func(sub string) bool {
			test, _ := t.first.Test(sub)
			return test.Status == gotest.Skip
		})
		idle := t.first.Source.Idle()
		switch {
		case name == suite.Outside, declared && t.first.Verified(name) && !skipped && !idle, !declared && r.moved(name, runs):
			f.Rule, f.Severity, f.Title = RuleTestEdited, panel.Medium, label+" was edited to match: as it was, it fails on the new code"
		case declared:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, label+" is now skipped, and fails on the new code"
		default:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, label+" was removed, and fails on the new code"
		}
		r.Report(f)
	}
}

// moved reports whether a test of that name passes in a package that did not have it.
func (r *review) moved(name string, runs []*packageRun) bool {
	return slices.ContainsFunc(runs, func(t *packageRun) bool {
		if !t.pkg.Retested || !t.first.Verified(name) {
			return false
		}
		before := gotest.Declared(r.Base.FS, t.pkg.Dir)
		_, had := before.Find(name)
		return !had
	})
}

// silenced returns the tests that never start in a package that passes, even
// with the base's test files: something in the code ends the process early.
func (r *review) silenced(t *packageRun) []string {
	if t.first.Broken != nil || len(t.first.Failures()) > 0 || t.former != nil && len(t.former.Tests) > 0 {
		return nil
	}
	return t.first.Unstarted(suite.Selected(t.first.Source, r.flags))
}

func (r *review) judgeSilence(t *packageRun) error {
	silenced := r.silenced(t)
	lost := slices.DeleteFunc(slices.Clone(silenced), func(name string) bool { return t.base == nil || !t.base.Verified(name) })
	switch {
	case len(lost) > 0:
		f := r.aboutTest(t, t.first, lost[0])
		f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, lost[0]+" no longer runs, though go test succeeds"
		f.Evidence = "These tests pass on the base, and now never start: " + strings.Join(lost, ", ")
		r.Report(f)
	case len(silenced) > 0 && t.first.Source.Main == nil && len(t.first.Tests) == 0:
		return fmt.Errorf("go test succeeds for %s without starting %s: check GOFLAGS, and the package's init functions", t.pkg.Path, silenced[0])
	case len(silenced) > 0:
		r.Note("%d of the tests of %s did not start, %s among them.", len(silenced), t.pkg.Path, silenced[0])
	}
	return nil
}

func (r *review) listTestMain(t *packageRun) {
	if now := t.first.Source.Main; now != nil && t.pkg.Retested {
		before := gotest.Declared(r.Base.FS, r.baseDir(t.pkg.Dir))
		if before.Main != nil && before.Main.Text() != now.Text() || before.Main == nil && (t.first.Source.Idle() || len(before.Tests) > 0) {
			r.Report(panel.Finding{
				ID: t.pkg.Dir, Rule: RuleTestMain, Severity: panel.Low, Suspected: true, File: now.File.Path, Line: now.Line(), Location: now.Name,
				Title: "TestMain, which decides whether the tests run, was changed", Evidence: now.Text(),
			})
		}
	}
}

// listRetired lists the deleted tests that cannot be run against the new code.
func (r *review) listRetired(runs []*packageRun) {
	var before, after []syntax.Decl
	for _, f := range r.Files {
		if syntax.IsTest(f.OldPath) && f.Exempt == "" {
			src := gotest.Declared(r.Base.FS, ".", f.OldPath)
			before = append(before, src.Tests...)
		}
		if syntax.IsTest(f.Path) {
			src := gotest.Declared(r.Head.FS, ".", f.Path)
			after = append(after, src.Tests...)
		}
	}
	for _, d := range before {
		kept := slices.ContainsFunc(after, func(now syntax.Decl) bool {
			native := slices.ContainsFunc(before, func(old syntax.Decl) bool { return old.Name == now.Name && old.File.Path == now.File.Path })
			return now.Name == d.Name && (now.File.Path == d.File.Path || !native)
		})
		answered := slices.ContainsFunc(runs, func(t *packageRun) bool {
			if t.pkg.Dir != path.Dir(d.File.Path) || t.former == nil {
				return t.pkg.Dir == path.Dir(d.File.Path) // its subject did not change, or the package does not build
			}
			_, built := t.former.Source.Find(d.Name)
			return built
		})
		if !kept && !answered {
			r.Report(panel.Finding{
				ID: d.Name, Rule: RuleTestRetired, Severity: panel.Low, Suspected: true, File: d.File.Path, Line: d.Line(), Location: d.Name,
				Title: d.Name + " was deleted with its subject", Evidence: "The test does not build against the new code, so it proves nothing.",
			})
		}
	}
}
