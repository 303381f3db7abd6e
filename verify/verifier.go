package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A Skeptic attacks a subject; see [panel.Skeptic].
type Skeptic = panel.Skeptic

// A Lens gives a seat its angle; see [panel.Lens].
type Lens = panel.Lens

// A Verifier reviews changes. Only its Panel is required. It holds no state,
// so one Verifier may run many reviews at once.
type Verifier struct {
	Panel  panel.Panel
	Policy quorum.Policy // how the voters are counted; nil means a majority
	Terms  Terms

	// Reproducer, such as [Sandbox], runs the failing tests that seats offer.
	// With none, a seat's word for its test is taken, and shown as stated.
	Reproducer Reproducer

	// Retester runs the tests in Request.Since again. Nil means the Reproducer, or with none, [Sandbox].
	Retester Reproducer

	Adjudicator Adjudicator // nil means [Adjudicate]

	// EarlyStop skips the seats that can no longer change the result of a claim
	// or a veto. It has no effect on a hunt, or with a Reproducer.
	EarlyStop bool

	// Round tells apart reviews of one subject that must not share cached replies.
	Round int

	// A review that passes one of these limits ends with a report that is no pass.
	Deadline         time.Duration // for the seats and their evidence; zero means none
	MaxReproductions int           // zero means 100
	MaxReferrals     int           // zero means 100
}

// Run opens a snapshot, reviews it, and closes it. Its errors are those of
// [Open] and [Verifier.Review].
func (v Verifier) Run(ctx context.Context, req Request) (*Report, error) {
	snap, err := Open(ctx, req)
	if err != nil {
		return nil, err
	}
	defer snap.Close()
	return v.Review(ctx, snap, req.Task())
}

// Review puts the task to the panel, checks the evidence, and adjudicates.
// A nil snapshot serves to count saved replies: nothing is grounded or referred.
//
// Defects, absent seats and spent budgets are in the report. The error is for a
// review that could not start, with no report, or that was cancelled, with the
// partial one.
func (v Verifier) Review(ctx context.Context, snap *Snapshot, task panel.Task) (*Report, error) {
	refers := snap != nil
	snap = cmp.Or(snap, &Snapshot{})
	task = snap.taskFor(task)
	if err := cmp.Or(snap.err, v.Check(ctx, task)); err != nil {
		return nil, err
	}
	work, stop := v.bound(ctx, snap)
	defer stop()

	started := time.Now()
	ballots, err := v.Panel.Convene(work, snap.assignment(task, v.Round), v.settled(snap, task))
	if ballots == nil {
		return nil, err
	}
	check := v.checker(snap)
	hearing := check.hear(work, task, ballots)
	hearing.Earlier = check.retest(work)
	report, err := v.adjudicate(ctx, hearing.asOf(work))
	if err == nil && refers && len(report.Referrals) > 0 && work.Err() == nil {
		for _, referral := range report.Referrals {
			v.refer(work, check, &hearing, referral.Task)
		}
		report, err = v.adjudicate(ctx, hearing.asOf(work))
	}
	if err != nil {
		return nil, err
	}
	check.suggest(work, report)
	report.Date = started.UTC().Truncate(time.Second)
	return report, context.Cause(ctx)
}

// Hear checks the evidence in ballots against the snapshot, which may be nil:
// it grounds each finding, runs reproductions, and masks secrets. It is the
// stage of [Verifier.Review] between the panel and the adjudicator, for callers
// who convene the seats themselves. The ballots are not changed.
func (v Verifier) Hear(ctx context.Context, snap *Snapshot, task panel.Task, ballots []panel.Ballot) Hearing {
	check := v.checker(cmp.Or(snap, &Snapshot{}))
	hearing := check.hear(ctx, task, ballots)
	hearing.Earlier = check.retest(ctx)
	return hearing
}

