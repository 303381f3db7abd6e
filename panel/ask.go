package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
)

// grace is how long a skeptic may take to clean up once its context has ended.
const grace = 5 * time.Second

// answer gets one call answered, asking again as needed, and adds the answer to b.
func (s *scheduler) answer(ctx context.Context, seat Seat, c call, b *Ballot) error {
	var err error
	for c.Attempt = 1; ; c.Attempt++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.announce(c.Assignment, err)
		var reply Reply
		reply, err = s.ask(ctx, seat.Skeptic, c.Assignment)
		if err == nil && !seat.Witness {
			err = reply.answers(c.Task)
		}
		b.Attempts++
		b.add(reply, c, err == nil)
		if !errors.Is(err, ErrUnreadable) || errors.Is(err, ErrLimit) || c.Attempt == s.Attempts {
			return err
		}
		b.Notes = append(b.Notes, uncounted(c.Attempt, reply, err))
		if s.Pack != nil && errors.Is(err, errInconclusive) {
			c.Subject.Facts = slices.Concat(c.Subject.Facts, secret.Scrub(s.Pack(ctx, deep.Copy(c.Assignment), reply)))
		}
	}
}

// uncounted is the trace that a reply leaves when it is asked for again.
func uncounted(attempt int, reply Reply, why error) string {
	note := fmt.Sprintf("attempt %d was not counted: %v", attempt, why)
	if !blank(reply.Raw) {
		note += "; it said: " + reply.Raw
	}
	return textenc.Clip(secret.Mask(note), 4000)
}

// ask makes one call, within its time limit and the budgets.
func (s *scheduler) ask(ctx context.Context, skeptic Skeptic, a Assignment) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("%w: timed out after %v", ErrLimit, s.Timeout))
	defer cancel()

	var mu sync.Mutex
	var booked Usage
	a = deep.Copy(a)
	a.Spend = func(u Usage) {
		mu.Lock()
		defer mu.Unlock()
		booked = booked.Add(u)
		_ = s.spend(u) // a broken budget ends ctx
	}
	reply, err := attack(ctx, skeptic, a)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}

	mu.Lock()
	defer mu.Unlock()
	if reply.Usage.Tokens() < booked.Tokens() {
		reply.Usage = booked
	}
	rest := reply.Usage.Add(Usage{
		InputTokens: -booked.InputTokens, OutputTokens: -booked.OutputTokens, Cost: -booked.Cost,
	})
	return deep.Copy(reply), cmp.Or(s.spend(rest), err)
}

// attack shields the panel from a skeptic that panics, exits its goroutine, or ignores ctx.
func attack(ctx context.Context, skeptic Skeptic, a Assignment) (Reply, error) {
	type result struct {
		reply Reply
		err   error
	}
	done := make(chan result, 1)
	go func() {
		r := result{err: errors.New("the skeptic exited without a reply")}
		defer func() {
			if p := recover(); p != nil {
				r.err = fmt.Errorf("the skeptic panicked: %v", p)
			}
			done <- r
		}()
		r.reply, r.err = skeptic.Attack(ctx, a)
	}()
	select {
	case r := <-done:
		return r.reply, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.reply, r.err
	case <-time.After(grace):
		return Reply{}, context.Cause(ctx)
	}
}
