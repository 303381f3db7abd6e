package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/history"
)

// ErrNotSaved reports a review or a probe that ran, and whose result could not be saved.
var ErrNotSaved = errors.New("the result could not be saved")

// A Runner reviews and probes changes as the command does: each under the
// settings of its base. The zero value takes those settings as they are, and
// writes nothing. It holds no state, so one Runner may serve many changes at once.
type Runner struct {
	Registry Registry // the caller's own kinds of seat, lenses and rules

	// Override, if set, may change the settings before they take effect, as flags do.
	// It may be called for more than one set of settings.
	Override func(*Config) error

	Critics    bool            // seat the critics; see [Config.CriticsVerifier]
	Separately bool            // make one call for each claim
	Waivers    []verify.Waiver // trusted as given, besides those of the base

	// AllowEmpty makes a change with nothing in it a pass that says so, and is not saved,
	// in place of [verify.ErrEmpty]. A request that has something to prove still gets that error.
	AllowEmpty bool

	// Save writes a review's document and its audit record into the repository,
	// and a probe's result beside its contract.
	Save      bool
	Milestone string // under which the document is saved; empty means none

	Starting func(*Review)     // called by [Runner.Review] once all is settled, before any seat runs; may be nil
	Progress func(panel.Event) // see [panel.Panel]; may be nil
}

// A Review is a change that is ready for its seats. Its fields may be changed before it runs.
type Review struct {
	Snapshot *verify.Snapshot
	Config   *Config // the settings in force
	Verifier verify.Verifier
	Task     panel.Task
}

// Estimate returns the least that the seats are likely to cost.
func (r *Review) Estimate() panel.Usage {
	snap := r.Snapshot
	return r.Verifier.Panel.Estimate(panel.Assignment{Subject: snap.Subject, Trees: snap.Trees, Task: r.Task})
}

// Run is [verify.Verifier.Review]. It saves nothing.
func (r *Review) Run(ctx context.Context) (*verify.Report, error) {
	return r.Verifier.Review(ctx, r.Snapshot, r.Task)
}

// Close releases the snapshot.
func (r *Review) Close() error { return r.Snapshot.Close() }

// A Result is what came of [Runner.Review].
type Result struct {
	Report   *verify.Report
	Config   *Config      // the settings that were in force
	Root     string       // the top of the user's tree
	Document string       // the path of the review's document; empty if it was not saved
	Record   audit.Record // its audit record; zero if it was not saved
}

// Review opens what req names, settles the settings, reviews, and saves if asked to.
//
// Defects are in the report. The error is for a review that could not start, with
// no result; or, beside a result, for one that was cancelled or wraps [ErrNotSaved].
func (r Runner) Review(ctx context.Context, req verify.Request) (*Result, error) {
	rounds := history.Rounds{Milestone: r.Milestone}
	if err := rounds.Validate(); err != nil {
		return nil, err
	}
	review, err := r.Open(ctx, req)
	if errors.Is(err, verify.ErrEmpty) && r.AllowEmpty && !demandsProof(req) {
		report := &verify.Report{Outcome: verify.Pass, Headline: "The change is empty, so nothing was reviewed."}
		return &Result{Report: report, Config: &Config{Registry: r.Registry}}, nil
	} else if err != nil {
		return nil, err
	}
	defer review.Close()
	if r.Starting != nil {
		r.Starting(review)
	}
	report, err := review.Run(ctx)
	if report == nil {
		return nil, err
	}
	result := &Result{Report: report, Config: review.Config, Root: review.Snapshot.Root}
	if !r.Save {
		return result, err
	}
	rounds.Dir = review.Snapshot.Root
	var errDocument, errRecord error
	markdown := render.Markdown{Milestone: r.Milestone, Hide: review.Config.Hidden()}
	result.Document, errDocument = rounds.Save(report, markdown.Document)
	result.Record, errRecord = audit.Trail{Root: rounds.Dir}.AddReport(context.WithoutCancel(ctx), report)
	return result, errors.Join(err, notSaved(errors.Join(errDocument, errRecord)))
}

