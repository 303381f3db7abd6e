package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// claims rules on each claim.
func (c *adjudication) claims() {
	var split []string
	for i, claim := range c.Task.Claims {
		q := &question{seats: c.voters, isClaim: true, said: c.verdictsOn(i+1, c.voters, false)}
		for _, r := range c.Referrals {
			if n := slices.Index(r.Task.Claims, claim); n >= 0 {
				q.rehear(c.verdictsOn(n+1, r.Ballots, true))
			}
		}
		d := q.decide(c.Policy)
		ruling := Ruling{
			Claim: claim, RefutedBy: q.count(quorum.Defect), ClearedBy: q.count(quorum.Clear),
			Finding: q.lead(), Sources: q.sources(), Grounds: Grounds{Voters: names(c.voters)},
		}
		ruling.ID = claimID(i + 1)
		ruling.explain(&ruling.Finding, ByVotes, d.Why, q.plain(c.Policy, d))
		c.calibrate(q, &ruling.Finding)
		switch d.Result {
		case quorum.Sustained:
			c.report.FailedClaims = append(c.report.FailedClaims, ruling)
			c.object(ruling.refutation())
		case quorum.Rejected:
			c.report.HeldClaims = append(c.report.HeldClaims, ruling)
		default:
			c.report.UndecidedClaims = append(c.report.UndecidedClaims, ruling)
			c.object(Cause{Kind: ClaimUndecided, ID: ruling.ID, Detail: d.Why})
		}
		if q.split(d) {
			split = append(split, claim)
		}
	}
	c.refer(panel.Task{Claims: split, Separately: c.Task.Separately})
}

func claimID(number int) string { return fmt.Sprint("claim-", number) }

// Claim returns the result for a claim by its place in the task, from 1: Fail
// if it was refuted, Pass if it held, and otherwise Escalate.
func (r *Report) Claim(number int) Outcome {
	isIt := func(ruling Ruling) bool { return ruling.ID == claimID(number) }
	if slices.ContainsFunc(r.FailedClaims, isIt) {
		return Fail
	} else if slices.ContainsFunc(r.HeldClaims, isIt) {
		return Pass
	}
	return Escalate
}

func (c *adjudication) verdictsOn(claim int, ballots []panel.Ballot, referred bool) []statement {
	return bySeat(slice.FlatMap(ballots, func(b panel.Ballot) []statement {
		verdicts := slice.Filter(b.Verdicts, func(v panel.Verdict) bool {
			return v.Claim == claim && (v.Answer == quorum.Defect || v.Answer == quorum.Clear)
		})
		return c.statementsOf(b, slice.Map(verdicts, caseOf), referred)
	}))
}

func caseOf(v panel.Verdict) panel.Finding {
	v.Case.Cleared = v.Answer == quorum.Clear
	v.Case.Severity = cmp.Or(v.Case.Severity, panel.High)
	return v.Case
}
