package verifytest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
)

// SkepticOptions adjust the suite [Skeptic]. Nil means the defaults.
type SkepticOptions struct {
	// Witness says that the skeptic fills a witness's seat: it is given only
	// hunts, and must say what it examined.
	Witness bool

	// HuntOnly spares a voter the claims, candidates and criteria.
	HuntOnly bool

	// Grace is how long a call may go on once its context has ended. Zero means
	// five seconds, after which a panel gives up on it.
	Grace time.Duration
}

// Skeptic checks that s keeps the contract of [panel.Skeptic]. It makes about a
// dozen calls, on a small Go module. What s finds there is not judged.
func Skeptic(t testing.TB, s panel.Skeptic, opts *SkepticOptions) {
	t.Helper()
	e := skepticSuite{s, *cmp.Or(opts, &SkepticOptions{}), t.Context()}
	enforce(t, "a Skeptic",
		rule{"give an answer that can be counted", func() error { return each(e.tasks(), e.answers) }},
		rule{"give up its reply", e.givesUp},
		rule{"carry nothing over between calls, also concurrent ones", e.forgets},
		rule{"not panic where there are no trees", func() error {
			a := assignment("mean.go", panel.Hunt())
			a.Trees = panel.Trees{}
			_, _ = s.Attack(e.ctx, a) // it may refuse
			return nil
		}},
		rule{"return once its context ends", func() error {
			return each([]time.Duration{0, 20 * time.Millisecond}, e.stops)
		}},
	)
}

// A skepticSuite holds the checks of [Skeptic].
type skepticSuite struct {
	panel.Skeptic
	SkepticOptions
	ctx context.Context
}

func assignment(file string, task panel.Task) panel.Assignment {
	subject, trees := change(file)
	return panel.Assignment{
		Subject: subject, Trees: trees, Task: task, Brief: panel.General.Brief(subject),
		Seat: "seat", Attempt: 1, Part: 1, Parts: 1,
	}
}

func (e skepticSuite) tasks() []panel.Task {
	if e.Witness || e.HuntOnly {
		return []panel.Task{panel.Hunt()}
	}
	return []panel.Task{
		panel.Hunt(), panel.Refute(meanClaim), panel.Check(divisionByZero()),
		panel.Rate(contract.Criterion{Name: "empty-input", Description: meanClaim}),
	}
}

func (e skepticSuite) answers(task panel.Task) error {
	p := panel.Panel{Seats: []panel.Seat{{Skeptic: e.Skeptic, Witness: e.Witness}}}
	ballots, err := p.Convene(e.ctx, assignment("mean.go", task), nil)
	if err != nil {
		return err
	}
	switch b := ballots[0]; {
	case b.Status != panel.Answered:
		return fmt.Errorf("on the task %s its seat is %s: %s", task, b.Status, b.Error)
	case b.Usage.InputTokens < 0 || b.Usage.OutputTokens < 0 || b.Usage.Cost < 0:
		return fmt.Errorf("its usage is negative: %+v", b.Usage)
	case e.Witness && len(b.Examined)+len(b.Unexamined)+len(b.Findings) == 0:
		return errors.New("as a witness it names no file as examined or unexamined")
	}
	return nil
}

// mentions reports whether any text in a reply holds mark.
func mentions(reply panel.Reply, mark string) bool {
	data, _ := json.Marshal(reply) // a reply is plain data
	return strings.Contains(string(data), mark)
}

func (e skepticSuite) givesUp() error {
	const mark = "written by the caller"
	reply, _ := e.Attack(e.ctx, assignment("mean.go", panel.Hunt())) // an error breaks the first rule
	for i := range reply.Findings {
		reply.Findings[i].Title = mark
	}
	for _, list := range [][]string{reply.FailedAttacks, reply.Examined, reply.Notes} {
		for i := range list {
			list[i] = mark
		}
	}
	if again, _ := e.Attack(e.ctx, assignment("mean.go", panel.Hunt())); mentions(again, mark) {
		return errors.New("a change to one reply showed in the next")
	}
	return nil
}

func (e skepticSuite) forgets() error {
	files := []string{"earlier.go", "aardvark.go", "bandicoot.go", "capybara.go"}
	ask := func(i int) error {
		reply, err := e.Attack(e.ctx, assignment(files[i], panel.Hunt()))
		if err != nil && !errors.Is(err, panel.ErrUnreadable) {
			return err
		}
		return each(files, func(other string) error {
			if other != files[i] && mentions(reply, other) {
				return fmt.Errorf("its reply on %s names %s, from another call", files[i], other)
			}
			return nil
		})
	}
	return cmp.Or(ask(0), together(len(files)-1, func(i int) error { return ask(i + 1) }))
}

func (e skepticSuite) stops(after time.Duration) error {
	ctx, cancel := context.WithTimeout(e.ctx, after)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		done <- guarded(func() error {
			_, _ = e.Attack(ctx, assignment("mean.go", panel.Hunt())) // it may have finished first
			return nil
		})
	}()
	grace := cmp.Or(e.Grace, 5*time.Second)
	select {
	case err := <-done:
		return err
	case <-time.After(after + grace):
		return fmt.Errorf("it was still at work %v later", grace)
	}
}
