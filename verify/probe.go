package verify

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// Probe is [probe.Run] on the change that req names: it probes req.Dir as the
// head has it, and takes the base for the invariants from git.
//
// If req names no revision or patch, and opts has a base or a diff or there is
// no history, the directory is probed as it stands.
func Probe(ctx context.Context, req Request, c *contract.Contract, opts *probe.Options) (*probe.Result, error) {
	o := *cmp.Or(opts, &probe.Options{})
	req.Dir = cmp.Or(req.Dir, ".")
	if !req.namesChange() && (o.Base != nil || o.Diff != nil || !git.HasHistory(ctx, req.Dir)) {
		return probe.Run(ctx, c, req.Dir, &o)
	}
	d := &draft{req: req, mayBeEmpty: true}
	if err := d.open(ctx); err != nil {
		return nil, err
	}
	defer d.Close()
	return d.RunProbe(ctx, c, &o)
}

// RunProbe is [probe.Run] on the head, in the directory that the
// snapshot was opened from. The snapshot's trees take the place of any in opts.
func (s *Snapshot) RunProbe(ctx context.Context, c *contract.Contract, opts *probe.Options) (*probe.Result, error) {
	dir, err := s.dirInTree(s.dir)
	if err != nil {
		return nil, err
	}
	o := *cmp.Or(opts, &probe.Options{})
	o.Head, o.HeadDir = s.Trees.Head, dir
	if o.Base, err = fs.Sub(s.Trees.Base, dir); err != nil {
		return nil, err
	}
	empty, err := workspace.New("probed head") // it only names the probe, which makes its own copies
	if err != nil {
		return nil, err
	}
	defer empty.Close()
	if s.Root != "" {
		ctx = nest.Enter(ctx, s.Root)
	}
	return probe.Run(ctx, c, empty.Path, &o)
}

// Judge is a [probe.Judge]: it puts an effect that a contract gives in prose to
// the panel's voters, as a claim. With no voter the answer is unknown.
func (v Verifier) Judge(ctx context.Context, q probe.Question) (probe.Check, error) {
	v.Panel.Seats = slice.Filter(v.Panel.Seats, panel.Seat.Votes)
	if len(v.Panel.Seats) == 0 {
		return probe.Check{Status: probe.Unknown, Evidence: "no voting seat is there to judge prose"}, nil
	}
	claim := "The code has this effect: " + q.Effect
	if q.Forbidden {
		claim = "The code never has this effect: " + q.Effect
	}
	snap := &Snapshot{Subject: panel.Subject{Description: q.Criterion, Facts: []panel.Fact{
		{Name: "the code", Text: q.Source}, {Name: "what running it showed", Text: q.Observed},
	}}, Trees: panel.Trees{Head: tree.Entries{}.FS()}}
	v.Terms.Consensus = nil
	report, err := v.Review(ctx, snap, panel.Refute(claim))
	switch {
	case err != nil:
		return probe.Check{}, err
	case len(report.FailedClaims) > 0:
		refuted := report.FailedClaims[0]
		return probe.Check{Status: probe.Fail, Evidence: joinNotes(refuted.Note, refuted.Attack, refuted.Evidence)}, nil
	case len(report.HeldClaims) > 0 && !slices.ContainsFunc(report.Seats, wasStopped):
		return probe.Check{Status: probe.Pass, Evidence: "the claim held: " + report.HeldClaims[0].Note}, nil
	}
	return probe.Check{Status: probe.Unknown, Evidence: report.Headline}, nil
}

func wasStopped(b panel.Ballot) bool { return b.Stopped }
