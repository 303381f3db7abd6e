// Package witness is the kit for writing a witness: a seat that reports facts
// from a tool, and has no vote. Packages gotool and lint are built on it.
//
// # Writing one
//
// Give [New] a function that examines a [Review]. Most witnesses then take three steps:
//
//  1. Run a tool on the head, with [Side.Run].
//  2. Run it on the base too, and keep what [Review.Brought] returns.
//  3. Hand each of those to [Review.Report].
//
// If the tool could not do its job, return an error. The witness is then absent,
// which prevents a pass. Changed source that no seat examined prevents one too, so
// a tool that builds or tests files should name them to [Review.Vouch].
//
// # What the kit does
//
// The witnesses of one review share one checkout of each side, which has a .git
// and the files of submodules. Their commands run one at a time, without the
// model vendors' keys, and what one writes is gone before the next starts.
// Secrets and the paths of the checkouts are kept out of the report.
package witness

import (
	"cmp"
	"context"
	"slices"

	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
)

// Options adjusts a witness. Nil means the defaults.
type Options struct {
	// Paths are globs, such as "web/**", for the changed files that the witness
	// is given. None means all.
	Paths []string

	// Env holds NAME=value settings that are added to each command's environment.
	Env []string

	// Sandbox runs commands with no network, no environment but Env, and no
	// files but the checkout, the system's programs, and Go with the modules
	// that it has downloaded. It needs Linux with bubblewrap.
	Sandbox bool

	// Ready, if set, is called before any seat runs. Its error refuses the
	// review, and should say what to install or to set.
	Ready func(context.Context) error
}

// New returns the seat of a witness that calls examine once for each review.
// Examine may be called for several reviews at once. What it recorded before an
// error still counts against the change.
func New(name string, examine func(context.Context, *Review) error, opts *Options) panel.Seat {
	s := skeptic{examine: examine, opts: *cmp.Or(opts, &Options{})}
	s.opts.Env = slices.Clone(s.opts.Env)
	return panel.Seat{
		Name: name, Skeptic: s, Lens: panel.Brief{Name: name}, Witness: true, Paths: slices.Clone(s.opts.Paths),
	}
}

type skeptic struct {
	examine func(context.Context, *Review) error
	opts    Options
}

// Ready reports why the witness could not sit, before any seat runs.
func (s skeptic) Ready(ctx context.Context) error {
	if s.opts.Ready != nil {
		if err := s.opts.Ready(ctx); err != nil {
			return err
		}
	}
	if s.opts.Sandbox {
		return sandbox.Check(ctx)
	}
	return nil
}

func (s skeptic) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if workspace.PoolOf(ctx) == nil { // it is called with no panel
		var release func()
		ctx, release = workspace.WithPool(ctx)
		defer release()
	}
	r, err := newReview(ctx, a, s.opts)
	if err != nil {
		return panel.Reply{}, err
	}
	err = s.examine(ctx, r)
	return r.reply(), cmp.Or(context.Cause(ctx), err)
}
