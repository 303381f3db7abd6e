package lint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/testreport"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// wholeCommand stands for a test's name where the command fails and names none.
const wholeCommand = "The test command"

// A testRun is one run of the test command.
type testRun struct {
	failed []testreport.Case // with Name in full, and File from the tree's root
	ran    int               // tests in the report that were not skipped
}

// count returns how many tests of that name failed. Names need not be unique.
func (r testRun) count(name string) (n int) {
	for _, c := range r.failed {
		if c.Name == name {
			n++
		}
	}
	return n
}

func examineTests(ctx context.Context, r *review) error {
	first, err := r.test(ctx, r.Head)
	if err != nil {
		return err
	}
	r.Ran("Ran %s.", r.command)
	if len(first.failed) == 0 {
		r.vouchForAll()
		return nil
	}
	second, err := r.test(ctx, r.Head)
	if err != nil {
		return err
	}
	base, err := r.test(ctx, r.Base)
	if err != nil && !errors.Is(err, errNoStart) && !errors.Is(err, errNoTest) { // the change may bring the first tests
		return fmt.Errorf("on the base: %w", err)
	}

	blind := false
	for _, c := range first.failed {
		f := panel.Finding{
			ID: c.Name, Severity: panel.Low, Suspected: true, File: c.File, Line: max(c.Line, 1),
			Attack: r.Plain(r.command), Evidence: cmp.Or(c.Message, "It failed, and gave no reason."),
		}
		switch twice := min(first.count(c.Name), second.count(c.Name)); {
		case twice > base.count(c.Name):
			f.Rule, f.Severity, f.Suspected, f.Title = RuleTestFails, panel.High, false, c.Name+" fails"
			f.Reasoning = "It failed in two runs, and is not seen to fail on the base."
		case twice == 0:
			f.Rule, f.Title = RuleTestFlaky, c.Name+" is flaky: it failed in one run of two"
			blind = blind || c.Name == wholeCommand && len(second.failed) > 0 || second.count(wholeCommand) > 0
		default:
			f.Rule, f.Title = RuleAlreadyFailing, c.Name+" fails, as it did before the change"
			blind = blind || c.Name == wholeCommand || len(first.failed) == first.ran
		}
		r.Report(f)
	}
	if !blind {
		r.vouchForAll()
	}
	for _, f := range r.Files {
		r.Gap(f.Path, "the test command fails whatever the change, which could hide a new failure")
	}
	return nil
}

var errNoTest = errors.New("the test command succeeded, but its report has no test that ran")

func (r *review) test(ctx context.Context, side *witness.Side) (testRun, error) {
	out, err := r.run(ctx, side)
	if err != nil {
		return testRun{}, err
	}
	cases, err := readReport(bytes.Join(out.reports, []byte("\n")))
	var run testRun
	for _, c := range cases {
		if c.Status != testreport.Skip {
			run.ran++
		}
		if c.Status == testreport.Fail {
			run.failed = append(run.failed, r.place(side, out, c))
		}
	}
	switch {
	case len(run.failed) > 0:
	case out.ExitCode != 0:
		message := fmt.Sprintf("It exited with status %d.\n%s", out.ExitCode, out.Tail())
		run.failed = []testreport.Case{r.place(side, out, testreport.Case{Name: wholeCommand, Message: message})}
	case errors.Is(err, testreport.ErrNoReport) && r.report == "":
	case err != nil:
		return run, fmt.Errorf("reading the test command's report: %w", err)
	case run.ran == 0:
		return run, errNoTest
	}
	return run, nil
}

var tapSign = regexp.MustCompile(`(?m)^(TAP version \d+|1\.\.\d+)\s*$`)

func readReport(data []byte) ([]testreport.Case, error) {
	cases, err := testreport.JUnit(data)
	if errors.Is(err, testreport.ErrNoReport) && tapSign.Match(data) { // other runners also print lines that begin with "ok"
		return testreport.TAP(data)
	}
	return cases, err
}

var fileAndLine = regexp.MustCompile(`([\w./@-]+\.\w+)(?::|", line )(\d+)`)

// place gives a failed test its full name, and a file: its own, or else the
// first of the tree's in its message.
func (r *review) place(side *witness.Side, out output, c testreport.Case) testreport.Case {
	c.Name = r.Plain(strings.Join(append(slices.Clone(c.Suite), c.Name), " > "))
	c.Message = r.Plain(strings.ReplaceAll(c.Message, "file://", ""))
	if c.File != "" {
		c.File = r.locate(side, out, c.File)
		return c
	}
	for _, m := range fileAndLine.FindAllStringSubmatch(c.Message, 50) {
		name := r.locate(side, out, m[1])
		if _, err := fs.Stat(side.FS, name); err == nil && !strings.Contains(name, "node_modules/") {
			c.File = name
			c.Line, _ = strconv.Atoi(m[2])
			break
		}
	}
	return c
}
