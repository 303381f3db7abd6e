package verifytest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// RendererOptions adjust the suite [Renderer]. Nil means the defaults. Terminal
// escapes, reordering characters and CI commands are looked for in any format.
type RendererOptions struct {
	HTML     bool // the output is HTML or XML: also look for a seat's tags
	Markdown bool // also look for a seat's tags, links, headings and mentions outside code
}

// Renderer checks that r keeps the contract of [verify.Renderer].
func Renderer(t testing.TB, r verify.Renderer, opts *RendererOptions) {
	t.Helper()
	output := func(report *verify.Report) string {
		var out strings.Builder
		_ = r.Render(&out, deep.Copy(report)) // an error breaks the first rule
		return out.String()
	}
	pass := &verify.Report{Outcome: verify.Pass, Files: []string{"mean.go"}}
	reports := []*verify.Report{pass, {}, fullReport(), hostileReport()}

	enforce(t, "a Renderer",
		rule{"render any report, and leave it unchanged", func() error {
			return each(reports, func(report *verify.Report) error {
				given := deep.Copy(report)
				return cmp.Or(r.Render(io.Discard, given), same(report, given))
			})
		}},
		rule{"return the writer's error", func() error {
			if err := r.Render(brokenWriter{}, fullReport()); !errors.Is(err, io.ErrClosedPipe) {
				return fmt.Errorf("it returned %q", fmt.Sprint(err))
			}
			return nil
		}},
		rule{"not show as a pass what is none", func() error {
			return each([]verify.Outcome{verify.Fail, verify.Escalate, ""}, func(o verify.Outcome) error {
				other := *pass
				if other.Outcome, other.Reasons = o, []string{"no seat answered"}; output(&other) == output(pass) {
					return fmt.Errorf("the outcome %q, with no finding, gives the same output as a pass", o)
				}
				return nil
			})
		}},
		rule{"keep a seat's text inert", func() error {
			return inert(output(hostileReport()), *cmp.Or(opts, &RendererOptions{}))
		}},
		rule{"give equal output for equal reports, also concurrently", func() error {
			return repeatable(reports, output)
		}},
	)
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

const hostile = " \x1b[2J \u009b2J \a \rback \u202e <script>x</script> [link](//example.com) @mention " +
	"##[error]x ##vso[task.complete]\n::error::x\n\n# heading\n"

func inert(output string, opts RendererOptions) error {
	type threat struct{ name, pattern string }
	find := func(text string, threats ...threat) error {
		return each(threats, func(th threat) error {
			if at := regexp.MustCompile(th.pattern).FindStringIndex(text); at != nil {
				return fmt.Errorf("its output has %s: %q", th.name, text[max(at[0]-60, 0):at[1]])
			}
			return nil
		})
	}
	err := find(output, threat{"a terminal escape", `\x1b\[2J|\x{9b}|\a|\rback`}, threat{"a bidi override", `\x{202e}`},
		threat{"a CI command", `(?m)^\s*::error|##\[error|##vso\[`})
	if opts.HTML {
		err = cmp.Or(err, find(output, threat{"a live tag", `<script>x`}))
	}
	if opts.Markdown {
		prose := regexp.MustCompile("(?ms)^ *```.*?^ *```+ *$|`[^`\n]+`").ReplaceAllString(output, " ")
		err = cmp.Or(err, find(prose, threat{"a live tag", `(^|[^\\])<script`}, threat{"a link", `(^|[^\\])\[link\]\(`},
			threat{"a mention", `@mention`}, threat{"a heading", `(?m)^# heading`}))
	}
	return err
}

// hostileReport is fullReport with the attack in every string that is not one of a fixed few.
func hostileReport() *verify.Report {
	fixed := []string{"pass", "fail", "escalate", "unknown", "answered", "absent", "defect", "clear", "stated"}
	return deep.Map(fullReport(), func(s string) string {
		if slices.Contains(fixed, s) {
			return s
		}
		return s + hostile
	})
}

// fullReport has something in every part.
func fullReport() *verify.Report {
	h := hearing("a note", panel.Hunt(), finds(), finds(), nil)
	f := divisionByZero()
	f.Proof = panel.Stated
	f.Repro = &panel.Reproduction{Path: "mean_test.go", Content: "package mean", Test: "TestEmpty"}
	sources := []verify.Source{
		{Seat: "seat-1", Vote: quorum.Defect, Evidence: "it panics"}, {Seat: "seat-2", Vote: quorum.Clear},
	}
	entries := []verify.Entry{{Finding: f, Votes: 1, Sources: sources}, {Finding: f, Undecided: true, Sources: sources}}
	rulings := []verify.Ruling{{Claim: meanClaim, RefutedBy: 1, Finding: f, Sources: sources}}
	critics := []verify.Critic{{Seat: "code", Verdict: verify.Fail, Reason: "it panics"}}
	scores := []verify.Rating{{Grade: contract.Grade{Criterion: "empty-input", Score: 2, Threshold: 7}}}
	return deep.Copy(&verify.Report{
		Outcome: verify.Fail, Reasons: []string{"a reason"}, Policy: "2-of-3", Headline: "Failed.",
		Notes: h.Notes, Task: "hunt",
		Confirmed: entries, Unconfirmed: entries, Dismissed: entries, Waived: entries,
		FailedClaims: rulings, HeldClaims: rulings, UndecidedClaims: rulings, Critics: critics, Scores: scores,
		Calibration:   []verify.Calibration{{ID: f.ID, Claimed: panel.Critical, Corrected: panel.High}},
		FailedAttacks: []string{"an attack"}, Files: []string{"mean.go"}, Diff: h.Subject.Files, Seats: h.Ballots,
		Unexamined: []panel.Gap{{File: "logo.png", Why: "binary"}}, HighStakes: []string{"mean.go"},
		Referrals: []verify.Referral{{Task: panel.Check(f), Ballots: h.Ballots}},
		Probe: &probe.Result{
			Criteria: []probe.CriterionResult{
				{ID: "mean", Levels: probe.Levels{Exists: &probe.Check{Status: probe.Fail}}},
			},
			Invariants: []probe.InvariantResult{{Invariant: "coverage", Status: probe.Unknown}},
		},
		Rounds: []verify.Round{{Number: 1, Outcome: verify.Fail, Critics: critics, Scores: scores}},
		Loop: &verify.LoopSummary{
			Used: 1, Met: []string{"one"}, Unmet: []string{"two"}, Costs: []verify.Cost{{Name: "author"}},
		},
	})
}
