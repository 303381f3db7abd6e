package verify_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/command"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

func policies(n int) []quorum.Policy {
	return []quorum.Policy{quorum.Majority(), quorum.AnyOne(), quorum.Unanimous(), quorum.RefutationOutranks(), quorum.KOfN((n+1)/2, n)}
}

// drawHearing draws a hunt, a check or a refutation, with any mix of positions, weights and critics.
func drawHearing(t *rapid.T) verify.Hearing {
	level := rapid.Map(rapid.IntRange(1, 4), func(n int) panel.Level { return panel.Level(n) })
	h := verify.Hearing{
		Task:  rapid.SampledFrom([]panel.Task{panel.Hunt(), panel.Check(divides), panel.Refute("It works")}).Draw(t, "task"),
		Terms: verify.Terms{FailOn: level.Draw(t, "fail on")},
	}
	voters := rapid.IntRange(1, 5).Draw(t, "voters")
	h.Policy = rapid.SampledFrom(policies(voters)).Draw(t, "policy")
	for i := range voters + rapid.IntRange(0, 1).Draw(t, "critics") {
		b := panel.Ballot{Seat: panel.Seat{Name: fmt.Sprint("s", i), Weight: float64(rapid.IntRange(1, 2).Draw(t, "weight"))}, Status: panel.Answered}
		if i >= voters {
			b.Veto = level.Draw(t, "veto")
		}
		for _, f := range []panel.Finding{divides, truncates} {
			position := rapid.SampledFrom([]rune("DDPGCSS")).Draw(t, "position")
			f.Severity, f.Cleared, f.Guess = level.Draw(t, "severity"), position == 'C', position == 'G'
			if position == 'P' {
				f.Proof = panel.Stated
			}
			if len(h.Task.Claims) > 0 && b.Votes() {
				answer := map[bool]quorum.Answer{true: quorum.Defect, false: quorum.Clear}[position == 'D' || position == 'P']
				b.Verdicts = []panel.Verdict{{Claim: 1, Answer: answer, Case: panel.Finding{Proof: f.Proof}}}
			} else if position != 'S' {
				b.Findings = append(b.Findings, f)
			}
		}
		if rapid.IntRange(0, 5).Draw(t, "absent") == 0 {
			b.Status, b.Reply = panel.Absent, panel.Reply{}
		}
		h.Ballots = append(h.Ballots, b)
	}
	return h
}

func adjudicate(t *rapid.T, h verify.Hearing) *verify.Report {
	r, err := verify.Adjudicate(context.Background(), h)
	require.NoError(t, err)
	return r
}

func TestTheOrderOfSeatsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawHearing(t)
		want := adjudicate(t, h)
		h.Ballots = rapid.Permutation(h.Ballots).Draw(t, "order")
		got := adjudicate(t, h)
		got.Seats = want.Seats
		require.Equal(t, want, got)
	})
}

func TestAnAbsenceNeverMakesAPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawHearing(t)
		if adjudicate(t, h).Outcome == verify.Pass {
			return
		}
		for i, b := range h.Ballots {
			fewer := h
			fewer.Ballots = slices.Clone(h.Ballots)
			fewer.Ballots[i] = panel.Ballot{Seat: b.Seat, Status: panel.Absent}
			require.NotEqual(t, verify.Pass, adjudicate(t, fewer).Outcome, "without seat %d", i)
		}
	})
}

// TestTenThousandFaultyReviews compares each review with what its seats really did.
func TestTenThousandFaultyReviews(t *testing.T) {
	snap, outcomes := change(addMean), map[verify.Outcome]int{}
	faults := []fake.Step{{Err: errors.New("down")}, {Panic: "boom"}, {Text: "Looks fine."}, {Delay: time.Hour}, {Text: `{"findings":[{"id":"a","ti`}}
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(10_000) {
			rng := rand.New(rand.NewPCG(seed, 0))
			n := 1 + rng.IntN(5)
			v := verify.Verifier{Policy: policies(n)[rng.IntN(5)], Panel: panel.Panel{Parallel: 1 + rng.IntN(3)}}
			var finders, sound []int
			worst := make([]quorum.Vote, n) // as if each faulty seat would have found the defect
			for i := range n {
				step := fake.Step{Delay: time.Duration(rng.IntN(4)) * time.Second}
				worst[i].Answer = quorum.Defect
				switch rng.IntN(4) {
				case 0:
					step = faults[rng.IntN(len(faults))]
				case 1:
					step.Findings, finders, sound = []panel.Finding{divides}, append(finders, i), append(sound, i)
				default:
					worst[i].Answer, sound = quorum.Silent, append(sound, i)
				}
				v.Panel = v.Panel.With(panel.Seat{Skeptic: script(step)})
			}
			patience := 24 * time.Hour
			if rng.IntN(8) == 0 {
				patience = 1500 * time.Millisecond
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			r, err := v.Review(ctx, snap, panel.Hunt())
			cancel()

			outcomes[r.Outcome]++
			if r.Outcome == verify.Pass {
				require.NoError(t, err, "seed %d", seed)
				require.NotEqual(t, quorum.Sustained, v.Policy.Decide(worst).Result, "seed %d: a false pass", seed)
				require.Greater(t, 2*len(sound), n, "seed %d: a pass by a minority", seed)
			}
			listed := 0
			for _, e := range slices.Concat(r.Confirmed, r.Unconfirmed) {
				listed += len(e.Sources)
			}
			if err != nil {
				finders = slices.DeleteFunc(finders, func(i int) bool { return r.Seats[i].Status != panel.Answered })
			}
			require.Equal(t, len(finders), listed, "seed %d: a lost finding", seed)
		}
	})
	assert.Len(t, outcomes, 3, "the seeds should reach every outcome")
}

