package loop_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/loop"
)

type files = testrepo.Files

const stateDir = ".crossexam/loops/work"

func fiveCriteria() *contract.Contract {
	c := &contract.Contract{Feature: "Work"}
	for _, name := range []string{"empty", "single", "negative", "large", "errors"} {
		c.Criteria = append(c.Criteria, contract.Criterion{Name: name, Description: "go test -run Test_" + name + " exits 0"})
	}
	return c
}

// evaluator gives the criterion "errors" its score for the round, the last for
// any later round, and the other criteria 8. Zero is no score.
func evaluator(scores ...int) panel.Skeptic {
	return panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
		reply := panel.Reply{FailedAttacks: []string{"read it"}, Usage: panel.Usage{InputTokens: 30}}
		for _, c := range a.Task.Criteria {
			s := panel.Score{Criterion: c.Name, Value: 8, Details: fmt.Sprintf("DETAIL-%s-%d", c.Name, a.Round)}
			if c.Name == "errors" {
				s.Value = scores[min(a.Round, len(scores))-1]
			}
			if s.Value != 0 {
				reply.Scores = append(reply.Scores, s)
			}
		}
		return reply, nil
	})
}

// A rig is a scored loop whose author writes the round's number to work.py.
type rig struct {
	loop.Loop
	t     *testing.T
	dir   string
	turns []loop.Turn
	also  func(loop.Turn) // what else the author does
}

func newRig(t *testing.T, scores ...int) *rig {
	t.Parallel()
	return rigIn(t, testrepo.New(t, files{"keep.py": "x = 1\n", ".claude/rules/money.md": "Count in cents."}), scores...)
}

func rigIn(t *testing.T, dir string, scores ...int) *rig {
	r := &rig{t: t, dir: dir, also: func(loop.Turn) {}}
	r.Loop = loop.Loop{
		Preset: loop.Scored(), Contract: fiveCriteria(), Request: verify.Request{Dir: dir},
		Verifier: verify.Verifier{Panel: panel.Of(evaluator(scores...))},
		Author: loop.AuthorFunc(func(_ context.Context, turn loop.Turn) (loop.Work, error) {
			r.turns = append(r.turns, turn)
			r.write(files{"work.py": fmt.Sprintln("round =", turn.Round)})
			r.also(turn)
			return loop.Work{Account: "TRUST ME", Usage: panel.Usage{InputTokens: 10}}, nil
		}),
	}
	return r
}

func (r *rig) write(f files) { testrepo.Write(r.t, r.dir, f) }

func (r *rig) read(name string) string {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return string(data)
}

func (r *rig) run() *verify.Report {
	r.t.Helper()
	report, err := r.Run(r.t.Context())
	require.NoError(r.t, err)
	return report
}

func (r *rig) refused(message string) {
	r.t.Helper()
	report, err := r.Run(r.t.Context())
	require.ErrorContains(r.t, err, message)
	assert.Nil(r.t, report)
}

func outcomes(r *verify.Report) string {
	var list []string
	for _, round := range r.Rounds {
		list = append(list, string(round.Outcome))
	}
	return fmt.Sprint(list, " ", r.Loop.Status, " ", r.Outcome)
}

