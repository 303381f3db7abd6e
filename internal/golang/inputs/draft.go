package inputs

import (
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A draft is a program that is being written.
type draft struct {
	steps Program
	next  int // an ID that is free
}

// draftOf starts from the first n steps of p, whose other steps may follow later.
func draftOf(p Program, n int) *draft {
	d := &draft{steps: slices.Clone(p[:n])}
	for _, s := range p {
		d.next = max(d.next, s.ID+1)
	}
	return d
}

// add appends a step, and returns its variables. An argument that the call could
// change gets a variable of its own, so that it is observed.
func (d *draft) add(e *Expr) []*Expr {
	if e.Op == driver.Call {
		args := slices.Clone(e.Args)
		for i, arg := range args {
			args[i] = d.shared(arg)
		}
		e = e.withArgs(args)
	}
	step := Step{d.next, e}
	d.next++
	d.steps = append(d.steps, step)
	return step.results()
}

// shared returns a variable for a value that can be changed through a copy of it.
func (d *draft) shared(e *Expr) *Expr {
	isFresh := e.Op == driver.Addr && e.Args[0].Op != driver.Var && e.Args[0].Op != driver.Field
	if isFresh || e.Op == driver.Map || e.Op == driver.List {
		return d.variable(e)
	}
	return e
}

func (d *draft) variable(e *Expr) *Expr {
	if e.Op == driver.Var {
		return e
	}
	return d.add(e)[0]
}

// pointerTo returns the address of a value, in a way that Go allows.
func (d *draft) pointerTo(e *Expr) *Expr {
	switch e.Op {
	case driver.Struct, driver.List, driver.Map, driver.Field:
		return addressOf(e)
	}
	return addressOf(d.variable(e))
}
