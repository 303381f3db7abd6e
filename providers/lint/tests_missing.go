package lint

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/testreport"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// This file accounts for the tests that passed on the base, and did not run on the head.

var (
	testPath = regexp.MustCompile(`(?i:(^|[/._-])(tests?|specs?|fixtures?|testdata|conftest|features?|cy)([/._-]|$))` +
		`|(^|/)(t/|test)|(Tests?|Spec|IT)\.|\.(t|bats)$`)
	inlineTests = regexp.MustCompile(`#\[(\w+::)?test\]|(?m)^\s*>>> `)
	digits      = regexp.MustCompile(`[0-9a-f]*\d[0-9a-f]*`)
)

// A testEdit is a changed file of tests, or of their data.
type testEdit struct {
	oldPath       string
	before, after string
	gone          bool // deleted, or renamed
}

func (r *review) testEdits() (edits []testEdit) {
	for _, f := range r.Files {
		e := testEdit{oldPath: f.Path, gone: f.Deleted}
		if f.OldPath != "" && f.OldPath != f.Path {
			e.oldPath = f.OldPath
			e.gone = true
		}
		before, isNew := fs.ReadFile(r.Base.FS, e.oldPath)
		after, _ := fs.ReadFile(r.Head.FS, f.Path)
		e.before, e.after = string(before), string(after)
		if isNew == nil && (testPath.MatchString(e.oldPath) || inlineTests.Match(before)) {
			edits = append(edits, e)
		}
	}
	return edits
}

// mayHaveLostTests reports whether a green run could have left out tests that the base has.
func (r *review) mayHaveLostTests(head testRun) bool {
	choosesTests := func(f panel.File) bool {
		isSettings := filekind.Of(f.Path, nil) == filekind.Settings || strings.Contains(f.Path, ".config.")
		return isSettings || f.Deleted || testPath.MatchString(f.Path)
	}
	return len(head.with(testreport.Skip)) > 0 || slices.ContainsFunc(r.Files, choosesTests) || len(r.testEdits()) > 0
}

// accountForMissing reports each test that passed on the base and has no result
// on the head, unless it was only renamed.
func (r *review) accountForMissing(base, head testRun) {
	missing, fresh := unmatched(base, head)
	edits := r.testEdits()
	var lost, retired []test
	for _, t := range missing {
		skipped := slices.ContainsFunc(head.with(testreport.Skip), t.isNamesake)
		deleted := slices.ContainsFunc(edits, func(e testEdit) bool { return e.removes(t, head) })
		switch {
		case t.Status == testreport.Pass && (skipped || !deleted):
			lost = append(lost, t)
		case skipped || deleted:
			retired = append(retired, t)
		}
	}
	r.reportTests(lost, "passed on the base, and no longer runs", panel.Finding{
		Rule: RuleTestRemoved, Severity: panel.High, Suspected: true, Escalates: true,
		Evidence: "The report has it as skipped, or not at all, and the change is not seen to delete it.",
		Fix:      "Look for a test file that no longer loads, a new skip, or a filter in the runner's settings.",
	})
	if len(retired) > fresh {
		r.reportTests(retired, "ran on the base, and the change takes it out", panel.Finding{
			Rule: RuleTestRetired, Severity: panel.Low, Suspected: true,
			Evidence: fmt.Sprintf("Tests that are gone: %d. Tests that are new: %d.", len(retired), fresh),
		})
	}
}

// unmatched returns the tests that ran on the base and have no namesake that
// ran on the head, and the number of tests that only the head ran. A name may
// hold a count or a time, so those that are left are matched without their digits.
func unmatched(base, head testRun) (missing []test, fresh int) {
	// Failures go first: of several tests with one name, they are the ones to be matched.
	missing = slices.Concat(base.with(testreport.Fail), base.with(testreport.Pass))
	ran := slices.Concat(head.with(testreport.Fail), head.with(testreport.Pass))
	for _, key := range []func(test) string{
		func(t test) string { return t.fullName },
		func(t test) string { return digits.ReplaceAllString(t.fullName, "0") },
	} {
		missing, ran = without(missing, ran, key), without(ran, missing, key)
	}
	return missing, len(ran)
}

// without returns tests less others, each of which removes at most one.
func without(tests, others []test, key func(test) string) []test {
	left := map[string]int{}
	for _, t := range others {
		left[key(t)]++
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t test) bool {
		left[key(t)]--
		return left[key(t)] >= 0
	})
}

var (
	// parameters are what a runner adds to the name in the source, as in "test_add[1-2]".
	parameters = regexp.MustCompile(`^.*::|[\[(].*[\])]$`)
	nonWord    = regexp.MustCompile(`[^\pL\pN_]+`)
)

// removes reports whether the edit took t out of the source, or gave it another name.
func (e testEdit) removes(t test, head testRun) bool {
	stem, _, _ := strings.Cut(path.Base(e.oldPath), ".")
	name := parameters.ReplaceAllString(t.Name, "")
	words := nonWord.Split(t.fullName, -1)
	holdsIt := t.File == e.oldPath || t.File == "" && (slices.Contains(words, stem) || mentions(e.before, name) > 0)
	if e.gone {
		return holdsIt || slices.Contains(words, stem)
	}
	shrank := func(text string) bool { return mentions(e.after, text) < mentions(e.before, text) }
	if holdsIt && (shrank(name) || slices.ContainsFunc(slices.Concat(t.Suite, classNames(t)), shrank)) {
		return true
	}
	// A name that is made at run time is not in the source. The edit explains it if the rest of its group still runs.
	isMade := name != t.Name || mentions(e.before, name) == 0
	sameGroup := func(other test) bool {
		return other.Status != testreport.Skip && slices.Equal(other.Suite, t.Suite) && other.File == t.File
	}
	isUnplaced := t.File == "" && len(t.Suite) == 0
	return isMade && (holdsIt || isUnplaced || shrank(t.Name)) && slices.ContainsFunc(head.tests, sameGroup)
}

// classNames returns the last part of each dotted group, which is how the source spells a class.
func classNames(t test) []string {
	return slice.Map(t.Suite, func(group string) string { return strings.TrimPrefix(path.Ext(group), ".") })
}

// mentions counts the places where source has text, other than as part of a longer word.
func mentions(source, text string) int {
	if text == "" || !strings.Contains(source, text) {
		return 0
	}
	return len(regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(text)+`(\W|$)`).FindAllStringIndex(source, -1))
}
