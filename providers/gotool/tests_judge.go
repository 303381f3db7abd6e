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
	"github.com/crossexam/crossexam/panel"
)

// judge turns the trials into findings. Its error is for what they leave open.
func (q *inquiry) judge(trials []*trial) error {
	var problems []error
	noneBuilds := !slices.ContainsFunc(trials, func(t *trial) bool { return t.first.broken == nil })
	seen := map[string]bool{} // one package that does not build breaks all that import it
	for _, t := range trials {
		b := t.first.broken
		if b == nil {
			q.Vouch(t.pkg.Inputs...)
			problems = append(problems, q.judgeFailures(t), q.judgeSilence(t))
			q.judgeFormer(t, trials)
			q.listTestMain(t)
			continue
		}
		old, needed := t.baseBroken || t.base != nil && t.base.broken != nil, noneBuilds || q.edited(t.pkg)
		if key := fmt.Sprint(b.what, old, old && needed); !seen[key] {
			seen[key] = true
			problems = append(problems, q.judgeBreakage(b, q.anyFile(t.pkg), old, needed))
		}
		if !old {
			q.Vouch(t.pkg.Own...)
		}
	}
	q.listRetired(trials)
	return errors.Join(problems...)
}

// judgeBreakage rules on a build that fails at the head. Old says that it did
// on the base too, and needed that the change cannot be examined without it.
func (q *inquiry) judgeBreakage(b *breakage, file string, old, needed bool) error {
	b.output = q.Plain(b.output)
	f := b.finding(file)
	switch err := b.blameless(); {
	case old && !needed:
		f.Rule, f.Severity, f.Suspected, f.Title = RuleAlreadyFailing, panel.Low, true, b.what+" did not build before the change either"
	case err != nil:
		return err
	case old:
		return b.onBothSides()
	}
	q.Find(b.what, f)
	return nil
}

func (q *inquiry) judgeFailures(t *trial) error {
	failures := t.first.failures()
	for _, name := range t.second.failures() {
		if !slices.Contains(failures, name) {
			failures = append(failures, name)
		}
	}
	for _, name := range failures {
		shown := t.first
		if !shown.fails(name) {
			shown = t.second
		}
		f := q.aboutTest(t, shown, name)
		label := f.Title
		// A stray goroutine's panic falls on a different test each time.
		twice := t.first.fails(name) && (t.second.fails(name) || t.first.crashed && t.second.crashed && !t.base.fails(outsideTests))
		worse := slices.ContainsFunc(shown.failedWithin(name), func(sub string) bool {
			return !t.base.fails(sub) && (sub == name || t.second.fails(sub))
		})
		switch {
		case twice && worse:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestFails, panel.High, false, label+" fails"
			f.Reasoning = "It failed in two runs, and does not fail on the base."
		case !twice:
			f.Rule, f.Title = RuleTestFlaky, label+" is flaky: it failed in one run of two"
		case len(t.first.Tests) == 0 && q.edited(t.pkg):
			return fmt.Errorf("the tests of %s start neither before nor after the change: %s", t.pkg.Path, textenc.Clip(q.Plain(shown.Output), 1000))
		default:
			f.Rule, f.Title = RuleAlreadyFailing, label+" fails, as it did before the change"
		}
		q.Find(name, f)
	}
	return nil
}

// aboutTest starts a finding about a test that failed in r. It is a suspicion
// of low severity, with the test's name for a title.
func (q *inquiry) aboutTest(t *trial, r *run, name string) panel.Finding {
	f := panel.Finding{
		Title: name, Location: name, Severity: panel.Low, Suspected: true, File: q.anyFile(t.pkg), Line: 1,
		Attack:   describe(t.pkg.Module, "go test", []string{"-run", "'" + gotest.Pattern(name) + "'"}, []string{t.pkg.Module.Pattern(t.pkg.Dir)}),
		Evidence: r.evidence(name),
	}
	d, declared := r.source.Find(name)
	if name == outsideTests {
		f.Title, f.Attack = "The test binary of "+t.pkg.Path, describe(t.pkg.Module, "go test", nil, []string{t.pkg.Module.Pattern(t.pkg.Dir)})
		if declared = r.source.Main != nil; declared {
			d = *r.source.Main
		}
	}
	if declared {
		f.File, f.Line = d.File, d.Line
	}
	return f
}

// anyFile returns a file to point at where no line is known.
func (q *inquiry) anyFile(p *scope.Package) string {
	if len(p.TestFiles) > 0 {
		return path.Join(p.Dir, p.TestFiles[0])
	}
	return slices.Concat(p.Own, filesIn(q.Head, p.Dir, isGo), filesIn(q.Base, p.Dir, isGo), []string{p.Dir})[0]
}

