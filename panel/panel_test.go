package panel_test

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
)

func init() { testrepo.SeedProperties() }

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var defect = panel.Finding{ID: "divide-by-zero", Title: "Mean divides by zero", File: "mean.go", Line: 9}

func convene(t testing.TB, p panel.Panel, a panel.Assignment) []panel.Ballot {
	t.Helper()
	ballots, err := p.Convene(t.Context(), a, nil)
	require.NoError(t, err)
	return ballots
}

func script(steps ...fake.Step) *fake.Skeptic { return &fake.Skeptic{Script: steps} }

func verdicts(vs ...panel.Verdict) fake.Step { return fake.Step{Reply: &panel.Reply{Verdicts: vs}} }

func TestAFailedSeatIsAbsentAndSaysWhy(t *testing.T) {
	claim, tried := panel.Refute("It works"), panel.Finding{Attack: "Tried nil."}
	rate := panel.Rate(contract.Criterion{Name: "fast"})
	for want, c := range map[string]struct {
		skeptic  panel.Skeptic
		task     panel.Task
		attempts int
	}{
		"no route":            {fake.Fails(errors.New("no route")), panel.Hunt(), 1},
		"panicked: boom":      {script(fake.Step{Panic: "boom"}), panel.Hunt(), 1},
		"unreadable":          {fake.Says("Looks good to me."), panel.Hunt(), 3},
		"describes no attack": {script(fake.Step{Reply: &panel.Reply{FailedAttacks: []string{" "}}}), panel.Hunt(), 3},
		"no verdict":          {script(verdicts()), claim, 3},
		"inconclusive":        {script(verdicts(panel.Verdict{Claim: 1})), claim, 3},
		"no attack":           {script(verdicts(panel.Verdict{Claim: 1, Answer: quorum.Clear})), claim, 3},
		"conflicting":         {script(verdicts(panel.Verdict{Claim: 1, Answer: quorum.Clear, Case: tried}, panel.Verdict{Claim: 1, Answer: quorum.Defect})), claim, 3},
		"no score":            {script(fake.Step{Reply: &panel.Reply{}}), rate, 3},
		"not between 1 and":   {script(fake.Step{Reply: &panel.Reply{Scores: []panel.Score{{Criterion: "fast", Value: 11}}}}), rate, 3},
		"exited without": {panel.SkepticFunc(func(context.Context, panel.Assignment) (panel.Reply, error) {
			runtime.Goexit()
			return panel.Reply{}, nil
		}), panel.Hunt(), 1},
	} {
		b := convene(t, panel.Of(c.skeptic), panel.Assignment{Task: c.task})[0]
		assert.Equal(t, panel.Absent, b.Status, want)
		assert.Contains(t, b.Error, want)
		assert.Equal(t, c.attempts, b.Attempts, want)
		assert.Empty(t, b.Verdicts, want)
	}
}

func TestAskingAgainLosesNoRefutation(t *testing.T) {
	skeptic := script(verdicts(panel.Verdict{Claim: 1, Answer: quorum.Defect}, panel.Verdict{Claim: 2}), fake.Step{})
	p := panel.Of(skeptic)
	p.Pack = func(context.Context, panel.Assignment, panel.Reply) []panel.Fact {
		return []panel.Fact{{Name: "log", Text: "what it lacked"}}
	}

	b := convene(t, p, panel.Assignment{Task: panel.Refute("one", "two")})[0]

	assert.Equal(t, panel.Answered, b.Status)
	assert.Equal(t, panel.Verdict{Claim: 1, Answer: quorum.Defect}, b.Verdicts[0])
	second := skeptic.Asked()[1]
	assert.Equal(t, 2, second.Attempt)
	assert.Equal(t, []panel.Fact{{Name: "log", Text: "what it lacked"}}, second.Subject.Facts)
}

func TestAReplyThatIsAskedForAgainLeavesATrace(t *testing.T) {
	b := convene(t, panel.Of(script(fake.Step{Text: "Mean may divide by zero."}, fake.Step{})), panel.Assignment{})[0]
	assert.Regexp(t, "attempt 1 was not counted.*Mean may divide by zero", b.Notes[0])
}

func TestClaimsAskedSeparatelyKeepTheirNumbers(t *testing.T) {
	skeptic := script(fake.Step{}, fake.Step{Refute: []int{1}})
	b := convene(t, panel.Of(skeptic), panel.Assignment{Task: panel.Task{Claims: []string{"one", "two"}, Separately: true}})[0]
	assert.Equal(t, []string{"two"}, skeptic.Asked()[1].Task.Claims)
	assert.Equal(t, 2, b.Verdicts[1].Claim)
	assert.Equal(t, quorum.Defect, b.Verdicts[1].Answer)
}

func TestSeatsRunThreeAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := panel.Of(script(fake.Step{Delay: time.Second}), panel.General, panel.General, panel.Code, panel.Plan)
		for parallel, want := range map[int]time.Duration{0: 2 * time.Second, 1: 4 * time.Second, 4: time.Second} {
			p.Parallel = parallel
			start := time.Now()
			ballots := convene(t, p, panel.Assignment{})
			assert.Equal(t, want, time.Since(start))
			assert.Equal(t, "general-2", ballots[1].Name)
		}
	})
}

func TestASeatThatIgnoresItsTimeOutIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		b := convene(t, panel.Of(panel.SkepticFunc(func(context.Context, panel.Assignment) (panel.Reply, error) {
			<-release
			return panel.Reply{}, nil
		})), panel.Assignment{})[0]
		assert.True(t, b.Stopped)
		assert.Contains(t, b.Error, "timed out after 15m0s")
	})
}

func TestEarlyStopSparesWitnesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := script(fake.Step{Delay: time.Minute})
		p := panel.Of(fake.Refutes(1)).With(panel.Seat{Skeptic: slow}, panel.Seat{Skeptic: slow, Witness: true}, panel.Seat{Skeptic: slow})
		ballots, err := p.Convene(t.Context(), panel.Assignment{Task: panel.Refute("x")}, func([]panel.Ballot) bool { return true })
		require.NoError(t, err)
		for i, want := range []panel.Status{panel.Answered, panel.Skipped, panel.Answered, panel.Skipped} {
			assert.Equal(t, want, ballots[i].Status, i)
		}
	})
}

func TestABudgetEndsACallThatIsUnderWay(t *testing.T) {
	p := panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		for ctx.Err() == nil {
			a.Spend(panel.Usage{InputTokens: 40})
		}
		return panel.Reply{}, ctx.Err()
	}), panel.General, panel.Code)
	p.MaxTokens, p.Parallel = 100, 1

	ballots := convene(t, p, panel.Assignment{})

	assert.EqualValues(t, 120, ballots[0].Usage.Tokens())
	assert.Zero(t, ballots[1].Attempts)
	for _, b := range ballots {
		assert.True(t, b.Stopped)
		assert.Contains(t, b.Error, "100 tokens")
	}
}

type unpriced struct{ *fake.Skeptic }

func (unpriced) Estimate(panel.Assignment) panel.Usage {
	return panel.Usage{InputTokens: 7, Unpriced: true}
}

func TestRefusals(t *testing.T) {
	clean := fake.Clean()
	one := panel.Of(clean)
	for want, c := range map[string]struct {
		p    panel.Panel
		task panel.Task
	}{
		"no seats":          {},
		"no Skeptic":        {p: panel.Of(nil)},
		"not built in":      {p: panel.Of(clean, panel.Angle("securty"))},
		"no valid glob":     {p: one.With(panel.Seat{Skeptic: clean, Paths: []string{"["}})},
		"has no price":      {p: panel.Panel{Seats: []panel.Seat{{Skeptic: unpriced{clean}}}, MaxCost: 1}},
		"claim 2 is empty":  {one, panel.Refute("x", " ")},
		"is empty: fill it": {one, panel.Refute()},
		"candidate 2":       {one, panel.Check(defect, defect)},
		"only one of them":  {one, panel.Task{Claims: []string{"x"}, Candidates: []panel.Finding{defect}}},
	} {
		_, err := c.p.Convene(t.Context(), panel.Assignment{Task: c.task}, nil)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, clean.Asked())
	assert.EqualValues(t, 14, panel.Of(unpriced{clean}, panel.General, panel.Code).Estimate(panel.Assignment{}).InputTokens)
}

func TestSeatsCannotReachEachOtherOrProveThemselves(t *testing.T) {
	vandal := panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
		a.Subject.Files[0].Patch = "defaced"
		return panel.Reply{Findings: []panel.Finding{{ID: "x", Proof: panel.Reproduced}}}, nil
	})
	next := fake.Clean()
	p := panel.Of(vandal).With(panel.Seat{Skeptic: next})
	p.Parallel = 1

	ballots := convene(t, p, panel.Assignment{Subject: panel.Subject{Files: []panel.File{{Path: "a.go", Patch: "+a\n"}}}})

	assert.Equal(t, "+a\n", next.Asked()[0].Subject.Files[0].Patch)
	assert.Zero(t, ballots[0].Findings[0].Proof)
}

func TestProgressIsNeverConcurrent(t *testing.T) {
	var busy atomic.Bool
	retries, ends := 0, 0
	p := panel.Of(script(fake.Step{Text: "prose"}, fake.Step{}), panel.General, panel.Code, panel.Plan)
	p.Progress = func(e panel.Event) {
		assert.False(t, busy.Swap(true))
		defer busy.Store(false)
		runtime.Gosched()
		if e.Ballot != nil {
			ends++
		} else if e.Retry != nil {
			retries++
		}
	}
	convene(t, p, panel.Assignment{})
	assert.Equal(t, []int{3, 3}, []int{retries, ends})
}

func TestBallotsSurviveJSON(t *testing.T) {
	f := defect
	f.Severity, f.Repro = panel.High, &panel.Reproduction{Path: "x_test.go", Command: []string{"go"}}
	p := panel.Of(fake.Finds(f)).With(panel.Seat{Skeptic: fake.Finds(f), Veto: panel.Critical, Weight: 2, Paths: []string{"**"}})
	ballots := convene(t, p, panel.Assignment{Task: panel.Refute("x")})

	data, err := json.Marshal(ballots)
	require.NoError(t, err)
	var back []panel.Ballot
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, ballots, back)
}

// BenchmarkThreeSeats reports a panel's time as a multiple of its slowest seat's.
func BenchmarkThreeSeats(b *testing.B) {
	p := panel.Of(script(fake.Step{Delay: time.Second}), panel.Correctness, panel.Concurrency, panel.FailurePaths)
	var slowest time.Duration
	for b.Loop() {
		ballots := convene(b, p, panel.Assignment{})
		slowest += max(ballots[0].Elapsed, ballots[1].Elapsed, ballots[2].Elapsed)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(slowest), "x-slowest-seat")
}

func TestWitnessesTakeNoPlaceOfAModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := script(fake.Step{Delay: time.Second})
		tool := panel.Seat{Skeptic: slow, Witness: true}
		p := panel.Panel{Parallel: 2}.With(tool, tool, panel.Seat{Skeptic: slow}, panel.Seat{Skeptic: slow})
		start := time.Now()
		convene(t, p, panel.Assignment{})
		assert.Equal(t, time.Second, time.Since(start))
	})
}
