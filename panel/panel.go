package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A Panel is a set of seats and their limits. One Panel may be convened many
// times at once.
type Panel struct {
	Seats []Seat

	// Parallel is how many voters and critics work at once, in their order; zero
	// means 3. As many witnesses work beside them, and take none of their places.
	Parallel int

	Timeout  time.Duration // for one call; zero means 15 minutes
	Attempts int           // calls for one answer; zero means 3
	MaxParts int           // parts of a diff for one seat; zero means 200

	// Budgets for all seats together. Zero means none. Calls under way when
	// one runs out are ended, so it can be passed by one request a seat.
	MaxTokens int64
	MaxCost   float64 // US dollars; a model with no price is then refused

	// Pack, if set, is called after an inconclusive verdict, and returns facts
	// that the seat lacked, for its next attempt. Calls may be concurrent.
	Pack func(context.Context, Assignment, Reply) []Fact

	// Progress, if set, gets each event. Within one call of Convene it is never
	// called concurrently. The seats wait for it.
	Progress func(Event)

	Logger *slog.Logger // nil means no logging
}

// Of seats one skeptic once for each lens, or once with [General] if none is given.
func Of(s Skeptic, lenses ...Lens) Panel {
	if len(lenses) == 0 {
		lenses = []Lens{General}
	}
	return Panel{Seats: slice.Map(lenses, func(lens Lens) Seat { return Seat{Skeptic: s, Lens: lens} })}
}

// With returns a copy of p that also has the given seats.
func (p Panel) With(seats ...Seat) Panel {
	p.Seats = slices.Concat(p.Seats, seats)
	return p
}

// Convene puts a task to every seat, and returns their ballots in the order of
// the seats. Of a it uses the subject, the task, the trees, Round and Referral.
//
// If settled is not nil, it is shown the ballots each time a seat ends, with
// those still to come as absent. Once it returns true, the remaining seats are
// skipped, witnesses aside.
//
// A seat's failure is in its ballot. The error is for a panel that cannot sit,
// with no ballots, or for a context that ended, with all of them.
func (p Panel) Convene(ctx context.Context, a Assignment, settled func([]Ballot) bool) ([]Ballot, error) {
	if err := p.Validate(a.Task); err != nil {
		return nil, err
	}
	ctx, release := workspace.WithPool(ctx) // for the witnesses to share
	defer release()
	plans := p.plan(a)
	for _, plan := range plans {
		if p.MaxCost > 0 && plan.estimate().Unpriced {
			return nil, fmt.Errorf("seat %s has no price, so a limit on cost cannot hold: "+
				"give its model a price, or limit tokens", plan.seat.Name)
		}
	}
	ballots := (&scheduler{Panel: p.withDefaults(), settled: settled}).run(ctx, plans)
	return ballots, context.Cause(ctx)
}

// Estimate returns what one attempt by every seat is likely to cost, without
// asking any. It knows only of skeptics that are an [Estimator].
func (p Panel) Estimate(a Assignment) (total Usage) {
	for _, plan := range p.plan(a) {
		total = total.Add(plan.estimate())
	}
	return total
}

// Validate reports why the panel could not take the task, or nil.
func (p Panel) Validate(t Task) error {
	if len(p.Seats) == 0 {
		return errors.New("the panel has no seats: add one, such as those of gotool.Panel")
	}
	if min(p.Parallel, p.Attempts, p.MaxParts) < 0 || p.Timeout < 0 || p.MaxTokens < 0 || p.MaxCost < 0 {
		return errors.New("a limit of the panel is negative: use zero for the default")
	}
	for i, seat := range p.Seats {
		if err := seat.validate(); err != nil {
			return fmt.Errorf("seat %d: %w", i+1, err)
		}
	}
	return t.validate()
}

func (t Task) validate() error {
	if min(len(t.Claims), 1)+min(len(t.Candidates), 1)+min(len(t.Criteria), 1) > 1 {
		return errors.New("a task has claims, candidates or criteria, and only one of them: run a review for each")
	}
	hasList := t.Claims != nil || t.Candidates != nil || t.Criteria != nil
	if hasList && len(t.Claims)+len(t.Candidates)+len(t.Criteria) == 0 {
		return errors.New("the task's list of claims, candidates or criteria is empty: " +
			"fill it, or leave it nil for a hunt")
	}
	if i := slices.IndexFunc(t.Claims, blank); i >= 0 {
		return fmt.Errorf("claim %d is empty: state it, or leave it out", i+1)
	}
	seen := map[string]bool{}
	for i, c := range t.Candidates {
		if blank(c.ID) || seen[c.ID] {
			return fmt.Errorf("candidate %d has the id %q: each needs one of its own, by which seats rule on it",
				i+1, c.ID)
		}
		seen[c.ID] = true
	}
	return nil
}

func (p Panel) withDefaults() Panel {
	p.Parallel = cmp.Or(p.Parallel, 3)
	p.Timeout = cmp.Or(p.Timeout, 15*time.Minute)
	p.Attempts = cmp.Or(p.Attempts, 3)
	p.MaxParts = cmp.Or(p.MaxParts, 200)
	p.Logger = cmp.Or(p.Logger, slog.New(slog.DiscardHandler))
	return p
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
