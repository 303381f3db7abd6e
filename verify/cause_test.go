package verify_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

func kinds(r *verify.Report) (all []verify.CauseKind) {
	for _, c := range r.Causes {
		all = append(all, c.Kind)
	}
	return all
}

func TestDecisionsAreValues(t *testing.T) {
	p := seated(fake.Finds(divides), fake.Finds(divides), fake.Fails(errors.New("down")))
	p = p.With(panel.Seat{Name: "web", Skeptic: fake.Clean(), Paths: []string{"web/"}})
	r := hunt(t, verify.Verifier{Panel: p})
	entry := r.Confirmed[0]
	assert.Equal(t, []verify.Cause{{
		Kind: verify.DefectConfirmed, ID: divides.ID, Fingerprint: entry.Fingerprint, Severity: panel.High,
		Detail: divides.Title, Reason: r.Reasons[0],
	}}, r.Causes)
	assert.Equal(t, verify.ByVotes, entry.Basis)
	assert.Equal(t, []string{"general", "general-2", "general-3"}, entry.Voters, "the absent too, but not web")
}

func TestTheProbeAndTheCriteriaBindEveryAdjudicator(t *testing.T) {
	lenient := verify.AdjudicatorFunc(func(context.Context, verify.Hearing) (*verify.Report, error) {
		return &verify.Report{Outcome: verify.Pass}, nil
	})
	for _, adjudicator := range []verify.Adjudicator{nil, verify.AdjudicatorFunc(verify.Adjudicate), lenient} {
		v := verify.Verifier{Panel: seated(fake.Clean()), Adjudicator: adjudicator}
		for status, want := range map[probe.Status]verify.CauseKind{
			probe.Fail: verify.CheckFailed, probe.Unknown: verify.CheckUnknown,
		} {
			snap := change(addMean)
			snap.Probe = &probe.Result{Invariants: []probe.InvariantResult{{Invariant: "coverage", Status: status}}}
			r := review(t, v, snap, panel.Hunt())
			assert.Equal(t, []verify.CauseKind{want}, kinds(r))
			assert.Equal(t, want.Fails(), r.Outcome == verify.Fail)
			assert.Error(t, r.Err())
		}
		v.Terms.Unruled = func(*verify.Report) []string { return []string{"speed"} }
		r := hunt(t, v)
		assert.Equal(t, []verify.CauseKind{verify.CriteriaUnruled}, kinds(r))
		assert.Equal(t, verify.Escalate, r.Outcome)
	}
}

func TestAWrapperHasTheLastWordOnReasonsAndNotes(t *testing.T) {
	wrapper := verify.AdjudicatorFunc(func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
		r, err := verify.Adjudicate(ctx, h)
		r.Reasons = append(r.Reasons, "the release is frozen")
		r.Confirmed[0].Note = "ask the owner"
		return r, err
	})
	r := hunt(t, verify.Verifier{Panel: seated(fake.Finds(divides)), Adjudicator: wrapper})
	assert.Equal(t, []verify.CauseKind{verify.DefectConfirmed, verify.OtherCause}, kinds(r))
	assert.Equal(t, "ask the owner", r.Confirmed[0].Remark)
}