func demandsProof(req verify.Request) bool {
	return req.Fixes || len(req.Claims)+len(req.Candidates)+len(req.MustPass) > 0
}

func notSaved(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrNotSaved, err)
}

// Open is the first half of [Runner.Review]: it takes the snapshot and builds the
// verifier, and runs no seat. The caller must close the review.
func (r Runner) Open(ctx context.Context, req verify.Request) (*Review, error) {
	snap, c, err := r.snapshot(ctx, req)
	if err != nil {
		return nil, err
	}
	review := &Review{Snapshot: snap, Config: c, Task: snap.Task()}
	if r.Critics {
		review.Verifier, err = c.CriticsVerifier()
	} else {
		review.Verifier, err = c.Verifier(snap)
	}
	if err != nil {
		return nil, errors.Join(err, snap.Close())
	}
	if snap.Since != nil {
		review.Verifier.Retester = c.Reproducer()
	}
	review.Task.Separately = r.Separately
	review.Verifier.Terms.Waivers = r.Waivers
	review.Verifier.Panel.Progress = r.Progress
	return review, nil
}

func (r Runner) snapshot(ctx context.Context, req verify.Request) (*verify.Snapshot, *Config, error) {
	var c *Config
	snap, err := verify.Open(ctx, r.configured(req, func(loaded *Config) { c = loaded }))
	if err != nil {
		return nil, nil, err
	}
	return snap, c, nil
}

// configured returns req with a Configure that applies the settings of the base, and hands them to keep.
func (r Runner) configured(req verify.Request, keep func(*Config)) verify.Request {
	confine := false
	if req.CheckSettings == nil {
		req.CheckSettings = func(tree fs.FS) error {
			err := r.check(tree)
			confine = confine || err != nil && mentionsSandbox(tree)
			return err
		}
	}
	theirs := req.Configure
	req.Configure = func(trusted fs.FS, req *verify.Request) error {
		c, err := r.Load(trusted, req.Dir)
		if err != nil {
			return err
		}
		// Settings that were set aside as broken must not take the sandbox with them.
		c.Sandbox = c.Sandbox || confine && !c.fromFile
		keep(c)
		c.Apply(req)
		if theirs == nil {
			return nil
		}
		return theirs(trusted, req)
	}
	return req
}

// check reports why the settings in a tree would stop a review. The tree may be the
// change's, so no seat is built.
func (r Runner) check(tree fs.FS) error {
	c, err := r.Registry.Load(tree)
	if err != nil {
		return err
	}
	if err := c.checkTestFlags(); err != nil || r.Critics {
		return err
	}
	err = c.checkQuorum()
	if err != nil && r.Override != nil && r.Override(c) == nil {
		return c.checkQuorum() // the file may count on seats that flags give
	}
	return err
}

// Load returns the settings in trusted, as Override leaves them, for work in dir.
// A nil trusted holds no settings.
func (r Runner) Load(trusted fs.FS, dir string) (c *Config, err error) {
	c = &Config{Registry: r.Registry}
	if trusted != nil {
		if c, err = r.Registry.Load(trusted); err != nil {
			return nil, err
		}
	}
	c.Dir = dir
	if r.Override != nil {
		err = r.Override(c)
	}
	return c, err
}

// Run is [Runner.Review] for the zero Runner.
func Run(ctx context.Context, req verify.Request) (*verify.Report, error) {
	result, err := Runner{}.Review(ctx, req)
	if result == nil {
		return nil, err
	}
	return result.Report, err
}

// Open is verify.Open under the settings of the base, which it also returns.
// If override is not nil, it may change them before they take effect. The caller
// must close the snapshot.
func Open(ctx context.Context, req verify.Request, override func(*Config) error) (*verify.Snapshot, *Config, error) {
	return Runner{Override: override}.snapshot(ctx, req)
}
