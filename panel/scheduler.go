package panel

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
)

var errSettled = errors.New("no answer from it could change the result")

// A scheduler serves one call of Convene: it starts the seats, and holds what they share.
type scheduler struct {
	Panel
	settled func([]Ballot) bool

	stopVoters context.CancelCauseFunc // ends every seat but the witnesses, which cost nothing

	mu      sync.Mutex // guards what follows, and the callbacks
	ballots []Ballot
	spent   Usage
}

func (s *scheduler) run(ctx context.Context, plans []plan) []Ballot {
	voters, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.stopVoters = stop
	s.ballots = slice.Map(plans, plan.blankBallot)

	var wg sync.WaitGroup
	wg.Go(func() { s.runInOrder(ctx, plans, true) })
	s.runInOrder(voters, plans, false)
	wg.Wait()
	return s.ballots
}

// runInOrder runs either the witnesses or the other seats, Parallel at a time.
func (s *scheduler) runInOrder(ctx context.Context, plans []plan, witnesses bool) {
	var wg sync.WaitGroup
	free := semaphore.NewWeighted(int64(s.Parallel))
	for i, p := range plans {
		switch {
		case p.seat.Witness != witnesses:
		case free.Acquire(ctx, 1) != nil: // waiting here, not in the goroutine, keeps the order
			s.record(i, s.runSeat(ctx, p))
		default:
			wg.Go(func() {
				defer free.Release(1)
				s.record(i, s.runSeat(ctx, p))
			})
		}
	}
	wg.Wait()
}

func (p plan) blankBallot() Ballot {
	seat := deep.Copy(p.seat)
	seat.Skeptic, seat.Lens, seat.Budget = nil, nil, 0
	return Ballot{Seat: seat, LensName: p.brief.Name, Status: Absent}
}

// runSeat takes one seat through its calls.
func (s *scheduler) runSeat(ctx context.Context, p plan) Ballot {
	b, start, err := p.blankBallot(), time.Now(), p.err
	for _, c := range p.calls {
		if err = s.answer(ctx, p.seat, c, &b); err != nil {
			if c.Parts > 1 {
				err = fmt.Errorf("part %d of %d: %w", c.Part, c.Parts, err)
			}
			break
		}
		b.Unexamined = append(b.Unexamined, c.unseen(p.seat)...)
	}
	b.Elapsed = time.Since(start)
	switch {
	case err == nil:
		b.Status = Answered
		return b
	case errors.Is(err, errSettled), errors.Is(err, errOutOfScope):
		b.Status = Skipped
	default:
		b.Stopped = errors.Is(err, ErrLimit) || ctx.Err() != nil
	}
	b.Error = secret.Mask(err.Error())
	return b
}

// unseen lists the files that the call names to a voter without showing them.
func (c call) unseen(seat Seat) (gaps []Gap) {
	for _, f := range c.Subject.Files {
		switch {
		case seat.Witness:
		case withheld(f):
			gaps = append(gaps, Gap{f.Path, "not shown to seats"})
		case filekind.IsRows(f.Path) && !f.Whole:
			gaps = append(gaps, Gap{f.Path, "seats saw a sample"})
		}
	}
	return gaps
}

func (s *scheduler) record(i int, b Ballot) {
	s.Logger.Info("seat ended", "seat", b.Name, "status", b.Status,
		"attempts", b.Attempts, "elapsed", b.Elapsed, "error", b.Error)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ballots[i] = b
	if s.Progress != nil {
		s.Progress(Event{Seat: b.Name, Attempt: b.Attempts, Ballot: deep.Copy(&b)})
	}
	if s.settled != nil && b.Status == Answered && s.settled(deep.Copy(s.ballots)) {
		s.stopVoters(errSettled)
	}
}

func (s *scheduler) announce(a Assignment, retry error) {
	if s.Progress == nil {
		return
	}
	if retry != nil {
		retry = errors.New(secret.Mask(retry.Error()))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Progress(Event{Seat: a.Seat, Attempt: a.Attempt, Part: a.Part, Parts: a.Parts, Retry: retry})
}

// spend books u, and stops the voters if that breaks a budget.
func (s *scheduler) spend(u Usage) (err error) {
	if u == (Usage{}) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent = s.spent.Add(u)
	switch {
	case s.MaxTokens > 0 && s.spent.Tokens() > s.MaxTokens:
		err = fmt.Errorf("%w: the budget of %d tokens is spent", ErrLimit, s.MaxTokens)
	case s.MaxCost > 0 && s.spent.Cost > s.MaxCost:
		err = fmt.Errorf("%w: the budget of $%.4g is spent", ErrLimit, s.MaxCost)
	case s.MaxCost > 0 && s.spent.Unpriced:
		err = fmt.Errorf("%w: a model has no price, so the budget of $%.4g cannot be kept", ErrLimit, s.MaxCost)
	default:
		return nil
	}
	s.stopVoters(err)
	return err
}