func TestRetriesSeeOnlyFailuresWithGrowingHistory(t *testing.T) {
	r := newRig(t, 5, 6, 7)
	r.Trail = &audit.Trail{Root: r.dir}
	r.also = func(loop.Turn) { r.write(files{stateDir + "/notes.json": "{}"}) }
	report := r.run()
	require.Equal(t, "[fail fail pass] complete pass", outcomes(report))

	assert.NotContains(t, r.turns[0].Prompt(), "DETAIL")
	assert.Contains(t, r.turns[0].Prompt(), "Count in cents.")
	assert.Contains(t, r.turns[1].Prompt(), "DETAIL-errors-1")
	assert.NotContains(t, r.turns[1].Prompt(), "DETAIL-empty")
	assert.Contains(t, r.turns[2].Prompt(), "DETAIL-errors-2")
	assert.Contains(t, r.turns[2].Prompt(), "It scored 5")

	left, _ := fs.Glob(os.DirFS(filepath.Join(r.dir, stateDir)), "*")
	assert.Equal(t, []string{".gitignore", "contract.json", "feedback-round-3.json", "notes.json", "state.json"}, left)
	assert.Equal(t, []string{"work.py"}, report.Files)
	assert.Equal(t, [2]int{3, 1}, [2]int{report.Loop.Used, report.Loop.Left})
	assert.Len(t, report.Loop.Met, 5)
	share, of := report.Loop.VerificationShare()
	assert.Equal(t, "0.75 tokens", fmt.Sprint(share, " ", of))

	steps, err := r.Trail.Search(audit.Query{Text: "trust me", File: "work.py"})
	require.NoError(t, err)
	assert.Len(t, steps, 3)
	n, _, _ := r.Trail.Verify()
	assert.Equal(t, 6, n)
}

func TestNothingOfTheAuthorReachesASeat(t *testing.T) {
	for _, dir := range []string{"", "tmp/state"} {
		t.Run("state in "+dir, func(t *testing.T) {
			r := newRig(t, 6, 8)
			if dir != "" {
				r.StateDir = filepath.Join(r.dir, dir)
			}
			r.Trail = &audit.Trail{Root: r.dir}
			r.also = func(loop.Turn) { testrepo.Commit(t, r.dir, "TRUST ME", nil) }
			r.Verifier.Panel = panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
				text, _ := json.Marshal(a)
				assert.NotContains(t, string(text), "TRUST ME")
				assert.NotContains(t, string(text), "DETAIL")
				assert.NoError(t, fs.WalkDir(a.Trees.Head, ".", func(name string, _ fs.DirEntry, err error) error {
					assert.NotContains(t, name, ".json")
					return err
				}))
				return evaluator(6, 8).Attack(ctx, a)
			}))
			report := r.run()
			assert.Equal(t, "[fail pass] complete pass", outcomes(report))
			assert.Equal(t, []string{"work.py"}, report.Files)
		})
	}
}

func TestEndOfTheBudget(t *testing.T) {
	for ending, want := range map[loop.Ending]string{
		loop.FailWithReport: "[fail fail] failed fail",
		loop.AskPerson:      "[fail fail] escalated escalate",
		loop.Downgrade:      "[fail fail pass] complete pass",
	} {
		t.Run(string(ending), func(t *testing.T) {
			r := newRig(t, 8)
			r.Verifier.Panel = r.Verifier.Panel.With(panel.Seat{Skeptic: evaluator(6)})
			r.Preset.Tries = 2
			r.Choose = func(context.Context, *verify.Report) (loop.Ending, error) { return ending, nil }
			report := r.run()
			assert.Equal(t, want, outcomes(report))
			assert.Len(t, r.turns, 2)
			assert.Equal(t, ending == loop.Downgrade, report.Loop.Downgraded && strings.Contains(report.Headline, "downgraded"))
			assert.Equal(t, want, outcomes(r.run()), "a loop that has ended gives its report again")
			assert.Len(t, r.turns, 2)
		})
	}
}

func TestAScoreThatIsMissingOrOutOfRangeNeverPasses(t *testing.T) {
	for _, score := range []int{0, 11, -8} {
		t.Run(fmt.Sprint(score), func(t *testing.T) {
			report := newRig(t, score).run()
			assert.Equal(t, "[escalate] escalated escalate", outcomes(report))
			assert.Contains(t, report.Loop.Unmet, "errors")
		})
	}
}

