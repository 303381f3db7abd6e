package loop

import (
	"context"
	"errors"
	"io/fs"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
)

var (
	// ErrRunning reports a loop that another process, or another Session, has open.
	ErrRunning = errors.New("the loop is already running")

	// ErrDamaged reports saved state that cannot be trusted. It is left as it was found.
	ErrDamaged = errors.New("the loop's state is damaged")

	// ErrDeclined reports a plan that was not approved. The next run asks again.
	ErrDeclined = errors.New("the plan was not approved")
)

// A Loop describes a piece of work and who judges it. It needs a Preset, an
// Author and a Verifier, and holds no state.
type Loop struct {
	Preset   Preset
	Author   Author
	Verifier verify.Verifier

	// Goal is what the author is asked for, in the user's words. Something has to
	// judge it: a seat that is no witness, a contract, or a test that must pass.
	Goal string

	// Contract says what counts as done. With none, a preset that negotiates has
	// the Planner draw one up from the Goal.
	Contract *contract.Contract
	Planner  Planner

	// Request says where the work is, and how each round's snapshot is taken. The
	// head is always the working tree. An empty Base means the default branch, or
	// else the current commit. Its Claims are for [Reverify]. Its MustPass are
	// joined by the tests that the Goal names, and all are protected from the author.
	Request verify.Request

	// Name tells a repository's loops apart. Empty means one made from the Goal or
	// the Contract's feature.
	Name string

	// StateDir holds the state. Empty means .crossexam/loops/NAME in the
	// repository, or .claude/adversarial/NAME if that exists.
	StateDir string

	// Protected are files that the author must leave as they were on approval:
	// globs as in .gitignore, or absolute paths, such as that of the contract's
	// file. The files that set the terms of reviews are always protected.
	Protected []string

	// Approve is shown the plan before any work starts. Nil approves every plan
	// that has no Objections.
	Approve func(context.Context, Plan) (bool, error)

	// Choose is asked what to do when the budget is spent. Nil means Preset.Ending.
	Choose func(context.Context, *verify.Report) (Ending, error)

	// Reopen is a person's word that the loop may go on. The protected files are
	// accepted as they stand. A loop that has ended gets a new budget, whose first
	// round judges the tree as it is. Leave it false in anything automated.
	Reopen bool

	// Probe adjusts the probe of the contract's slots and invariants; nil means its
	// defaults. With no Judge of its own, the seats rule on effects in prose.
	Probe *probe.Options

	Trail    *audit.Trail // gets each turn and each round; nil means none is kept
	Progress func(Event)  // called before each step, never concurrently; may be nil

	// Configure, if set, is called once the base is known, with the files that the
	// author cannot have touched: the base, and any untracked .claude/*.local.md. It
	// may change all but the Goal, Contract, Name, StateDir, Reopen, and the
	// Request's Dir and Base.
	Configure func(trusted fs.FS, l *Loop) error
}

// An Event reports a step that is about to start.
type Event struct {
	Step  Step
	Round int // from 1; zero before the plan is approved
	Tries int // the budget
}

// A Step is a unit of work, after which the state is saved.
type Step string

// The steps.
const (
	Negotiate  Step = "negotiate"
	ReviewPlan Step = "review-plan"
	Approve    Step = "approve"
	Build      Step = "build"
	Attack     Step = "attack"
	Choose     Step = "choose" // what to do at the end of the budget
)

// Run takes the loop to its end, from wherever it stands, and returns the report.
//
// A loop that fails or needs a person is no error: see verify.Report.Err. The
// error is for one that could not start, with no report, or could not go on, with
// the report so far. Run again to resume.
func (l Loop) Run(ctx context.Context) (*verify.Report, error) {
	s, err := l.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for err == nil && !s.Done() {
		err = s.Step(ctx)
	}
	return s.Report(), err
}
