// Package differ runs the two sides of a change on the same generated input, and
// returns what they do differently, as tests.
//
// It finds the change's entry points, builds a driver for each side, searches
// for programs on which the sides differ, shrinks those, and keeps the ones whose
// test passes on the base and fails on the head. Nothing of the change runs but
// through [Job].Load.
package differ

import (
	"context"
	"fmt"
	"go/ast"
	"runtime/debug"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A Job is a change to one module.
type Job struct {
	Base, Head *scope.Tree
	Module     *scope.Module // of the head
	Target     scope.Target  // spelt out
	Files      []edit.File
	Funcs      []*edit.Function // the changed ones of the module

	// Load readies a binary to be run in a sandbox.
	Load func(ctx context.Context, path string) (Binary, error)

	Programs int           // how many are tried at most
	Time     time.Duration // caps the search for them; builds are not counted
}

// A Binary is a program in a sandbox.
type Binary interface {
	// Run returns what was printed, even beside an error, which is for a limit that was reached.
	Run(ctx context.Context, args []string, stdin []byte) (stdout, stderr []byte, exitCode int, err error)
	Close() error
}

// A Result is what a comparison found.
type Result struct {
	Differences []*Difference // one for each cause, in the order in which to show them
	Gaps        []Gap
	Unrun       []scope.Place // edited statements that no input ran, in functions that were compared

	Entries   int // the entry points that were called
	Programs  int
	OutOfTime bool // another run may find something else
}

// A Kind says how the head differs from the base.
type Kind int

// The kinds, the gravest first.
const (
	Crashes    Kind = iota // the runtime or the standard library panics
	Hangs                  // it does not return
	NewCrashes             // it crashes, and the base has no such function
	Panics                 // it calls panic
	Exits                  // the process ends
	Fails                  // it returns an error, where the base returned none
	Differs                // it gives another value
	Succeeds               // it returns no error, where the base returned one
)

// A Doubt is a reason to think that a difference is none that a caller meets.
type Doubt int

// The doubts.
const (
	NoDoubt       Doubt = iota
	NegativeInput       // the base does not provide for a number below zero
	HugeInput
	UnsetInput    // a pointer is left nil, for which the base does not provide
	CircularInput // an object is made to hold itself
	MayWait       // the call had not returned, but its changed code sleeps or sets a timer
	GuardedInput  // only the module can call the function, and its callers check what they pass
)

// A Difference is one example of a change in behaviour.
type Difference struct {
	Kind  Kind
	Doubt Doubt
	Entry string // the function that is called, such as "Cart.Total"
	File  string // where in the head the cause may lie
	Line  int
	Ran   map[ast.Node]bool // the nodes of the changed functions that ran

	Setup      []string // the statements before the difference shows
	Subject    string   // the expression that shows it
	Base, Head string   // what that gives

	TestPath, TestName string
	Test               []byte
	formats            bool // it calls a function like Printf
}

// A Gap is changed code on which the sides were not compared.
type Gap struct {
	Name, File string
	Line       int
	Why        Reason
	Detail     string // the compiler's words
}

// A Reason says why there is a gap.
type Reason int

// The reasons.
const (
	NotReached Reason = iota // no input ran it
	NoEntry                  // nothing that can be called leads to it
	NoBuild
	NoBase     // its entry points are new, or have other signatures
	Misbehaves // its entry points exit, block or take too much memory
	Unstable   // what it gives is not the same twice
	Unproven   // a difference was seen, and its test did not bear it out
	TooMany    // its package was left out for the number of others
)

// MaxShown is the most differences that are worth a reader's time.
const MaxShown = 5

// Run compares the sides. What cannot be built or called is a gap. The error is
// for the context or the machine, or for Go that this package misreads.
func Run(ctx context.Context, job Job) (result *Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, fmt.Errorf("a fault in making input: %v\n%s", cause, debug.Stack())
		}
	}()
	c, err := readChange(ctx, job)
	if err != nil {
		return nil, err
	}
	result = &Result{}
	units := c.units()
	for _, u := range units {
		u.programs = max(job.Programs/len(units), 1)
		u.time = job.Time / time.Duration(len(units))
		found, err := u.compare(ctx)
		if err != nil {
			return nil, err
		}
		result.Add(found)
	}
	result.Gaps, result.Unrun = c.gaps(), c.unrun()
	return result, nil
}

// Add joins another result to r. New crashes stay before all else.
func (r *Result) Add(other *Result) {
	all := slices.Concat(r.Differences, other.Differences)
	crashes := slice.Filter(all, (*Difference).IsNewCrash)
	r.Differences = slices.Concat(crashes, slices.DeleteFunc(all, (*Difference).IsNewCrash))
	r.Gaps = append(r.Gaps, other.Gaps...)
	r.Unrun = append(r.Unrun, other.Unrun...)
	r.Entries += other.Entries
	r.Programs += other.Programs
	r.OutOfTime = r.OutOfTime || other.OutOfTime
}

// IsNewCrash reports whether the head crashes or hangs on plain input for which the base returned.
func (d *Difference) IsNewCrash() bool { return d.Kind <= Hangs && d.Doubt == NoDoubt }
