package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// claims rules on each claim.
func (c *court) claims() {
	var split []string
	for i, claim := range c.Task.Claims {
		q := &question{seats: c.voters, isClaim: true, said: c.verdictsOn(i+1, c.voters, false)}
		for _, r := range c.Referrals {
			if n := slices.Index(r.Task.Claims, claim); n >= 0 {
				q.rehear(c.verdictsOn(n+1, r.Ballots, true))
			}
		}
		d := q.decide(c.Policy)
		ruling := Ruling{Claim: claim, RefutedBy: q.count(quorum.Defect), ClearedBy: q.count(quorum.Clear), Finding: q.lead(), Sources: q.sources()}
		ruling.ID, ruling.Note = fmt.Sprintf("claim-%d", i+1), joinNotes(d.Why, ruling.Note)
		c.calibrate(q, &ruling.Finding)
		switch d.Result {
		case quorum.Sustained:
			c.report.FailedClaims = append(c.report.FailedClaims, ruling)
			c.fail("claim %d is refuted: %s", i+1, claim)
		case quorum.Rejected:
			c.report.HeldClaims = append(c.report.HeldClaims, ruling)
		default:
			c.report.UndecidedClaims = append(c.report.UndecidedClaims, ruling)
			c.doubt("claim %d is undecided: %s", i+1, d.Why)
		}
		if q.split(d) {
			split = append(split, claim)
		}
	}
	c.refer(panel.Task{Claims: split, Separately: c.Task.Separately})
}

func (c *court) verdictsOn(claim int, ballots []panel.Ballot, referred bool) (said []statement) {
	for _, b := range ballots {
		for _, v := range b.Verdicts {
			if v.Claim != claim || v.Answer != quorum.Defect && v.Answer != quorum.Clear {
				continue
			}
			f := v.Case
			f.Cleared, f.Severity = v.Answer == quorum.Clear, cmp.Or(f.Severity, panel.High)
			if s, ok := c.say(b, f, referred); ok {
				said = append(said, s)
			}
		}
	}
	return bySeat(said)
}
