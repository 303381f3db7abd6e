package verifytest_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/command"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/lint"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

func TestOurPolicies(t *testing.T) {
	for _, name := range []string{"majority", "weighted", "any-one", "unanimous", "refutation-outranks", "2-of-3", "5-of-7"} {
		p, err := quorum.Parse(name)
		require.NoError(t, err)
		t.Run(name, func(t *testing.T) { verifytest.Policy(t, p) })
	}
}

func TestOurLenses(t *testing.T) {
	for _, angle := range []panel.Angle{
		panel.General, panel.Correctness, panel.Concurrency, panel.FailurePaths, panel.Repro, panel.Regression, panel.Security,
		panel.DoesItReproduce, panel.ClaimAudit, panel.Plan, panel.Code, panel.Domain, panel.Financial, panel.Healthcare, panel.Legal,
	} {
		t.Run(string(angle), func(t *testing.T) { verifytest.Lens(t, angle) })
	}
}

func TestOurAdjudicator(t *testing.T) {
	verifytest.Adjudicator(t, verify.AdjudicatorFunc(verify.Adjudicate))
}

func TestOurRenderers(t *testing.T) {
	markdown, html := &verifytest.RendererOptions{Markdown: true}, &verifytest.RendererOptions{HTML: true}
	for name, opts := range map[string]*verifytest.RendererOptions{
		"text": nil, "json": html, "sarif": html, "rdjson": html, "junit": html, "html": html, "markdown": markdown, "comment": markdown,
		"brief": nil, "gitlab": html,
	} {
		r, err := render.Named(name, nil)
		require.NoError(t, err)
		t.Run(name, func(t *testing.T) { verifytest.Renderer(t, r, opts) })
	}
	verifytest.Renderer(t, render.Text{Color: true, Detailed: true}, nil)
	verifytest.Renderer(t, render.Text{Width: 40, Detailed: true}, nil)
}

// anyTask is a reply that answers each of the suite's tasks.
const anyTask = `{"findings": [], "attacks_that_failed": ["one number"], "claim": "it", "refuted": false, "attack": "nil", "scores": {"empty-input": 8}}`

func TestOurSkeptics(t *testing.T) {
	for name, s := range map[string]panel.Skeptic{
		"clean":   fake.Clean(),
		"finds":   fake.Finds(defect),
		"says":    fake.Says(anyTask),
		"slow":    &fake.Skeptic{Script: []fake.Step{{Delay: 40 * time.Millisecond}}},
		"model":   providers.NewSkeptic(fake.NewModel(anyTask), nil),
		"command": command.Shell("echo '"+anyTask+"'", nil),
	} {
		t.Run(name, func(t *testing.T) {
			if name == "command" && runtime.GOOS == "windows" {
				t.Skip("the command is for sh")
			}
			verifytest.Skeptic(t, s, nil)
		})
	}
}

func TestOurWitnesses(t *testing.T) {
	seats := gotool.Panel(nil).Seats
	if runtime.GOOS != "windows" {
		seats = append(seats, lint.Test("true", nil), lint.SARIF(`echo '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"x"}},"results":[]}]}'`, nil))
	}
	for _, seat := range seats {
		t.Run(seat.Name, func(t *testing.T) { verifytest.Skeptic(t, seat.Skeptic, &verifytest.SkepticOptions{Witness: true}) })
	}
}
