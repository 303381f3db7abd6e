package loop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// probe checks the contract's slots and invariants in a copy of the head. The
// result is nil where there are none.
func (s *Session) probe(ctx context.Context, snap *verify.Snapshot, c *contract.Contract) (*probe.Result, error) {
	opts := *cmp.Or(s.loop.Probe, &probe.Options{})
	if c == nil || !hasChecks(c) && len(opts.Invariants) == 0 {
		return nil, nil
	}
	if opts.Judge == nil {
		opts.Judge = s.proseJudge()
	}
	started := time.Now()
	result, err := snap.RunProbe(ctx, c, &opts)
	if err != nil {
		return nil, err
	}
	s.spend("probe", true, panel.Usage{}, time.Since(started))

	// A criterion with no slots is for the seats alone.
	result.Criteria = slices.DeleteFunc(result.Criteria, func(r probe.CriterionResult) bool {
		return !slices.ContainsFunc(c.Criteria, func(c contract.Criterion) bool {
			return c.Name == r.ID && c.HasSlots()
		})
	})
	result.AllGreen = result.Status() == probe.Pass
	return secret.Scrub(result), nil
}

// proseJudge has the seats rule on an effect that is given in prose, and counts what they cost.
func (s *Session) proseJudge() probe.Judge {
	v := asVoters(s.loop.Verifier, nil)
	v.Round = len(s.st.Rounds) + 1
	theirs := v.Panel.Progress
	v.Panel.Progress = func(e panel.Event) {
		if e.Ballot != nil {
			s.spend(e.Seat, true, e.Ballot.Usage, e.Ballot.Elapsed)
		}
		if theirs != nil {
			theirs(e)
		}
	}
	return v.Judge
}

// hasChecks reports whether c has slots or invariants.
func hasChecks(c *contract.Contract) bool {
	return slices.ContainsFunc(c.Criteria, contract.Criterion.HasSlots) ||
		!sameJSON(c.Invariants, contract.Invariants{})
}

// green reports whether c has no slots, or has them all green.
func green(result *probe.Result, c contract.Criterion) bool {
	return !c.HasSlots() || slices.ContainsFunc(result.Criteria, func(r probe.CriterionResult) bool {
		return r.ID == c.Name && r.Status() == probe.Pass
	})
}
