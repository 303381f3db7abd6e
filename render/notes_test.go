package render_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

var forPeople = []string{"text", "markdown", "comment", "html"}

// observed is the report of a witness that has two notes, a remark, and any further findings.
func observed(t testing.TB, more ...panel.Finding) *verify.Report {
	tool := panel.SkepticFunc(func(context.Context, panel.Assignment) (panel.Reply, error) {
		findings := []panel.Finding{{
			ID: "test-edited-TestMean", Rule: "test-edited", Title: "Behaviour changed, and TestMean pins it",
			File: "mean.go", Line: 9, Severity: panel.Medium, Suspected: true, Attack: "go test -run TestMean .",
			Evidence: strings.Repeat("a line of the log\n", 12) + "got 2, want 1",
		}, {
			ID: "untested-Mean", Rule: "untested", Title: "No test runs part of Mean", File: "mean.go", Line: 7,
			Severity: panel.Low, Suspected: true, Attack: "go test -cover .", Evidence: "lines 7 and 8 never ran",
		}}
		return panel.Reply{
			Findings: append(findings, more...), Examined: []string{"mean.go"}, Notes: []string{"a time cap was reached"},
		}, nil
	})
	return hunt(t, verify.Verifier{Panel: panel.Panel{}.With(panel.Seat{Name: "tests", Skeptic: tool, Witness: true})})
}

func TestNotesKeepTheirEvidence(t *testing.T) {
	r := observed(t)
	require.NoError(t, r.Err())
	for _, name := range forPeople {
		out := rendered(t, named(t, name), r)
		for _, want := range []string{"1 note to read", "got 2, want 1", "lines 7 and 8", "tests: a time cap was reached"} {
			assert.Contains(t, out, want, name)
		}
		assert.NotRegexp(t, "suspected|unconfirmed", out, name)
	}
	assert.Contains(t, rendered(t, render.HTML{}, r), `<details class="card caution" id="f1" open>`)
}

func TestAQuestionIsAskedOnce(t *testing.T) {
	r := observed(t,
		panel.Finding{ID: "silenced", Title: "TestOld was deleted", File: "mean.go", Escalates: true},
		panel.Finding{ID: "broken", Title: "TestNew fails", File: "mean.go"})
	for _, name := range []string{"text", "markdown", "comment"} {
		out := rendered(t, named(t, name), r)
		assert.Equal(t, 1, strings.Count(out, "TestOld was deleted"), name)
		assert.Contains(t, strings.ToLower(out), "needs a person", name)
	}
}

func TestAReasonThatACallerAddsIsShown(t *testing.T) {
	r := failed(t)
	r.Reasons = append(r.Reasons, "the release is frozen")
	for _, name := range formats {
		assert.Contains(t, rendered(t, named(t, name), r), "the release is frozen", name)
	}
}

func TestReportsOfTheFirstReleaseRenderWhole(t *testing.T) {
	for _, sample := range []string{"hunt.json", "claims.json", "loop.json"} {
		data, err := os.ReadFile("../internal/dev/project/testdata/v1/" + sample)
		require.NoError(t, err)
		r, err := verify.ReadReport(strings.NewReader(string(data)))
		require.NoError(t, err)
		require.Len(t, r.Causes, len(r.Reasons))
		out := strings.Join(strings.Fields(rendered(t, render.Text{Detailed: true}, r)), " ")
		for _, c := range r.Causes {
			assert.Contains(t, out, c.Detail, sample)
		}
		for _, e := range append(r.Confirmed, r.Unconfirmed...) {
			assert.NotEmpty(t, e.Voters, sample)
			assert.Contains(t, out, e.Note, sample)
		}
	}
}
