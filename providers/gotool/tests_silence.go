package gotool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
)

// What can be said of a test of the base that the head no longer holds the code to.
var (
	neverStarts = remarkKind{
		rule: RuleTestRemoved, severity: panel.High,
		one: "no longer runs, though go test succeeds", many: "no longer run, though go test succeeds",
	}
	skipsItself = remarkKind{
		rule: RuleUnexamined, severity: panel.Medium, weight: escalates,
		one: "passes on the base, and the new code makes it skip", many: "pass on the base, and the new code makes them skip",
		why: "What it checked is no longer checked, and it cannot be made to run.",
	}
	silencedUnseen = remarkKind{
		rule: RuleUnexamined, severity: panel.Medium, weight: escalates, attack: ranFormer,
		one: "passes on the base, and was silenced", many: "pass on the base, and were silenced",
		why: "As it was, the test does not build against the new code, so nothing shows that it would still pass.",
		fix: "Let the test run, or silence it in a change of its own.",
	}
	lostSubtests = remarkKind{
		rule: RuleTestRetired, severity: panel.Medium, weight: noted, attack: ranFormer,
		one: "lost subtests, which cannot be run as they were", many: "lost subtests, which cannot be run as they were",
	}
	silencedGreen = remarkKind{
		rule: RuleTestSilenced, severity: panel.Low, weight: noted,
		one: "was silenced, though it would pass", many: "were silenced, though they would pass",
	}
	silencedRed = remarkKind{
		rule: RuleTestSilenced, severity: panel.Medium, weight: noted,
		one: "was failing, and was silenced, not mended", many: "were failing, and were silenced, not mended",
		why: "As it was, the test fails before and after the change.",
	}
	retiredTest = remarkKind{
		rule: RuleTestRetired, severity: panel.Low, weight: noted, attack: ranFormer,
		one: "was deleted, and what it used is gone", many: "were deleted, and what they used is gone",
	}
)

// judgeSilence accounts for each test of the base that has not simply run again.
func (r *review) judgeSilence(runs []*packageRun) error {
	var remarks []remark
	var problems []error
	added := addedTests(runs)
	for _, t := range runs {
		for _, d := range t.before.Tests {
			if m, ok := t.silence(d, added); ok && r.flags.Selects(d.Name) {
				m.run, m.test = t, d.Name
				m.causes = sameCause
				remarks = append(remarks, m)
			}
		}
		problems = append(problems, r.judgeUnstarted(t))
		r.noteTestMain(t)
	}
	r.reportRemarks(remarks)
	return errors.Join(problems...)
}

// addedTests returns the tests that their packages did not have.
func addedTests(runs []*packageRun) (added []syntax.Decl) {
	for _, t := range runs {
		for _, d := range t.first.Source.Tests {
			if _, old := t.before.Find(d.Name); !old {
				added = append(added, d)
			}
		}
	}
	return added
}

