package render_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

const meanSource = `package mean

// Mean returns the average of xs.
func Mean(xs []int) int {
	sum := 0
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`

var (
	zero = panel.Finding{
		ID: "divide-by-zero", Title: "Mean divides by zero on an empty slice", File: "mean.go", Line: 9, Severity: panel.High,
		Attack: "Call `Mean(nil)`.", Evidence: "panic: runtime error: integer divide by zero\n\tmean.go:9",
		Reasoning: "Nothing checks the length before the division.", Fix: "Return 0 where len(xs) == 0.",
	}
	overflow    = panel.Finding{ID: "overflow", Title: "The sum can wrap around", File: "mean.go", Line: 7, Severity: panel.Low, Attack: "Add two huge numbers."}
	errTimedOut = errors.New("timed out")
)

func seats(skeptics ...panel.Skeptic) verify.Verifier {
	var v verify.Verifier
	for i, s := range skeptics {
		v.Panel.Seats = append(v.Panel.Seats, panel.Seat{Skeptic: s, Lens: []panel.Angle{panel.Correctness, panel.Security, panel.Regression}[i]})
	}
	return v
}

func all(s panel.Skeptic) verify.Verifier { return seats(s, s, s) }

// reviewOf runs a real review of files that are all new, and fixes its date and times.
func reviewOf(t testing.TB, v verify.Verifier, task panel.Task, files testrepo.Files) *verify.Report {
	r, err := v.Review(t.Context(), verify.SnapshotOf(nil, testrepo.FS(files)), task)
	require.NoError(t, err)
	r.Description, r.Date = "Add Mean", time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC)
	for i := range r.Seats {
		r.Seats[i].Elapsed = 0
	}
	return r
}

func hunt(t testing.TB, v verify.Verifier) *verify.Report {
	return reviewOf(t, v, panel.Hunt(), testrepo.Files{"mean.go": meanSource})
}

func refute(t testing.TB, v verify.Verifier, claims ...string) *verify.Report {
	return reviewOf(t, v, panel.Refute(claims...), testrepo.Files{"mean.go": meanSource})
}

func passed(t testing.TB) *verify.Report { return hunt(t, all(fake.Clean())) }

func failed(t testing.TB) *verify.Report {
	worse := zero
	worse.Severity = panel.Critical
	return hunt(t, seats(fake.Finds(zero, overflow), fake.Finds(zero), fake.Finds(worse)))
}

func escalated(t testing.TB) *verify.Report {
	return hunt(t, seats(fake.Finds(zero), fake.Clean(), fake.Fails(errTimedOut)))
}

func probed() *probe.Result {
	ok := &probe.Check{Status: probe.Pass, Evidence: "fine"}
	return &probe.Result{
		Criteria: []probe.CriterionResult{
			{ID: "mean", AllGreen: true, Levels: probe.Levels{Exists: ok, Substantive: ok, Wired: ok, Functional: ok}},
			{ID: "median", Levels: probe.Levels{Exists: ok, Substantive: ok, Wired: &probe.Check{Status: probe.Fail, Evidence: "no path of calls leads to Median"}}},
		},
		Invariants: []probe.InvariantResult{{Invariant: "no_new_dependencies", Status: probe.Unknown, Warning: "give a base"}},
	}
}

func looped(t testing.TB) *verify.Report {
	r, usage := passed(t), panel.Usage{InputTokens: 12_300, OutputTokens: 800, Cost: 0.25}
	r.Seats[0].Usage, r.Seats[0].Elapsed, r.Seats[0].Model = usage, 4200*time.Millisecond, "some-model"
	r.Critics = []verify.Critic{{Seat: "security", Verdict: verify.Pass, Reason: "no finding"}}
	r.Scores = []verify.Rating{{Grade: contract.Grade{Criterion: "empty-input", Score: 8, Threshold: 7}, Details: "It returns 0."}}
	r.HighStakes = []string{"mean.go"}
	r.Rounds = []verify.Round{
		{
			Number: 1, Outcome: verify.Fail, Headline: "Failed with 1 veto.", Usage: usage, Elapsed: 95 * time.Second,
			Critics: []verify.Critic{{Seat: "security", Verdict: verify.Fail, Reason: zero.Title}},
			Scores:  []verify.Rating{{Grade: contract.Grade{Criterion: "empty-input", Score: 2, Threshold: 7}, Details: "It panics."}},
		},
		{Number: 2, Outcome: verify.Pass, Headline: "Passed.", Critics: r.Critics, Usage: usage, Elapsed: 40 * time.Second},
	}
	r.Loop = &verify.LoopSummary{Preset: "critics", Status: "complete", Used: 2, Left: 4, Met: []string{"empty-input"}, Costs: []verify.Cost{
		{Name: "author", Usage: usage, Elapsed: time.Minute}, {Name: "security", Verifies: true, Usage: usage.Add(usage), Elapsed: 75 * time.Second},
	}}
	return r
}

// crowded is a failure with n confirmed defects.
func crowded(t testing.TB, n int) *verify.Report {
	r := failed(t)
	for i := 1; i < n; i++ {
		e := r.Confirmed[0]
		e.ID, e.Fingerprint = fmt.Sprint("defect-", i), fmt.Sprint(i)
		r.Confirmed = append(r.Confirmed, e)
	}
	return r
}

func rendered(t testing.TB, renderer verify.Renderer, r *verify.Report) string {
	var out strings.Builder
	require.NoError(t, renderer.Render(&out, r))
	return out.String()
}