func TestAHundredReviewsAtOnceLeaveNothingBehind(t *testing.T) {
	dir, temp := testrepo.New(t, module, addMean), t.TempDir()
	t.Setenv("TMPDIR", temp)
	lingers := command.Shell(`sleep 3600 & test -f mean.go && echo '{"findings": [], "attacks_that_failed": ["nil"]}'`, nil)
	v := verify.Verifier{Panel: seated(fake.Finds(divides), fake.Finds(divides), lingers, script(fake.Step{Panic: "boom"})), Policy: quorum.KOfN(2, 4)}
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			r, err := v.Run(t.Context(), verify.Request{Dir: dir})
			if assert.NoError(t, err) {
				assert.Equal(t, []string{divides.ID}, ids(r.Confirmed))
				assert.Equal(t, panel.Answered, r.Seats[2].Status, r.Seats[2].Error)
			}
		})
	}
	wg.Wait()

	left, err := filepath.Glob(filepath.Join(temp, "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Eventually(t, func() bool {
		dirs, _ := filepath.Glob("/proc/[0-9]*/cwd")
		return !slices.ContainsFunc(dirs, func(link string) bool {
			cwd, _ := os.Readlink(link)
			return strings.HasPrefix(cwd, temp) || strings.HasPrefix(cwd, dir)
		})
	}, 10*time.Second, 10*time.Millisecond, "a child is still running")
}

func TestPastALimitNothingPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		repro := goTest("")
		one := with(divides, func(f *panel.Finding) { f.Repro = &repro })
		two := with(truncates, func(f *panel.Finding) { f.Repro = new(panel.Reproduction) })
		passes := verify.ReproducerFunc(func(context.Context, verify.Trial) (panel.Proof, string, error) { return panel.NotReproduced, "", nil })
		for want, set := range map[string]func(v *verify.Verifier, slack int){
			"the deadline of": func(v *verify.Verifier, slack int) { v.Deadline = time.Duration(59+2*slack) * time.Second },
			"timed out after": func(v *verify.Verifier, slack int) { v.Panel.Timeout = time.Duration(59+2*slack) * time.Second },
			"2 findings":      func(v *verify.Verifier, slack int) { v.Terms.MaxFindings = 1 + slack },
			"1 reproductions": func(v *verify.Verifier, slack int) { v.Reproducer, v.MaxReproductions = passes, 1+slack },
			"2 referrals":     func(v *verify.Verifier, slack int) { v.Terms.CrossExamine, v.MaxReferrals = true, 1+slack },
		} {
			for slack, outcome := range []verify.Outcome{verify.Escalate, verify.Pass} {
				v := verify.Verifier{Panel: seated(fake.Finds(one, two), fake.Clean(), script(fake.Step{Delay: time.Minute}))}
				set(&v, slack)
				r := hunt(t, v)
				assert.Equal(t, outcome, r.Outcome, want)
				assert.Equal(t, slack == 0, strings.Contains(fmt.Sprint(r.Reasons), want), "%s: %s", want, r.Reasons)
			}
		}
	})
}

func TestReviewRefusesBeforeAnySeatRuns(t *testing.T) {
	skeptic := fake.Clean()
	for want, v := range map[string]verify.Verifier{
		"no seats":       {},
		"needs 3 voting": {Panel: seated(skeptic, skeptic), Policy: quorum.KOfN(2, 3)},
		"unknown action": {Panel: seated(skeptic), Terms: verify.Terms{Actions: map[string]verify.Action{"r": "ignore"}}},
	} {
		r, err := v.Review(t.Context(), change(addMean), panel.Hunt())
		assert.ErrorContains(t, err, want)
		assert.ErrorIs(t, r.Err(), verify.ErrEscalated)
	}
	_, err := verify.Verifier{Panel: seated(skeptic)}.Review(t.Context(), change(), panel.Hunt())
	assert.ErrorIs(t, err, verify.ErrEmpty)
	assert.Empty(t, skeptic.Asked())
}

func TestReportsSurviveJSON(t *testing.T) {
	for _, letters := range []string{"SSS", "DCS/DDC", "GAP"} {
		first, err := json.Marshal(hunt(t, voting(t, "refutation-outranks", letters)))
		require.NoError(t, err)
		assert.NotContains(t, string(first), "null")
		r, err := verify.ReadReport(bytes.NewReader(first))
		require.NoError(t, err)
		second, err := json.Marshal(r)
		require.NoError(t, err)
		assert.Equal(t, string(first), string(second))
	}
	for text, want := range map[string]string{
		`{"schema": 2, "outcome": 7}`: "upgrade", `{"outcome": "pass"}`: "schema", `null`: "schema", `{"schema": 1}`: "outcome", `{"schema": 1, "outc`: "unexpected end",
		`{"schema": 1, "outcome": "pass", "reasons": ["x"]}`: "says pass",
	} {
		_, err := verify.ReadReport(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}
