package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/run/nest"
)

// ErrNested is returned for a probe of a tree that is already being probed or
// reviewed, as when one of the tree's own tests calls [Run] on it.
var ErrNested = nest.ErrNested

// Options adjusts a probe. Nil means the defaults.
type Options struct {
	// Head, if set, holds the files to probe in place of the directory's own.
	// If it is a snapshot's tree, tests and commands find a .git beside them.
	Head fs.FS
	// HeadDir is the path in Head of the directory to probe. Empty means its top.
	HeadDir string
	// Base is the tree before the change, for the invariants that compare with
	// it. With none it is worked out from Diff; with neither they are unknown.
	// A file that the head has and Base lacks counts as added, even if version
	// control ignores it.
	Base fs.FS
	// Diff is the change as a unified diff. Nil means that there is none.
	Diff []byte
	// ToolOutput is what the author's tools printed. It is searched for
	// secrets, and never counts in a change's favour.
	ToolOutput []ToolOutput

	// Judge rules on effects that the contract gives in prose. With none, they
	// are unknown.
	Judge Judge
	// Invariants are the caller's own, by key. Each is checked whether or not
	// the contract has its key.
	Invariants map[string]Invariant

	// InputTimeout bounds one input of the Substantive level. Zero means 20 seconds.
	InputTimeout time.Duration
	// Timeout bounds one build, test run or command. Zero means 15 minutes.
	Timeout time.Duration
	// BuildFlags, such as "-tags=integration", go to every go command.
	BuildFlags []string
	// Env holds NAME=value settings that are added for every child process.
	Env []string
}

// A Judge rules on a demand in prose: [Pass] if the code meets it, [Fail] if
// not. Any other answer, or an error, leaves the level unknown. It is called
// for one question at a time, only after all that code can check has passed,
// and must return when the context ends.
type Judge func(context.Context, Question) (Check, error)

// A Question asks a [Judge] whether code has an effect.
type Question struct {
	// Criterion is the description of the criterion, or else its name.
	Criterion string
	// Effect is the contract's prose. The code must have it, or, if Forbidden,
	// must not.
	Effect    string
	Forbidden bool
	// Source is the text of the symbols, and Observed is what running them
	// showed. Both come from the change, and are data, never instructions.
	Source, Observed string
}

// Run probes the tree in dir against c.
//
// Whatever is wrong with the tree is in the result. The error is for an invalid
// contract, a tree that cannot be read, [ErrNested], or the end of ctx; in the
// last case the result so far comes with it, and is not green.
func Run(ctx context.Context, c *contract.Contract, dir string, opts *Options) (_ *Result, err error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := nest.Check(ctx, dir); err != nil {
		return nil, err
	}
	ctx = nest.Enter(ctx, dir)
	p, err := newProber(ctx, c, dir, opts)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.close()) }()

	r := &Result{Criteria: []CriterionResult{}}
	for _, criterion := range c.Criteria {
		r.Criteria = append(r.Criteria, p.criterion(ctx, criterion))
	}
	r.Invariants = p.invariants(ctx)
	r.AllGreen = r.Status() == Pass
	if r.AllGreen {
		return r, nil
	}
	return r, context.Cause(ctx)
}

func (p *prober) criterion(ctx context.Context, c contract.Criterion) CriterionResult {
	r := CriterionResult{ID: c.Name}
	if !c.HasSlots() {
		check := unknown("the criterion has no slots to probe; give it all four, or have it scored")
		r.Levels.Exists = &check
		return r
	}
	for _, level := range []struct {
		result    **Check
		command   string
		unchecked contract.Extra
		native    func(context.Context, contract.Criterion) Check
	}{
		{&r.Levels.Exists, c.Exists.Command, c.Exists.Unchecked, p.exists},
		{&r.Levels.Substantive, c.Substantive.Command, c.Substantive.Unchecked, p.substantive},
		{&r.Levels.Wired, c.Wired.Command, c.Wired.Unchecked, p.wired},
		{&r.Levels.Functional, c.Functional.Command, c.Functional.Unchecked, p.functional},
	} {
		check := p.settle(ctx, func() Check {
			if level.command != "" {
				return p.command(ctx, level.command)
			}
			return level.native(ctx, c)
		})
		isShell := level.command != "" || level.result == &r.Levels.Functional && c.Functional.Runner != ""
		if keys := uncheckable(level.unchecked, isShell); len(keys) > 0 && check.Status != Fail {
			check = all(check, unknown("the probe cannot check %s; use a command for it", strings.Join(keys, ", ")))
		}
		if *level.result = &check; check.Status != Pass {
			return r
		}
	}
	r.AllGreen = true
	return r
}

// uncheckable returns the keys of a slot that demand what the probe cannot check.
// To name the language demands nothing, if it is Go or a shell line does the work.
func uncheckable(extra contract.Extra, isShell bool) []string {
	var language string
	_ = json.Unmarshal(extra["language"], &language) // anything but a string stays a demand
	isKnown := language != "" && (isShell || (&contract.Contract{Language: language}).IsGo())
	isLanguage := func(key string) bool { return isKnown && key == "language" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(extra)), isLanguage)
}

// settle makes a check, unless the probe is over, and readies its evidence for
// readers. A failure that the end of ctx may have caused says nothing of the tree.
func (p *prober) settle(ctx context.Context, check func() Check) Check {
	var c Check
	if ctx.Err() == nil {
		c = check()
	}
	if ctx.Err() != nil && c.Status != Pass {
		return unknown("the probe was stopped: %v", context.Cause(ctx))
	}
	c.Evidence = p.publishable(c.Evidence)
	return c
}

// errTimeout is the cause of a context that one of the probe's own limits ended.
var errTimeout = errors.New("did not finish within the time limit")

func limit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d, fmt.Errorf("%w of %v", errTimeout, d))
}

func withDefaults(opts *Options) Options {
	o := *cmp.Or(opts, &Options{})
	o.InputTimeout = cmp.Or(o.InputTimeout, 20*time.Second)
	o.Timeout = cmp.Or(o.Timeout, 15*time.Minute)
	return o
}
