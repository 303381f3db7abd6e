package loop

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

// A Session is an open loop. It holds the loop's lock until it is closed, and
// is not safe for concurrent use.
type Session struct {
	loop    Loop
	name    string
	repo    *git.Repo
	store   *store // nil once closed
	trusted tree.Entries

	st      *state
	unsaved bool // the last step is done, and its state is not yet on disk
}

// Done reports whether the loop has ended, with everything saved.
func (s *Session) Done() bool {
	return s.st.Next == "" && !s.unsaved && !s.st.OwedRound && s.st.OwedStep == nil
}

// Step takes the next step and saves the state. After an error it may be called
// again: a step that failed is repeated, and one that could not be saved is only
// saved. Once the loop is done it does nothing.
func (s *Session) Step(ctx context.Context) error {
	switch {
	case s.store == nil:
		return fs.ErrClosed
	case s.Done():
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.unsaved:
		return s.save(ctx)
	}
	if e := (Event{Step: s.st.Next, Tries: s.st.tries()}); s.loop.Progress != nil {
		if s.st.Approved {
			e.Round = min(len(s.st.Rounds)+1, e.Tries)
		}
		s.loop.Progress(e)
	}
	defer s.repo.Bind(ctx)()
	steps := map[Step]func(context.Context) error{
		Negotiate: s.negotiate, ReviewPlan: s.reviewPlan, Approve: s.approve,
		Build: s.build, Attack: s.attack, Choose: s.choose,
	}
	if err := steps[s.st.Next](ctx); err != nil {
		return err
	}
	return s.save(ctx)
}

// Round takes steps until one more try has been judged, or the loop is done,
// and returns the report so far.
func (s *Session) Round(ctx context.Context) (report *verify.Report, err error) {
	for had := len(s.st.Rounds); err == nil && !s.Done() && (len(s.st.Rounds) == had || s.st.Next == Choose); {
		err = s.Step(ctx)
	}
	return s.Report(), err
}

// Close frees the loop for other processes. Later calls do nothing.
func (s *Session) Close() error {
	if s.store == nil {
		return nil
	}
	err := errors.Join(s.store.close(), s.repo.Close())
	s.store = nil
	return err
}

// save ends a step. The state comes first and says what is still owed, so a crash
// at any point can repeat a record in the audit trail, but loses nothing.
func (s *Session) save(ctx context.Context) error {
	s.unsaved = true
	if err := s.writeState(); err != nil {
		return err
	}
	if s.st.OwedRound || s.st.OwedStep != nil {
		if err := s.settle(ctx); err != nil {
			return err
		}
		if err := s.writeState(); err != nil {
			return err
		}
	}
	s.unsaved = false
	return nil
}

func (s *Session) writeState() error {
	text, err := s.st.encode()
	if err == nil {
		err = s.store.write(stateFile, text)
	}
	s.unsaved = s.unsaved || err != nil
	return err
}

func (s *Session) settle(ctx context.Context) error {
	st, trail := s.st, s.loop.Trail
	if st.OwedStep != nil && trail != nil {
		if _, err := trail.AddStep(ctx, *st.OwedStep); err != nil {
			return err
		}
	}
	st.OwedStep = nil
	if !st.OwedRound {
		return nil
	}
	if err := s.writeFeedback(); err != nil {
		return err
	}
	if trail != nil {
		if _, err := trail.AddReport(ctx, s.Report()); err != nil {
			return err
		}
	}
	st.OwedRound = false
	return nil
}

// terms returns a copy of the contract, which may be nil, as it is judged.
func (s *Session) terms() *contract.Contract {
	c := deep.Copy(s.st.Contract)
	if s.st.PassThreshold > contract.MinThreshold {
		for i, criterion := range criteriaOf(c) {
			c.Criteria[i].Threshold = max(criterion.Threshold, s.st.PassThreshold)
		}
	}
	return c
}

// exam asks the gate how the next round is judged.
func (s *Session) exam(c *contract.Contract, snap *verify.Snapshot) (Exam, error) {
	v := s.loop.Verifier
	if s.st.Downgraded {
		v = downgraded(v)
	}
	v.Round = len(s.st.Rounds) + 1

	// Outside a loop this is a note. Here the one who is judged by the tests edited them.
	actions := map[string]verify.Action{gotool.RuleTestEdited: verify.ActionEscalate}
	maps.Copy(actions, v.Terms.Actions)
	v.Terms.Actions = actions
	t := Trial{
		Verifier: v, Downgraded: s.st.Downgraded, Snapshot: snap,
		Contract: c, Claims: s.st.Claims, MustPass: s.st.MustPass,
	}
	if snap != nil {
		t.Claims = slices.Concat(t.Claims, snap.Task().Claims) // those that the request's Configure set
	}
	exam, err := s.loop.Preset.Gate(t)
	hasWitness := slices.ContainsFunc(exam.Verifier.Panel.Seats, func(s panel.Seat) bool { return s.Witness })
	if len(t.MustPass) > 0 && !hasWitness {
		exam.Verifier.Panel = exam.Verifier.Panel.With(gotool.Tests(nil))
	}
	return exam, err
}

// request describes a round's snapshot. Its description is never left empty,
// since it would then be the subject of a commit that the author wrote.
func (s *Session) request() verify.Request {
	req := s.loop.Request
	req.Base = s.st.Base
	req.Claims = nil // the gate puts them
	req.MustPass = s.st.MustPass
	feature := cmp.Or(s.st.Contract, &contract.Contract{}).Feature
	req.Description = cmp.Or(req.Description, feature, s.st.Goal, "The changes since the base")
	if s.st.Goal != "" {
		req.Facts = append(slices.Clip(req.Facts), panel.Fact{Name: "What the user asked for", Text: s.st.Goal})
	}
	return req
}

// spend adds to what a seat or a role has cost.
func (s *Session) spend(name string, verifies bool, usage panel.Usage, elapsed time.Duration) {
	i := slices.IndexFunc(s.st.Costs, func(c verify.Cost) bool { return c.Name == name && c.Verifies == verifies })
	if i < 0 {
		i, s.st.Costs = len(s.st.Costs), append(s.st.Costs, verify.Cost{Name: name, Verifies: verifies})
	}
	c := &s.st.Costs[i]
	c.Usage, c.Elapsed = c.Usage.Add(usage), c.Elapsed+elapsed
}

// spendOn adds what the seats of a review cost.
func (s *Session) spendOn(r *verify.Report) {
	ballots := slices.Clone(r.Seats)
	for _, referral := range r.Referrals {
		ballots = append(ballots, referral.Ballots...)
	}
	for _, b := range ballots {
		s.spend(b.Name, true, b.Usage, b.Elapsed)
	}
}
