package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// An Account says what is known to have been built, and run, and passed.
type Account struct {
	Files []FileAccount `json:"files,omitempty"` // the changed files that some build included
	Tests []TestAccount `json:"tests,omitempty"` // the top-level tests that the change can affect

	// Required holds those of Subject.MustPass that were looked for. One that
	// did not pass also has a finding.
	Required []string `json:"required,omitempty"`

	// FixChecked says that a test was looked for which shows the change to fix something.
	FixChecked bool `json:"fix_checked,omitempty"`
}

// A FileAccount is the account of one changed file.
type FileAccount struct {
	Path      string            `json:"path"`
	Builds    []string          `json:"builds"` // such as "linux/amd64" or "linux/amd64 -tags=e2e"
	Functions []FunctionAccount `json:"functions,omitempty"`
}

// A FunctionAccount is the account of one changed function.
type FunctionAccount struct {
	Name string `json:"name"`
	Line int    `json:"line"`

	Passed int      `json:"passed"`          // the number of tests that ran it and passed
	Tests  []string `json:"tests,omitempty"` // the first twenty of those, as "dir/TestName"

	Statements int   `json:"statements"`      // those that the change added or edited
	Unrun      []int `json:"unrun,omitempty"` // the line of each that no passing test ran
}

// A TestAccount is the account of one test.
type TestAccount struct {
	Package string     `json:"package"` // its directory
	Name    string     `json:"name"`
	Base    TestResult `json:"base"` // the base's test, on the base's code
	Head    TestResult `json:"head"`

	// ShowsChange says that the test, as the head has it, fails on the base's code and passes now.
	ShowsChange bool `json:"shows_change,omitempty"`
}

// A TestResult is what a test did on one side of a change.
type TestResult string

// The results of a test.
const (
	TestPassed  TestResult = "passed"
	TestFailed  TestResult = "failed" // or it never finished
	TestSkipped TestResult = "skipped"
	TestAbsent  TestResult = "absent"  // that side has no such test
	TestNotRun  TestResult = "not-run" // the base is run only where there is something to compare
)

// Add returns the account that holds both a and b. Either may be nil, and neither is changed.
func (a *Account) Add(b *Account) *Account {
	if b == nil {
		return a
	} else if a == nil {
		return b
	}
	sum := &Account{
		Files: slices.Clone(a.Files), Tests: slices.Concat(a.Tests, b.Tests),
		Required: slices.Concat(a.Required, b.Required), FixChecked: a.FixChecked || b.FixChecked,
	}
	for _, f := range b.Files {
		i := slices.IndexFunc(sum.Files, func(known FileAccount) bool { return known.Path == f.Path })
		if i < 0 {
			sum.Files = append(sum.Files, f)
			continue
		}
		known := &sum.Files[i]
		known.Builds = unique.Sorted(known.Builds, f.Builds)
		if len(known.Functions) == 0 {
			known.Functions = f.Functions
		}
	}
	slices.SortFunc(sum.Files, func(x, y FileAccount) int { return strings.Compare(x.Path, y.Path) })
	return sum
}

// String sums the account up, as in "41 tests in 3 packages ran 37 of 42
// changed statements." It is empty where there is nothing to tell.
func (a *Account) String() string {
	if a == nil {
		return ""
	}
	var passed, statements, unrun int
	var showing []string
	packages := map[string]bool{}
	for _, t := range a.Tests {
		if t.Head == TestPassed {
			passed++
			packages[t.Package] = true
		}
		if t.ShowsChange {
			showing = append(showing, t.Name)
		}
	}
	for _, file := range a.Files {
		for _, f := range file.Functions {
			statements += f.Statements
			unrun += len(f.Unrun)
		}
	}
	tests := say.Count(passed, "test") + " in " + say.Count(len(packages), "package")
	changed := say.Count(statements, "changed statement")
	switch {
	case passed == 0 && len(a.Files) == 0:
		return ""
	case passed == 0:
		return "The change was built, and has no passing test."
	case statements == 0:
		return tests + " passed." + shownBy(showing)
	}
	return fmt.Sprintf("%s ran %d of %s.%s", tests, statements-unrun, changed, shownBy(showing))
}

func shownBy(tests []string) string {
	switch len(tests) {
	case 0:
		return ""
	case 1:
		return " " + tests[0] + " fails on the base, and passes now."
	}
	return fmt.Sprintf(" %s and %d more fail on the base, and pass now.", tests[0], len(tests)-1)
}