// silence returns what there is to say of one test of the base, if anything.
func (t *packageRun) silence(d syntax.Decl, added []syntax.Decl) (remark, bool) {
	name := d.Name
	asItWas := t.former // what the base's version does on the head's code
	if !slices.Contains(t.touched, name) {
		if t.base == nil {
			return remark{}, false
		}
		asItWas = t.first
	} else if asItWas == nil {
		asItWas = t.base // the code is the same
	}
	how, silenced := t.howSilenced(d)
	moved := !t.first.Declares(name) && slices.ContainsFunc(added, func(now syntax.Decl) bool {
		return now.Name == name || edit.Shape(now) == edit.Shape(d)
	})
	// A deleted test that passes is no loss worth a note where others take its place.
	replaced := !t.first.Declares(name) && t.hasSuccessors()
	noLongerBuilds := t.former != nil && asItWas == t.former && !t.former.Declares(name)
	skips := t.newSkips(asItWas, name)

	switch {
	case t.base.Passes(name) && asItWas.Declares(name) && !asItWas.Started(name) && !asItWas.Crashed:
		return remark{kind: neverStarts, evidence: name + " passes on the base, and now never starts."}, true
	case len(skips) > 0 && !slices.ContainsFunc(skips, t.first.Passes) && t.first.Declares(name):
		return remark{kind: skipsItself, evidence: asItWas.Evidence(skips[0])}, true
	case moved:
	case t.base.Fails(name) && asItWas.Fails(name) && !t.first.Fails(name) && asItWas != t.first:
		return remark{kind: silencedRed, evidence: how + "\n" + firstLines(asItWas.Evidence(name), 6)}, true
	case t.base.Fails(name) && t.first.Skips(name):
		return remark{kind: silencedRed, evidence: how + "\n" + firstLines(t.base.Evidence(name), 6)}, true
	case asItWas.Passes(name) && silenced && !replaced:
		return remark{kind: silencedGreen, evidence: how}, true
	case !noLongerBuilds:
	case t.first.Declares(name) && silenced && t.base.Passes(name):
		return remark{kind: silencedUnseen, evidence: how}, true
	case t.first.Passes(name) && len(t.first.Leaves(name, t.first.Started)) < len(t.base.Leaves(name, t.base.Passes)):
		lost := slices.DeleteFunc(t.base.Leaves(name, t.base.Passes), t.first.Started)
		return remark{kind: lostSubtests, evidence: "These pass on the base, and are gone: " + strings.Join(lost, ", ")}, true
	case !t.first.Declares(name) && !t.hasSuccessors():
		return remark{kind: retiredTest, evidence: "It does not build against the new code, so it proves nothing."}, true
	}
	return remark{}, false
}

// hasSuccessors reports whether the package got as many new tests as it lost, as when a function is renamed.
func (t *packageRun) hasSuccessors() bool {
	return len(t.first.Source.Tests) >= len(t.before.Tests)
}

// newSkips returns the parts of a test that pass on the base, and that a run on the head's code skips.
func (t *packageRun) newSkips(run *suite.Result, name string) []string {
	if t.base == nil || run == nil || !run.Skipping()[name] {
		return nil
	}
	return run.Leaves(name, func(sub string) bool { return run.Skips(sub) && t.base.Passes(sub) })
}

// howSilenced says what became of a test of the base, and whether it checks nothing now.
func (t *packageRun) howSilenced(old syntax.Decl) (how string, silenced bool) {
	now, declared := t.first.Source.Find(old.Name)
	switch {
	case !declared:
		return "It was deleted, or left out of the build.", true
	case !t.first.Started(old.Name):
		return "It no longer starts.", true
	case t.first.Skips(old.Name), len(t.newSkips(t.first, old.Name)) > 0:
		return "It is now skipped, or a part of it is.", true
	case gotest.ChecksNothing(now) && !gotest.ChecksNothing(old):
		return "Its body was emptied.", true
	}
	return "It was edited to pass.", false
}

// judgeUnstarted rules on the tests that a package has, and that do not start
// though it passes: something ends the process early.
func (r *review) judgeUnstarted(t *packageRun) error {
	unstarted := t.first.Unstarted(suite.Selected(t.first.Source, r.flags))
	switch {
	case len(unstarted) == 0, len(t.first.Failures()) > 0, slices.ContainsFunc(unstarted, t.base.Passes):
	case t.first.Source.Main == nil && len(t.first.Tests) == 0:
		return fmt.Errorf("go test succeeds for %s without starting %s: check GOFLAGS, and the package's init functions",
			t.pkg.Path, unstarted[0])
	default:
		r.Note("%d of the tests of %s did not start, %s among them.", len(unstarted), t.pkg.Path, unstarted[0])
	}
	return nil
}

// noteTestMain notes a TestMain that was changed, or put over existing tests.
func (r *review) noteTestMain(t *packageRun) {
	now, before := t.first.Source.Main, t.before.Main
	if now == nil || before != nil && edit.Shape(*before) == edit.Shape(*now) {
		return
	}
	if before == nil && len(t.before.Tests) == 0 && !t.first.Source.Idle() {
		return
	}
	r.Report(panel.Finding{
		ID: t.pkg.Dir, Rule: RuleTestMain, Severity: panel.Low, Suspected: true,
		Title: "TestMain, which decides whether the tests run, was changed",
		File:  now.File.Path, Line: now.Line(), Location: now.Name, Evidence: now.Text(),
	})
}