// judgeFormer rules on the base's tests that fail on the head's code, though
// the head's own versions of them do not.
func (q *inquiry) judgeFormer(t *trial, trials []*trial) {
	for _, name := range t.former.failures() {
		failed := t.former.failedWithin(name)
		if t.first.fails(name) || t.base == nil || !slices.ContainsFunc(failed, t.base.Verified) && (name != outsideTests || t.base.crashed) {
			continue
		}
		f := q.aboutTest(t, t.former, name)
		label := f.Title
		f.Attack, f.Reasoning = "Ran the base's tests against the new code.", "The test passes on the base, and fails on the new code."
		now, declared := t.first.source.Find(name)
		if declared {
			f.File, f.Line = now.File, now.Line
		}
		skipped := slices.ContainsFunc(failed, func(sub string) bool {
			test, _ := t.first.Test(sub)
			return test.Status == gotest.Skip
		})
		idle := t.first.source.Main != nil && t.first.source.Main.Idle
		switch {
		case name == outsideTests, declared && t.first.Verified(name) && !skipped && !idle, !declared && q.moved(name, trials):
			f.Rule, f.Severity, f.Title = RuleTestEdited, panel.Medium, label+" was edited to match: as it was, it fails on the new code"
		case declared:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, label+" is now skipped, and fails on the new code"
		default:
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, label+" was removed, and fails on the new code"
		}
		q.Find(name, f)
	}
}

// moved reports whether a test of that name passes in a package that did not have it.
func (q *inquiry) moved(name string, trials []*trial) bool {
	return slices.ContainsFunc(trials, func(t *trial) bool {
		if !t.pkg.Retested || !t.first.Verified(name) {
			return false
		}
		before, _ := gotest.Declared(q.Base, t.pkg.Dir)
		_, had := before.Find(name)
		return !had
	})
}

// silenced returns the tests that never start in a package that passes, even
// with the base's test files: something in the code ends the process early.
func (q *inquiry) silenced(t *trial) []string {
	if t.first.broken != nil || len(t.first.failures()) > 0 || t.former != nil && len(t.former.Tests) > 0 {
		return nil
	}
	return t.first.unstarted(q.flags.wanted(t.first.source))
}

func (q *inquiry) judgeSilence(t *trial) error {
	silenced := q.silenced(t)
	lost := slices.DeleteFunc(slices.Clone(silenced), func(name string) bool { return t.base == nil || !t.base.Verified(name) })
	switch {
	case len(lost) > 0:
		f := q.aboutTest(t, t.first, lost[0])
		f.Rule, f.Severity, f.Suspected, f.Title = RuleTestRemoved, panel.High, false, lost[0]+" no longer runs, though go test succeeds"
		f.Evidence = "These tests pass on the base, and now never start: " + strings.Join(lost, ", ")
		q.Find(lost[0], f)
	case len(silenced) > 0 && t.first.source.Main == nil && len(t.first.Tests) == 0:
		return fmt.Errorf("go test succeeds for %s without starting %s: check GOFLAGS, and the package's init functions", t.pkg.Path, silenced[0])
	case len(silenced) > 0:
		q.Note("%d of the tests of %s did not start, %s among them.", len(silenced), t.pkg.Path, silenced[0])
	}
	return nil
}

func (q *inquiry) listTestMain(t *trial) {
	if now := t.first.source.Main; now != nil && t.pkg.Retested {
		before, _ := gotest.Declared(q.Base, q.baseDir(t.pkg.Dir))
		if before.Main != nil && before.Main.Text != now.Text || before.Main == nil && (now.Idle || len(before.Tests) > 0) {
			q.Find(t.pkg.Dir, panel.Finding{
				Rule: RuleTestMain, Severity: panel.Low, Suspected: true, File: now.File, Line: now.Line, Location: now.Name,
				Title: "TestMain, which decides whether the tests run, was changed", Evidence: now.Text,
			})
		}
	}
}

// listRetired lists the deleted tests that cannot be run against the new code.
func (q *inquiry) listRetired(trials []*trial) {
	var before, after []gotest.Decl
	for _, f := range q.Files {
		if scope.IsTest(f.OldPath) && f.Exempt == "" {
			src, _ := gotest.Declared(q.Base, ".", f.OldPath)
			before = append(before, src.Tests...)
		}
		if scope.IsTest(f.Path) {
			src, _ := gotest.Declared(q.Head, ".", f.Path)
			after = append(after, src.Tests...)
		}
	}
	for _, d := range before {
		kept := slices.ContainsFunc(after, func(now gotest.Decl) bool {
			native := slices.ContainsFunc(before, func(old gotest.Decl) bool { return old.Name == now.Name && old.File == now.File })
			return now.Name == d.Name && (now.File == d.File || !native)
		})
		answered := slices.ContainsFunc(trials, func(t *trial) bool {
			if t.pkg.Dir != path.Dir(d.File) || t.former == nil {
				return t.pkg.Dir == path.Dir(d.File) // its subject did not change, or the package does not build
			}
			_, built := t.former.source.Find(d.Name)
			return built
		})
		if !kept && !answered {
			q.Find(d.Name, panel.Finding{
				Rule: RuleTestRetired, Severity: panel.Low, Suspected: true, File: d.File, Line: d.Line, Location: d.Name,
				Title: d.Name + " was deleted with its subject", Evidence: "The test does not build against the new code, so it proves nothing.",
			})
		}
	}
}
