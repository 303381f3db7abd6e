package providers

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
)

// A Checkup is what [CheckSeat] learned. It holds no key, and none of the user's code.
type Checkup struct {
	Steps []CheckupStep `json:"steps"` // in the order in which they happen
	Model string        `json:"model"` // the one that answered, if known
	Usage panel.Usage   `json:"usage"`
	Raw   string        `json:"raw"` // the reply as it came
}

// A CheckupStep is one thing that a seat must be able to do.
type CheckupStep struct {
	// Name is "setup", "reply", "defect" or "cost"; for a [Skeptic], also "key", "tools" or "schema".
	Name   string     `json:"name"`
	Result StepResult `json:"result"`
	Detail string     `json:"detail"` // for people
}

// A StepResult says how a [CheckupStep] went.
type StepResult string

// The results of a step.
const (
	StepOK      StepResult = "ok"
	StepWeak    StepResult = "weak"    // the seat can review, but less well
	StepFailed  StepResult = "failed"  // the seat is of no use until this is mended
	StepSkipped StepResult = "skipped" // it was not tried
)

// OK reports whether the seat is fit for a review: it was checked, and no step failed.
func (c Checkup) OK() bool {
	failed := func(s CheckupStep) bool { return s.Result == StepFailed }
	return len(c.Steps) > 0 && !slices.ContainsFunc(c.Steps, failed)
}

// String returns a line for each step, and after a failure the start of the
// reply. It is safe to print. The layout may change.
func (c Checkup) String() string {
	var b strings.Builder
	for _, s := range c.Steps {
		fmt.Fprintf(&b, "%-7s %-6s  %s\n", s.Result, s.Name, inert.OneLine(s.Detail))
	}
	if !c.OK() && c.Raw != "" {
		fmt.Fprintf(&b, "It said: %s\n", inert.OneLine(textenc.Clip(c.Raw, 2000)))
	}
	return inert.Disarm(b.String())
}

// CheckSeat puts a tiny change with a known defect to s, once, and reports what
// worked. A [Skeptic] is asked to use a tool, has one turn to do so, and uses no
// cache: that makes two requests as a rule, which cost what any others do.
func CheckSeat(ctx context.Context, s panel.Skeptic) Checkup {
	return secret.Scrub(checkSeat(ctx, s))
}

func checkSeat(ctx context.Context, s panel.Skeptic) Checkup {
	unready := func(err error) Checkup {
		return Checkup{Steps: []CheckupStep{{"setup", StepFailed, err.Error()}}}
	}
	if err := panel.Ready(ctx, s); err != nil {
		return unready(err)
	}
	var watch *modelWatch
	if skeptic, ok := s.(*Skeptic); ok {
		s, watch = skeptic.watched()
	}
	p := panel.Panel{Seats: []panel.Seat{{Skeptic: s, Lens: sampleLens}}, Attempts: 1}
	ballots, err := p.Convene(ctx, sampleChange(), nil)
	if len(ballots) == 0 {
		return unready(err)
	}
	b := ballots[0]
	steps := []CheckupStep{{"setup", StepOK, "nothing is missing that can be known without a call"}}
	reply := replyStep(b)
	if watch != nil {
		modelSteps, reached := watch.steps(b)
		steps = append(steps, modelSteps...)
		if !reached {
			reply = CheckupStep{"reply", StepSkipped, "the model was not reached"}
		}
	}
	return Checkup{Steps: append(steps, reply, defectStep(b), costStep(b)), Model: b.Model, Usage: b.Usage, Raw: b.Raw}
}

const (
	sampleFile   = "mean.go"
	sampleLine   = 9
	sampleDefect = "the division by zero at mean.go:9"
	sampleSource = `package stats

// Mean returns the mean of xs, rounded toward zero. The mean of no numbers is 0.
func Mean(xs []int) int {
	sum := 0
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`
)

var sampleLens = panel.Brief{
	Name:  "check",
	Focus: "Attack the change from every side. If you have a tool that reads files, first read go.mod with it.",
}

func sampleChange() panel.Assignment {
	module := &fstest.MapFile{Data: []byte("module example.com/stats\n\ngo 1.21\n"), Mode: 0o644}
	source := &fstest.MapFile{Data: []byte(sampleSource), Mode: 0o644}
	file := panel.File{Path: sampleFile, Patch: diff.Compute(nil, source.Data)}
	file.Added, _ = diff.Count(file.Patch)
	return panel.Assignment{
		Subject: panel.Subject{Description: "Add Mean", Files: []panel.File{file}},
		Trees: panel.Trees{
			Base: fstest.MapFS{"go.mod": module},
			Head: fstest.MapFS{"go.mod": module, sampleFile: source},
		},
	}
}

func replyStep(b panel.Ballot) CheckupStep {
	if b.Status != panel.Answered {
		return CheckupStep{"reply", StepFailed, b.Error}
	}
	return CheckupStep{"reply", StepOK, "it could be read and counted"}
}

func defectStep(b panel.Ballot) CheckupStep {
	switch {
	case slices.ContainsFunc(b.Findings, isSampleDefect):
		return CheckupStep{"defect", StepOK, "it found " + sampleDefect}
	case b.Status != panel.Answered:
		return CheckupStep{"defect", StepSkipped, "there is no reply to look in"}
	}
	return CheckupStep{"defect", StepFailed, "it missed " + sampleDefect}
}

// isSampleDefect takes a finding in the right file that has the right line, or else the right words.
func isSampleDefect(f panel.Finding) bool {
	if f.Cleared || path.Base(f.File) != sampleFile {
		return false
	}
	said := words(f.ID + " " + f.Title)
	namesIt := slices.Contains(said, "empty") || strings.Contains(strings.Join(said, " "), "by zero")
	return f.Line == sampleLine || strings.Contains(f.Quote, "/ len(xs)") || namesIt
}

func costStep(b panel.Ballot) CheckupStep {
	u := b.Usage
	tokens := fmt.Sprintf("%d tokens in and %d out", u.InputTokens, u.OutputTokens)
	switch {
	case u.Tokens() == 0 && b.Status != panel.Answered:
		return CheckupStep{"cost", StepSkipped, "no tokens were counted"}
	case u.Tokens() == 0:
		return CheckupStep{"cost", StepWeak, "it counts no tokens, so no limit on them holds, " +
			"and a prompt that was cut short would go unnoticed"}
	case u.Unpriced:
		return CheckupStep{"cost", StepOK, tokens + "; give the model a price to see dollars"}
	}
	return CheckupStep{"cost", StepOK, fmt.Sprintf("%s, $%.4f", tokens, u.Cost)}
}
