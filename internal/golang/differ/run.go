package differ

import (
	"bytes"
	"context"
	"go/types"
	"slices"
	"sync"
	"time"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/inputs"
)

// A run is a program, with what each side did with it. An outcome is nil if the program was not run.
type run struct {
	program    inputs.Program
	encoded    []byte
	base, head *driver.Outcome

	crashedInChange bool // the head did, within a changed function
}

// What a program that misbehaves takes of the budget, counted in programs.
const (
	costOfSpin  = 10
	costOfDeath = 100
	costOfLimit = 500 // of time, memory or output
)

// runTime ends a process whose own watch has failed.
const runTime = 30 * time.Second

// conduct records how the functions of one side behave. One that has wasted its
// share of the budget is called no more.
type conduct struct {
	returned, wasted map[*types.Func]int
	waste            int // by all
}

// runAll runs programs on both sides. It leaves out those that cannot be encoded.
func (u *unit) runAll(ctx context.Context, programs []inputs.Program) []*run {
	runs := make([]*run, len(programs))
	for i, p := range programs {
		runs[i] = &run{program: p}
		if len(p) > 0 {
			runs[i].encoded = u.vocabulary.Encode(p)
		}
	}
	var both sync.WaitGroup
	both.Go(func() { u.base.runAll(ctx, runs, func(r *run, o *driver.Outcome) { r.base = o }) })
	u.head.runAll(ctx, runs, func(r *run, o *driver.Outcome) {
		r.head = o
		r.crashedInChange = o.Ending == driver.Crashed && u.changedAt(o.Site) != nil
	})
	both.Wait()
	return runs
}

// runAll runs programs in one process, and in a new one after each that ends it.
func (s *side) runAll(ctx context.Context, runs []*run, record func(*run, *driver.Outcome)) {
	if s.binary == nil {
		for _, r := range runs {
			record(r, &driver.Outcome{Ending: driver.Invalid})
		}
		return
	}
	for runs = slices.Clone(runs); ctx.Err() == nil; {
		runs = slices.DeleteFunc(runs, func(r *run) bool { return r.encoded == nil || s.retired(r.program) != nil })
		if len(runs) == 0 {
			return
		}
		outcomes, err := s.serve(ctx, runs)
		n := len(outcomes)
		if n < len(runs) && ctx.Err() == nil && (n == 0 || outcomes[n-1].Ending != driver.Blocked) {
			outcomes = append(outcomes, &driver.Outcome{Ending: driver.Died, Step: len(runs[n].program) - 1})
		}
		for i, o := range outcomes {
			record(runs[i], o)
			s.judge(runs[i].program, o, err != nil)
		}
		runs = runs[len(outcomes):]
	}
}

// starts reports whether the driver gets as far as to serve.
func (s *side) starts(ctx context.Context) bool {
	ctx, stop := context.WithTimeout(ctx, runTime)
	defer stop()
	_, _, exitCode, err := s.binary.Run(ctx, []string{driver.IsDriver}, nil)
	return err == nil && exitCode == 0
}

// serve returns the outcomes that one process gave, without what makes no sense: the code is not trusted.
func (s *side) serve(ctx context.Context, runs []*run) ([]*driver.Outcome, error) {
	ctx, stop := context.WithTimeout(ctx, runTime)
	defer stop()
	var input bytes.Buffer
	for _, r := range runs {
		input.Write(r.encoded)
	}
	stdout, _, _, err := s.binary.Run(ctx, []string{driver.IsDriver}, input.Bytes())
	outcomes := driver.Outcomes(stdout)
	outcomes = outcomes[:min(len(outcomes), len(runs))]
	for i, o := range outcomes {
		p := runs[i].program
		o.Step = min(o.Step, len(p)-1)
		o.Hits = slices.DeleteFunc(o.Hits, func(hit int) bool { return hit/driver.Buckets >= len(s.counters) })
		o.Facts = slices.DeleteFunc(o.Facts, func(f driver.Fact) bool { return !p.Defines(f) })
	}
	return outcomes, err
}

// judge charges an outcome to the function of the program that has returned least often.
func (s *side) judge(p inputs.Program, o *driver.Outcome, atLimit bool) {
	c := &s.conduct
	if c.returned == nil {
		c.returned, c.wasted = map[*types.Func]int{}, map[*types.Func]int{}
	}
	cost := 0
	switch {
	case o.Ending == driver.Blocked || o.Ending == driver.Died && atLimit:
		cost = costOfLimit
	case o.Ending == driver.Died:
		cost = costOfDeath
	case o.Ending == driver.Spun:
		cost = costOfSpin
	}
	culprit := p[o.Step].Callee()
	for _, step := range p {
		fn := step.Callee()
		isLikelier := s.vocabulary.IsOwn(fn) && (culprit == nil || c.returned[fn] < c.returned[culprit])
		if o.Ending == driver.Returned {
			c.returned[fn]++
		} else if o.Ending == driver.Died && isLikelier {
			culprit = fn
		}
	}
	c.wasted[culprit] += cost
	c.waste += cost
}

// retired returns a function of the program that is called no more, or nil.
func (s *side) retired(p inputs.Program) *types.Func {
	for _, step := range p {
		if fn := step.Callee(); fn != nil && s.isRetired(fn) {
			return fn
		}
	}
	return nil
}

func (s *side) isRetired(fn *types.Func) bool {
	const leastShare = 2 * costOfLimit
	return s.conduct.wasted[fn] > leastShare+min(s.conduct.returned[fn]*10, s.programs/8)
}
