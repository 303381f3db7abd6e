package gotool

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

const ranFormer = "Ran the base's tests against the new code."

// What can be said of a test that passes on the base, and as it was fails on the new code.
var (
	pinnedChange = remarkKind{
		rule: RuleTestEdited, severity: panel.Medium, weight: noted, attack: ranFormer,
		one:  "fails as it was: behaviour changed, and a test pins the new behaviour",
		many: "fail as they were: behaviour changed, and a test pins the new behaviour",
	}
	rewrittenTest = remarkKind{
		rule: RuleTestEdited, severity: panel.Medium, weight: noted, attack: ranFormer,
		one:  "fails as it was, and was rewritten to use new code",
		many: "fail as they were, and were rewritten to use new code",
	}
	doubtfulChange = remarkKind{
		rule: RuleUnexamined, severity: panel.Medium, weight: escalates, attack: ranFormer,
		one:  "is gone, and fails on the new code; its successor cannot be run on the base",
		many: "are gone, and fail on the new code; their successor cannot be run on the base",
		fix:  "If the change is meant, keep the test's name, or add a test that fails on the base.",
	}
	unclearChange = remarkKind{
		rule: RuleUnexamined, severity: panel.Medium, weight: escalates, attack: ranFormer,
		one:  "fails as it was, and the test that pins new behaviour may be about something else",
		many: "fail as they were, and the test that pins new behaviour may be about something else",
		fix:  "If the change is meant, keep the test's name, and give it the new values.",
	}
	removedTest  = hiddenRegression("was removed", "were removed")
	skippedTest  = hiddenRegression("is now skipped", "are now skipped")
	weakenedTest = hiddenRegression("was edited to check less", "were edited to check less")
)

func hiddenRegression(one, many string) remarkKind {
	return remarkKind{
		rule: RuleTestRemoved, severity: panel.High, attack: ranFormer,
		one: one + ", and fails on the new code", many: many + ", and fail on the new code",
		why: "The test passes on the base, and fails on the new code. No test of the change pins the new behaviour.",
		fix: "Mend the code. If the change is meant, add a test that fails on the base and passes now.",
	}
}

// judgeFormer rules on the base's tests that fail on the head's code, though
// the head's own versions of them do not.
func (r *review) judgeFormer(h *headRun, runs []*packageRun, pins []pin) {
	var remarks []remark
	for _, t := range runs {
		for _, name := range t.former.Failures() {
			if !t.regressed(name) {
				continue
			}
			m := remark{kind: t.howHidden(name), run: t, test: name, evidence: t.former.Evidence(name)}
			m.causes = causesOf(t.former, name, t.former.Ran[name], h.funcs)
			old := reach{t.former.Ran[name], r.valuesReached(t.pkg, t.before, name)}
			if p, found := t.pinFor(name, old, pins, h.funcs); found {
				m.explain(p, old)
			}
			remarks = append(remarks, m)
		}
	}
	r.reportRemarks(remarks)
}

// regressed reports whether the base's version of a test fails on the head in
// a part that passes on the base, and that the head's own run does not show failing.
func (t *packageRun) regressed(name string) bool {
	if name == suite.Outside {
		return t.base != nil && t.base.Broken == nil && !t.base.Crashed && !t.first.Crashed
	}
	if t.first.Fails(name) && !t.base.Fails(name) {
		return false
	}
	return slices.ContainsFunc(t.former.FailedWithin(name), func(sub string) bool {
		return t.base.Passes(sub) && !t.first.Fails(sub)
	})
}

func (t *packageRun) howHidden(name string) remarkKind {
	switch {
	case name != suite.Outside && !t.first.Declares(name):
		return removedTest
	case name != suite.Outside && !t.first.Started(name), t.first.Source.Idle():
		return skippedTest
	case slices.ContainsFunc(t.former.FailedWithin(name), t.first.Skips):
		return skippedTest
	}
	return weakenedTest
}

// pinFor returns the best of the pins that reach the code on which a former test fails.
func (t *packageRun) pinFor(name string, old reach, pins []pin, funcs []*edit.Function) (best pin, found bool) {
	isSuccessor := func(p pin) bool { return p.pkg.Dir == t.pkg.Dir && p.test == name }
	pins = slice.Filter(pins, func(p pin) bool {
		sharesValue := slices.ContainsFunc(old.values, func(value string) bool { return slices.Contains(p.values, value) })
		mayShareCause := old.untraced() && (p.pkg.Dir == t.pkg.Dir || len(p.ran) == 0 && shareAFile(t.pkg, p.pkg))
		return isSuccessor(p) || p.meets(old.ran, funcs) || sharesValue || mayShareCause
	})
	if len(pins) == 0 {
		return pin{}, false
	}
	rank := func(p pin) int { // the place of the first of these that holds
		alike := !old.untraced() || p.untraced()
		return slices.Index([]bool{p.fails && isSuccessor(p), p.fails && alike, isSuccessor(p), p.fails, true}, true)
	}
	return slices.MinFunc(pins, func(a, b pin) int { return cmp.Compare(rank(a), rank(b)) }), true
}

// shareAFile reports whether one changed file may bear on the tests of both packages.
// Of a package that is gone nothing is known.
func shareAFile(old, now *scope.Package) bool {
	files := func(p *scope.Package) []string { return slices.Concat(p.Inputs, p.Data, p.Far) }
	shared := func(name string) bool { return slices.Contains(files(now), name) }
	return len(files(old)) == 0 || slices.ContainsFunc(files(old), shared)
}

// explain turns a remark about a hidden regression into what the pin makes of it.
func (m *remark) explain(p pin, former reach) {
	old := m.subject() + " as it was, on the new code:\n" + firstLines(m.evidence, 12)
	if m.kind == skippedTest {
		old = m.subject() + " is now skipped.\n" + old
	}
	switch {
	case p.fails:
		m.kind = pinnedChange
		if p.test != m.test && former.untraced() && !p.untraced() {
			m.kind = unclearChange
		}
		m.evidence = old + "\n" + p.test + " as it is, on the old code:\n" + firstLines(p.evidence, 12)
	case p.test == m.test && m.kind == weakenedTest:
		m.kind = rewrittenTest
	case m.kind == removedTest:
		m.kind = doubtfulChange
		m.evidence = old + "\n" + p.test + " runs the same code, and does not build on the base."
	}
}