// Check reports whatever would spoil a review of task, such as a seat with no key.
// It runs no seat. [Verifier.Review] begins with it.
func (v Verifier) Check(ctx context.Context, task panel.Task) error {
	if err := v.Panel.Validate(task); err != nil {
		return err
	}
	if v.Deadline < 0 || v.MaxReproductions < 0 || v.MaxReferrals < 0 || v.Terms.MaxFindings < 0 {
		return errors.New("a limit of the verifier is negative: use zero for the default")
	}
	if err := countable(v.Panel.Seats, v.Policy, v.Terms); err != nil {
		return err
	}
	for _, seat := range v.Panel.Seats {
		if err := panel.Ready(ctx, seat.Skeptic); err != nil {
			return err
		}
	}
	return panel.Ready(ctx, v.Reproducer)
}

// bound returns the context that seats work in.
func (v Verifier) bound(ctx context.Context, snap *Snapshot) (context.Context, context.CancelFunc) {
	if snap.Root != "" {
		ctx = nest.Enter(ctx, snap.Root)
	}
	if v.Deadline == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, v.Deadline,
		fmt.Errorf("%w: the deadline of %v has passed", panel.ErrLimit, v.Deadline))
}

func (v Verifier) adjudicate(ctx context.Context, h Hearing) (*Report, error) {
	if v.Adjudicator == nil {
		return Adjudicate(ctx, h)
	}
	report, err := v.Adjudicator.Adjudicate(ctx, h)
	if err != nil || report == nil {
		return nil, cmp.Or(err, errors.New("the adjudicator returned no report"))
	}
	h.enforce(report).fillTyped(true)
	return report, nil
}

// asOf returns h, cut short if the context that the seats work in has ended.
func (h Hearing) asOf(work context.Context) Hearing {
	if work.Err() != nil {
		h.CutShort = context.Cause(work).Error()
	}
	return h
}

// settled returns the test for an early stop, or nil.
func (v Verifier) settled(snap *Snapshot, task panel.Task) func([]panel.Ballot) bool {
	hunters := len(task.Claims) == 0 && slices.ContainsFunc(v.Panel.Seats, panel.Seat.Votes)
	if !v.EarlyStop || v.Reproducer != nil || hunters {
		return nil
	}
	check := v.checker(snap)
	return func(ballots []panel.Ballot) bool {
		// Witnesses run in any case, so those still to come leave nothing open.
		ballots = slice.Filter(ballots, func(b panel.Ballot) bool { return !b.Witness || b.Status == panel.Answered })
		c := judge(check.hear(context.Background(), task, ballots))
		return c.report.Outcome != Escalate && len(c.report.UndecidedClaims) == 0 && !c.vetoOpen
	}
}

// refer puts one referral to fresh voters, and adds their ballots to the hearing.
func (v Verifier) refer(ctx context.Context, check *checker, h *Hearing, task panel.Task) {
	if limit, n := cmp.Or(v.MaxReferrals, 100), len(task.Candidates)+len(task.Claims); n > limit {
		h.Stopped = append(h.Stopped, fmt.Sprintf("%d referrals are over the limit of %d", n, limit))
		task.Candidates = task.Candidates[:min(limit, len(task.Candidates))]
		task.Claims = task.Claims[:min(limit, len(task.Claims))]
	}
	fresh := v.Panel
	fresh.Seats = nil
	for i, seat := range v.Panel.Seats {
		seat.Name = h.Ballots[i].Name
		if seat.Votes() {
			fresh.Seats = append(fresh.Seats, seat)
		}
	}
	spent := (&Report{Seats: h.Ballots, Referrals: h.Referrals}).Usage()
	fresh.MaxTokens = max(v.Panel.MaxTokens-spent.Tokens(), 0)
	fresh.MaxCost = max(v.Panel.MaxCost-spent.Cost, 0)
	outOfTokens := v.Panel.MaxTokens > 0 && fresh.MaxTokens == 0
	if outOfTokens || v.Panel.MaxCost > 0 && fresh.MaxCost == 0 {
		h.Stopped = append(h.Stopped, "the budget was spent before the referrals were put")
		return
	}

	a := check.snap.assignment(task, v.Round)
	a.Referral = true
	ballots, err := fresh.Convene(ctx, a, nil)
	if ballots == nil {
		h.Stopped = append(h.Stopped, fmt.Sprint("a referral could not be put: ", err))
		return
	}
	heard := check.hear(ctx, task, ballots)
	h.Referrals = append(h.Referrals, Referral{task, heard.Ballots})
	h.Stopped = append(h.Stopped, heard.Stopped...)
}