func TestAnAuthorThatGetsNowhereEscalatesAtOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		works        []string
		want, reason string
	}{
		"no change at all": {[]string{testrepo.Gone, testrepo.Gone}, "[fail escalate]", "changed nothing"},
		"the same again":   {[]string{"a", "a"}, "[fail escalate]", "the retry changed nothing"},
		"there and back":   {[]string{"a", "b", "a"}, "[fail fail escalate]", "failed in round 1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 6)
			r.also = func(turn loop.Turn) { r.write(files{"work.py": tc.works[turn.Round-1]}) }
			report := r.run()
			assert.Equal(t, tc.want+" escalated escalate", outcomes(report))
			assert.Contains(t, report.Reasons[0], tc.reason)
		})
	}
}

// critic has a finding of the given severity in each round that it names.
func critic(lens panel.Angle, severity panel.Level, rounds string) panel.Seat {
	return panel.Seat{Lens: lens, Skeptic: panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
		if !strings.Contains(rounds, fmt.Sprint(a.Round)) {
			return panel.Reply{FailedAttacks: []string{a.Brief.Focus}}, nil
		}
		return panel.Reply{Findings: []panel.Finding{{ID: a.Seat, Title: a.Seat + " objects", File: "work.py", Line: 1, Severity: severity}}}, nil
	})}
}

func TestCritics(t *testing.T) {
	lenient := critic(panel.Security, panel.High, "1")
	lenient.Veto = panel.Critical
	absent := panel.Seat{Lens: panel.Security, Skeptic: fake.Fails(errors.New("down"))}
	code, domain := critic(panel.Code, 0, ""), critic(panel.Domain, 0, "")
	for name, tc := range map[string]struct {
		seats        []panel.Seat
		consensus    quorum.Policy
		want, reason string
	}{
		"strict":        {seats: []panel.Seat{code, critic(panel.Security, panel.Low, "1")}, want: "[fail pass] complete pass"},
		"critical only": {seats: []panel.Seat{code, lenient}, want: "[pass] complete pass"},
		"outvoted":      {[]panel.Seat{code, critic(panel.Security, panel.High, "1"), domain}, quorum.Majority(), "[pass] complete pass", ""},
		"six tries":     {seats: []panel.Seat{critic(panel.Code, panel.Low, "1234567")}, want: "[fail fail fail fail fail fail] escalated escalate", reason: "6 in all"},
		"a seesaw": {
			seats: []panel.Seat{critic(panel.Code, panel.High, "135"), critic(panel.Security, panel.High, "246")},
			want:  "[fail fail fail] escalated escalate", reason: "code and security undo each other",
		},
		"a criterion whose critic is absent": {[]panel.Seat{code, absent, domain}, quorum.Majority(), "[escalate] escalated escalate", `criteria ["errors"]`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Preset, r.Contract.Criteria[4].Critic = loop.Critics(), "security"
			r.Verifier = verify.Verifier{Panel: panel.Panel{Seats: tc.seats}, Terms: verify.Terms{Consensus: tc.consensus}}
			report := r.run()
			assert.Equal(t, tc.want, outcomes(report))
			assert.Contains(t, strings.Join(report.Reasons, "\n"), tc.reason)
			assert.Len(t, report.Rounds[0].Critics, len(tc.seats))
		})
	}
}

func TestEachCriterionGoesToOneCritic(t *testing.T) {
	r := newRig(t)
	r.Preset, r.Contract.Criteria[4].Critic, r.Contract.Criteria[3].Critic = loop.Critics(), "security", "nobody"
	r.Verifier.Panel.Seats = []panel.Seat{critic(panel.Code, 0, ""), critic(panel.Security, 0, "")}
	seats := r.run().Seats
	for _, c := range r.Contract.Criteria {
		assert.Equal(t, c.Name != "errors", strings.Contains(seats[0].FailedAttacks[0], c.Description), c.Name)
		assert.Equal(t, c.Name == "errors", strings.Contains(seats[1].FailedAttacks[0], c.Description), c.Name)
	}
}

