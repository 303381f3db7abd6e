package gotool

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// What can be said of a test that fails on the head.
var (
	newFailure = remarkKind{
		rule: RuleTestFails, severity: panel.High, one: "fails", many: "fail",
		why: "It failed in two runs, and does not fail on the base.",
	}
	worseFailure = remarkKind{
		rule: RuleTestFails, severity: panel.High,
		one: "was failing, and now fails further", many: "were failing, and now fail further",
		why: "A part of it that does not fail on the base now fails, or is no longer reached.",
	}
	otherFailure = remarkKind{
		rule: RuleUnexamined, severity: panel.Medium, weight: escalates,
		one: "was failing, and now fails in another way", many: "were failing, and now fail in another way",
		why: "The old failure may be hiding a new one.", fix: "Mend the test, or compare the two failures.",
	}
	oldFailure = remarkKind{
		rule: RuleAlreadyFailing, severity: panel.Low, weight: noted,
		one: "fails, as it did before the change", many: "fail, as they did before the change",
	}
	flakyFailure = remarkKind{
		rule: RuleTestFlaky, severity: panel.Low, weight: noted,
		one: "is flaky: it failed in one run of two", many: "are flaky: each failed in one run of two",
	}
)

// judgeFailures rules on the tests that fail on the head. Its error is for a
// changed package none of whose tests can start.
func (r *review) judgeFailures(h *headRun, runs []*packageRun) error {
	var remarks []remark
	var problems []error
	for _, t := range runs {
		for _, name := range unique.Of(t.first.Failures(), t.second.Failures()) {
			m := r.judgeFailure(t, name)
			switch m.kind {
			case oldFailure:
				t.oldReds = append(t.oldReds, name)
				m.evidence = firstLines(m.evidence, 12)
				fallthrough
			case flakyFailure:
				m.causes = sameCause
			default:
				m.causes = causesOf(t.first, name, t.counted.Ran[name], h.funcs)
			}
			remarks = append(remarks, m)
		}
		if len(t.oldReds) > 0 && len(t.first.Tests) == 0 && r.edited(t.pkg) {
			problems = append(problems, fmt.Errorf("the tests of %s start neither before nor after the change: %s",
				t.pkg.Path, textenc.Clip(r.Plain(t.first.Output), 1000)))
		}
	}
	r.reportRemarks(remarks)
	return errors.Join(problems...)
}

func (r *review) judgeFailure(t *packageRun, name string) remark {
	m := remark{kind: oldFailure, run: t, test: name, evidence: t.first.Evidence(name)}
	// A stray goroutine's panic falls on a different test each time.
	crashesAnew := t.first.Crashed && t.second.Crashed && !t.base.Fails(suite.Outside)
	switch lost := t.lostParts(name); {
	case !t.first.Fails(name):
		m.kind = flakyFailure
		m.evidence = t.second.Evidence(name)
	case !t.second.Fails(name) && !crashesAnew:
		m.kind = flakyFailure
	case t.isRenamedRed(name):
	case !t.base.Fails(name), name == suite.Outside && t.stopsPassingTests():
		m.kind = newFailure
	case t.failsInNewParts(name):
		m.kind = worseFailure
	case len(lost) > 0:
		m.kind = worseFailure
		m.evidence += "\nThese pass on the base, and no longer do: " + strings.Join(lost, ", ")
	case t.failsOtherwise(name):
		m.kind = otherFailure
		m.evidence = "On the base:\n" + firstLines(t.base.Evidence(name), 12) + "\nNow:\n" + m.evidence
	}
	return m
}

// isRenamedRed reports whether a new test is a failing one of the base, under another name.
func (t *packageRun) isRenamedRed(name string) bool {
	now, declared := t.first.Source.Find(name)
	if _, old := t.before.Find(name); old || !declared {
		return false
	}
	complaints := t.first.Complaints(name)
	return slices.ContainsFunc(t.before.Tests, func(d syntax.Decl) bool {
		if !t.base.Fails(d.Name) || t.first.Declares(d.Name) {
			return false
		}
		failsAlike := len(complaints) > 0 && maps.Equal(complaints, t.base.Complaints(d.Name))
		return failsAlike || edit.Shape(d) == edit.Shape(now)
	})
}

// stopsPassingTests reports whether a test that passes on the base does not start on the head.
func (t *packageRun) stopsPassingTests() bool {
	return slices.ContainsFunc(t.first.Source.Tests, func(d syntax.Decl) bool {
		return t.base.Passes(d.Name) && !t.first.Started(d.Name)
	})
}

// failsInNewParts reports whether a test that fails on both sides has subtests
// that newly fail. One that the base lacks may only have another name.
func (t *packageRun) failsInNewParts(name string) bool {
	steady := t.first.Leaves(name, func(sub string) bool { return t.first.Fails(sub) && t.second.Fails(sub) })
	return len(steady) > len(t.base.Leaves(name, t.base.Fails)) && !t.wentFurther(name) ||
		slices.ContainsFunc(steady, t.base.Passes)
}

// wentFurther reports whether a test got past the point at which the base's run of it ended.
func (t *packageRun) wentFurther(name string) bool {
	return slices.ContainsFunc(t.base.Leaves(name, t.base.Fails), t.first.Passes)
}

// lostParts returns the subtests of an unedited test that pass on the base, and on the head in neither run.
func (t *packageRun) lostParts(name string) []string {
	before := t.base.Leaves(name, t.base.Passes)
	if slices.Contains(t.touched, name) || len(t.first.Leaves(name, t.first.Passes)) >= len(before) {
		return nil // names may differ from run to run
	}
	return slices.DeleteFunc(before, func(sub string) bool { return t.first.Passes(sub) || t.second.Passes(sub) })
}

// failsOtherwise reports whether a test steadily complains of something that it did not on the base.
func (t *packageRun) failsOtherwise(name string) bool {
	before, again := t.base.Complaints(name), t.second.Complaints(name)
	for line, n := range t.first.Complaints(name) {
		if min(n, again[line]) > before[line] {
			return true
		}
	}
	return false
}

func firstLines(text string, n int) string {
	lines := strings.SplitN(strings.TrimSpace(text), "\n", n+1)
	return strings.Join(lines[:min(n, len(lines))], "\n")
}
