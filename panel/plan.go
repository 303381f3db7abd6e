package panel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// A plan is the calls that one seat has to answer.
type plan struct {
	seat  Seat
	brief Brief
	calls []call
	err   error // why it cannot be asked
}

// A call is an assignment, and the place of its first claim in the whole task.
type call struct {
	Assignment
	claimOffset int
}

var errOutOfScope = errors.New("it covers none of the changed files")

func (p Panel) plan(a Assignment) []plan {
	masked := sync.OnceValue(func() Assignment { return forVoters(a) })
	plans := make([]plan, len(p.Seats))
	taken := unique.Names{}
	for i, seat := range p.Seats {
		brief, err := briefOf(seat, a.Subject)
		seat.Name = taken.Take(cmp.Or(seat.Name, brief.Name, "seat"))
		own := a
		if !seat.Witness {
			own = masked()
		}
		own.Seat, own.Brief = seat.Name, brief
		plans[i] = plan{seat: seat, brief: brief, err: err}
		if err == nil {
			plans[i].calls, plans[i].err = callsOf(seat, own, p.withDefaults().MaxParts)
		}
	}
	return plans
}

func briefOf(seat Seat, subject Subject) (brief Brief, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("its lens panicked: %v", r)
		}
	}()
	return cmp.Or[Lens](seat.Lens, General).Brief(deep.Copy(subject)), nil
}

// forVoters returns what may be shown to a model.
func forVoters(a Assignment) Assignment {
	a.Subject.Files = slices.Clone(a.Subject.Files)
	for i, f := range a.Subject.Files {
		if withheld(f) {
			a.Subject.Files[i].Patch = ""
		}
	}
	a.Subject, a.Task = secret.Scrub(a.Subject), secret.Scrub(a.Task)
	for i, f := range a.Subject.Files {
		if filekind.IsRows(f.Path) {
			a.Subject.Files[i].Patch = filekind.Sample(f.Patch)
		}
	}
	return a
}

// withheld reports whether voters are told of f without being shown it.
func withheld(f File) bool {
	return slices.Contains([]string{
		filekind.Binary, filekind.Submodule, filekind.Lock, filekind.Generated, filekind.Excluded,
	}, f.Exempt)
}

func callsOf(seat Seat, a Assignment, maxParts int) ([]call, error) {
	files := slice.Filter(a.Subject.Files, func(f File) bool { return seat.Covers(f.Path) })
	if len(files) == 0 && len(a.Subject.Files) > 0 {
		return nil, errOutOfScope
	}
	if !seat.Votes() {
		a.Task = Hunt()
	}
	parts := [][]File{files}
	if !seat.Witness {
		parts = split(files, cmp.Or(seat.Budget, 200_000))
	}
	if len(parts) > maxParts {
		return nil, fmt.Errorf("%w: the diff makes %d parts, and a seat takes %d; "+
			"review a smaller change, or raise the seat's budget", ErrLimit, len(parts), maxParts)
	}
	var calls []call
	for i, part := range parts {
		a.Subject.Files, a.Part, a.Parts = part, i+1, len(parts)
		if !a.Task.Separately || len(a.Task.Claims) == 0 {
			calls = append(calls, call{Assignment: a})
			continue
		}
		for offset, claim := range a.Task.Claims {
			one := a
			one.Task, one.Among = Refute(claim), a.Task.Claims
			calls = append(calls, call{one, offset})
		}
	}
	return calls, nil
}

func (p plan) estimate() (total Usage) {
	for _, c := range p.calls {
		total = total.Add(Estimate(p.seat.Skeptic, c.Assignment))
	}
	return total
}