func TestReverifyPutsClaimsAndCriteria(t *testing.T) {
	r := newRig(t)
	r.Preset, r.Request.Claims = loop.Reverify(), []string{"it is safe"}
	r.Verifier.Panel = panel.Of(&fake.Skeptic{Script: []fake.Step{{Refute: []int{1, 6}}, {}}})
	report := r.run()
	assert.Equal(t, "[fail pass] complete pass", outcomes(report))
	assert.Len(t, report.HeldClaims, 6)
	assert.Len(t, report.Loop.Met, 5)
	assert.Len(t, r.turns[1].Failures, 2)
}

func TestAnEditedTestEscalates(t *testing.T) {
	r := newRig(t)
	r.Preset, r.Contract = loop.Reverify(), nil
	r.Verifier.Panel.Seats = []panel.Seat{{Witness: true, Skeptic: fake.Finds(panel.Finding{ID: "t", File: "work.py", Line: 1, Rule: gotool.RuleTestEdited, Suspected: true})}}
	assert.Equal(t, "[escalate] escalated escalate", outcomes(r.run()))
}

func TestSlotsAndInvariantsMustBeGreenToo(t *testing.T) {
	r := newRig(t, 10)
	c := &r.Contract.Criteria[0]
	c.Exists, c.Substantive = &contract.Exists{Files: []string{"late.py"}}, &contract.Substantive{Command: "exit 0"}
	c.Wired, c.Functional = &contract.Wired{Command: "exit 0"}, &contract.Functional{Command: "exit 0"}
	r.Contract.Invariants.NoSecretPatterns = []string{"round = 2"}
	r.also = func(turn loop.Turn) {
		if turn.Round == 2 {
			r.write(files{"late.py": "y = 2\n"})
		}
	}
	report := r.run()
	require.Equal(t, "[fail fail pass] complete pass", outcomes(report))
	assert.Contains(t, r.turns[1].Prompt(), "The exists slot of empty fails")
	assert.Contains(t, r.turns[2].Failures[0].Title, "no_secret_patterns")
	assert.True(t, report.Probe.AllGreen)
}

func TestAnInvariantThatCannotBeCheckedIsNoPass(t *testing.T) {
	r := newRig(t, 10)
	r.Contract.Invariants.Custom = contract.Extra{"stays_fast": json.RawMessage("true")}
	assert.Equal(t, "[escalate] escalated escalate", outcomes(r.run()))
}

func TestALoopThatCouldNotBeJudgedNeverStarts(t *testing.T) {
	tools := panel.Panel{Seats: []panel.Seat{{Witness: true, Skeptic: fake.Clean()}}}
	for message, spoil := range map[string]func(*rig){
		"needs an evaluator":   func(r *rig) { r.Verifier.Panel = tools },
		"tools cannot judge":   func(r *rig) { r.Verifier.Panel, r.Preset = tools, loop.Reverify() },
		"needs a critic":       func(r *rig) { r.Verifier.Panel, r.Preset = tools, loop.Critics() },
		"needs criteria":       func(r *rig) { r.Contract = nil },
		"needs 3 voting seats": func(r *rig) { r.Verifier.Policy = quorum.KOfN(2, 3) },
		"takes claims":         func(r *rig) { r.Request.Claims = []string{"it works"} },
		"needs a preset":       func(r *rig) { r.Preset = loop.Preset{} },
		"unknown ending":       func(r *rig) { r.Preset.Ending = "shrug" },
		"cannot be used":       func(r *rig) { r.Name = "../up" },
		"unknown revision":     func(r *rig) { r.Request.Base = "nowhere" },
		"no valid glob":        func(r *rig) { r.Protected = []string{"[a"} },
		"directory of its own": func(r *rig) { r.StateDir = r.dir },
	} {
		t.Run(message, func(t *testing.T) {
			r := newRig(t, 8)
			spoil(r)
			r.refused(message)
			assert.Empty(t, r.turns)
		})
	}
}
