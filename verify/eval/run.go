package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

// Options are the settings of [Run]. The zero value scores the current
// directory's settings on its own repository.
type Options struct {
	// Dir is where the settings are read, as they are on disk today. Its
	// repository serves the cases that have no clone. Empty means the current directory.
	Dir string

	Repos string // if set, a case's clone, bare or not, is at Repos/Case.Repo

	// Runner reviews each commit. Its Override is applied to the settings of Dir. It saves nothing.
	Runner config.Runner

	// Reproducer runs the findings' tests, which are untrusted, to score them.
	// Nil means the sandbox that the settings choose.
	Reproducer verify.Reproducer

	// The run stops once it has spent one of these. Kept cases cost nothing. Zero means no limit.
	MaxCost   float64 // US dollars
	MaxTokens int64

	Store    Store
	Progress func(Progress) // called after each case; may be nil
}

// Progress says how far a run, or the mining of a repository, has come.
type Progress struct {
	Done, Total int
	Left        time.Duration // an estimate; zero while there is none

	Scored *Scored     // from Run: the case that has just ended
	Spent  panel.Usage // from Run: so far
	Found  *Case       // from Mine: the case that has just been proved, if any
}

// A pace estimates the time left from the latest steps, since cases of one age or project are alike.
type pace []time.Duration

func (p *pace) add(took time.Duration) {
	const remembered = 25
	*p = append(*p, took)
	*p = (*p)[max(len(*p)-remembered, 0):]
}

func (p pace) left(steps int) time.Duration {
	var sum time.Duration
	for _, took := range p {
		sum += took
	}
	return sum / time.Duration(max(len(p), 1)) * time.Duration(steps)
}

// Run reviews each case's commit against its parent, and scores the reports. It
// changes no repository. A case that cannot be scored is skipped, with its reason.
//
// The error is for a run that could not go on, as with a missing key. One that
// is cancelled or spends its budget has a result that says so.
func Run(ctx context.Context, cases []Case, opts *Options) (*Result, error) {
	e, err := newEvaluation(ctx, cases, *cmp.Or(opts, &Options{}))
	if err != nil {
		return nil, err
	}
	var all []Scored
	var pace pace
	for i, c := range cases {
		scored, err := e.score(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", c, err)
		}
		all = append(all, scored)
		if !scored.Kept && scored.Status != Skipped {
			pace.add(scored.Elapsed)
		}
		if e.Progress != nil && scored.Skip != NotReached {
			done := i + 1
			left := pace.left(len(cases) - done)
			e.Progress(Progress{Done: done, Total: len(cases), Left: left, Scored: &scored, Spent: e.spent})
		}
	}
	return summarize(all, e.spent), nil
}

// An evaluation is one run under way.
type evaluation struct {
	Options
	settings *config.Config
	inputs   inputs
	key      string // of all that the cases have in common
	spent    panel.Usage
}

func newEvaluation(ctx context.Context, cases []Case, opts Options) (*evaluation, error) {
	if len(cases) == 0 {
		return nil, errNoCases
	}
	for i, c := range cases {
		if err := c.validate(); err != nil {
			return nil, fmt.Errorf("case %d: %w", i+1, err)
		}
	}
	if opts.MaxCost < 0 || opts.MaxTokens < 0 {
		return nil, errors.New("a limit is negative: use zero for none")
	}
	e := &evaluation{Options: opts}
	e.Dir = cmp.Or(e.Dir, ".")
	for _, dir := range []string{e.Dir, cmp.Or(e.Repos, e.Dir)} {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is no directory: check its spelling", dir)
		}
	}
	top := git.Top(ctx, e.Dir)
	if err := e.settle(os.DirFS(top)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(cases, Case.IsBug) {
		if err := panel.Ready(ctx, e.Reproducer); err != nil {
			return nil, fmt.Errorf("a finding's test is scored in a sandbox: %w", err)
		}
	}
	e.inputs = inputsOf(e.settings, e.Dir, top)
	return e, e.identify(ctx)
}

// settle loads today's settings, and makes the runner apply them to every commit.
func (e *evaluation) settle(today fs.FS) (err error) {
	if e.settings, err = e.Runner.Load(today, e.Dir); err != nil {
		return err
	}
	e.settings.EarlyStop = false // another setting may need every ballot
	e.settings.Rules = nil       // today's notes may tell of the bugs
	e.Runner.Override = func(c *config.Config) error {
		*c = *e.settings
		return nil
	}
	if e.Reproducer == nil {
		e.Reproducer = e.settings.Reproducer()
	}
	if e.Runner.Critics {
		_, err = e.settings.CriticsVerifier()
	} else {
		_, err = e.settings.Verifier(nil)
	}
	return err
}

// identify sets the key under which this run's cases are kept.
func (e *evaluation) identify(ctx context.Context) error {
	settings := *e.settings
	// A case that a budget cut short is never kept, so a larger one can take up the work.
	settings.Limits.Cost = 0
	settings.Limits.Tokens = 0
	machine, err := machineKey(ctx)
	e.key = digest(machine, settings, e.Runner.Critics, e.Runner.Waivers, fmt.Sprintf("%T", e.Reproducer))
	return err
}

// halted returns why no further case may start, or nil.
func (e *evaluation) halted(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return skip(NotReached, "the run was interrupted")
	case e.MaxCost > 0 && e.spent.Cost >= e.MaxCost:
		return skip(NotReached, "the budget of $%.4g is spent", e.MaxCost)
	case e.MaxTokens > 0 && e.spent.Tokens() >= e.MaxTokens:
		return skip(NotReached, "the budget of %d tokens is spent", e.MaxTokens)
	}
	return nil
}

// score returns what came of one case. The error ends the run.
func (e *evaluation) score(ctx context.Context, c Case) (Scored, error) {
	scored, err := e.recallOrReview(ctx, c)
	if err != nil && ctx.Err() != nil {
		err = e.halted(ctx)
	}
	var skipped *skipError
	if errors.As(err, &skipped) {
		return Scored{Case: c, Status: Skipped, Skip: skipped.why, Reason: skipped.reason}, nil
	}
	return scored, err
}

// A keptCase is a finished case, with the inputs that it depends on besides its key.
type keptCase struct {
	Inputs map[string]string
	Scored Scored
}

func (e *evaluation) recallOrReview(ctx context.Context, c Case) (Scored, error) {
	started := time.Now()
	commit, err := e.open(ctx, c)
	if err != nil {
		return Scored{}, err
	}
	defer commit.repo.Close()

	key := digest(e.key, commit.Case)
	before := e.inputs.read()
	var kept keptCase
	if e.Store.load(key, &kept) && len(unchanged(kept.Inputs, before)) == len(kept.Inputs) {
		kept.Scored.Case = c
		kept.Scored.Kept = true
		return kept.Scored, nil
	}
	if err := e.halted(ctx); err != nil {
		return Scored{}, err
	}
	if err := commit.checkBuilds(ctx); err != nil {
		return Scored{}, err
	}
	scored, err := e.review(ctx, commit)
	if err != nil {
		return Scored{}, err
	}
	scored.Case = c
	scored.Elapsed = time.Since(started)
	if len(scored.Absent) > 0 {
		return scored, nil // the next run asks again
	}
	// A file that changed meanwhile, such as a log, is a seat's output.
	return scored, e.Store.save(key, keptCase{unchanged(before, e.inputs.read()), scored})
}
