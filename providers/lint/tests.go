package lint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/testreport"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// wholeCommand stands for a test's name where the command fails and names none.
const wholeCommand = "The test command"

// A test is one case of a report, with File from the tree's root.
type test struct {
	testreport.Case
	fullName string // with its groups; it need not be unique
}

func (t test) isNamesake(other test) bool { return t.fullName == other.fullName }

// A testRun is one run of the test command.
type testRun struct{ tests []test }

func (r testRun) with(status testreport.Status) []test {
	return slice.Filter(r.tests, func(t test) bool { return t.Status == status })
}

// failures counts the failed tests by name.
func (r testRun) failures() map[string]int {
	counts := map[string]int{}
	for _, t := range r.with(testreport.Fail) {
		counts[t.fullName]++
	}
	return counts
}

func examineTests(ctx context.Context, r *review) error {
	head, err := r.test(ctx, r.Head)
	if err != nil {
		return err
	}
	r.Ran("Ran %s.", r.command)
	isGreen := len(head.failures()) == 0
	if isGreen && !r.mayHaveLostTests(head) {
		r.vouchForAll()
		return nil
	}
	second := head
	if !isGreen {
		if second, err = r.test(ctx, r.Head); err != nil {
			return err
		}
	}
	base, err := r.test(ctx, r.Base)
	// The change may bring the first tests, or their first report.
	hadNone := errors.Is(err, errNoStart) || errors.Is(err, errNoTest) || errors.Is(err, testreport.ErrNoReport)
	if err != nil && !hadNone {
		return fmt.Errorf("on the base: %w", err)
	}
	r.judgeTests(base, head, second)
	return nil
}

// judgeTests holds two runs of the head against one of the base.
func (r *review) judgeTests(base, first, second testRun) {
	var broken, flaky, old []test
	before, once, again := base.failures(), first.failures(), second.failures()
	for _, t := range first.causes() {
		switch twice := min(once[t.fullName], again[t.fullName]); {
		case twice > before[t.fullName]:
			broken = append(broken, t)
		case twice == 0:
			flaky = append(flaky, t)
		default:
			old = append(old, t)
		}
	}
	r.reportTests(old, "failed, as before the change", panel.Finding{
		Rule: RuleAlreadyFailing, Severity: panel.Low, Suspected: true,
	})
	r.reportTests(flaky, "failed in one run of two", panel.Finding{
		Rule: RuleTestFlaky, Severity: panel.Low, Suspected: true,
	})
	for _, group := range byMessage(broken) {
		r.reportTests(group, "fails", panel.Finding{
			Rule: RuleTestFails, Severity: panel.High,
			Reasoning: "It failed in two runs, and is not seen to fail on the base.",
		})
	}
	best := first
	if len(second.with(testreport.Pass)) > len(first.with(testreport.Pass)) {
		best = second
	}
	if len(broken) == 0 { // a new failure may stop the runner, and explains what is missing
		r.accountForMissing(base, best)
	}
	saysNothing := len(best.with(testreport.Pass)) == 0 || again[wholeCommand] > 0 || once[wholeCommand] > 0
	if len(broken) > 0 || len(again) == 0 || !saysNothing {
		r.vouchForAll()
	}
	for _, f := range r.Files {
		r.Gap(f.Path, "the test command fails whatever the change, which could hide a new failure")
	}
}

// causes returns the failed tests, but for groups that fail because a test in them does.
func (r testRun) causes() []test {
	failed := r.with(testreport.Fail)
	groups := map[string]bool{}
	for _, t := range failed {
		if len(t.Suite) > 0 {
			groups[strings.TrimSuffix(t.fullName, " > "+t.Name)] = true
		}
	}
	return slices.DeleteFunc(failed, func(t test) bool { return groups[t.fullName] })
}

// byMessage groups the tests that failed with the same words.
func byMessage(tests []test) (groups [][]test) {
	index := map[string]int{}
	for _, t := range tests {
		key := cmp.Or(t.Message, t.fullName)
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], t)
	}
	return groups
}

// reportTests makes one finding for tests that have the same story, and places it at the first.
func (r *review) reportTests(tests []test, story string, f panel.Finding) {
	if len(tests) == 0 {
		return
	}
	first := tests[0]
	f.ID = first.fullName
	f.Title = cmp.Or(first.fullName, "A test with no name") + " " + story
	f.File, f.Line = first.File, max(first.Line, 1)
	f.Attack = r.command
	f.Evidence = cmp.Or(f.Evidence, first.Message, "It failed, and gave no reason.")
	if len(tests) > 1 {
		f.Title += fmt.Sprintf(" (and %d more)", len(tests)-1)
		f.Evidence = textenc.Clip(f.Evidence, 2000) + "\n\nLikewise:"
	}
	for _, t := range tests[1:min(len(tests), 100)] {
		f.Evidence += "\n" + t.fullName
	}
	r.Report(f)
}

var errNoTest = errors.New("the test command succeeded, but its report has no test that ran")

func (r *review) test(ctx context.Context, side *witness.Side) (run testRun, err error) {
	out, err := r.run(ctx, side)
	if err != nil {
		return run, err
	}
	cases, err := testreport.Read(bytes.Join(out.reports, []byte("\n")))
	run.tests = slice.Map(cases, func(c testreport.Case) test { return r.place(side, out, c) })
	switch {
	case len(run.failures()) > 0:
	case out.ExitCode != 0:
		message := fmt.Sprintf("It exited with status %d.\n%s", out.ExitCode, out.Tail())
		whole := testreport.Case{Name: wholeCommand, Status: testreport.Fail, Message: message}
		run.tests = append(run.tests, r.place(side, out, whole))
	case errors.Is(err, testreport.ErrNoReport) && r.report == "":
	case err != nil:
		return run, fmt.Errorf("reading the test command's report: %w", err)
	case len(run.with(testreport.Pass)) == 0:
		return run, errNoTest
	}
	return run, nil
}

var fileAndLine = regexp.MustCompile(`([\w./@-]+\.\w+)(?::|", line )(\d+)`)

// place gives a test its full name, and a file: its own, or else the
// first of the tree's in its message.
func (r *review) place(side *witness.Side, out output, c testreport.Case) test {
	fullName := strings.Join(append(slices.Clone(c.Suite), c.Name), " > ")
	fullName = strings.ReplaceAll(fullName, out.dir+string(filepath.Separator), "")
	if c.Message != "" {
		c.Message = r.Plain(strings.ReplaceAll(c.Message, "file://", ""))
	}
	if c.File != "" {
		c.File = r.locate(side, out, c.File)
		return test{c, fullName}
	}
	for _, m := range fileAndLine.FindAllStringSubmatch(c.Message, 50) {
		name := r.locate(side, out, m[1])
		if scope.Exists(side.FS, name) && !strings.Contains(name, "node_modules/") {
			c.File = name
			c.Line, _ = strconv.Atoi(m[2])
			break
		}
	}
	return test{c, fullName}
}
