package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// conclude turns the reasons into an outcome, and puts the report in order.
func (c *court) conclude() {
	r := c.report
	switch {
	case len(c.fails) > 0:
		r.Outcome = Fail
	case len(c.doubts) > 0:
		r.Outcome = Escalate
	default:
		r.Outcome = Pass
	}
	r.Reasons = slices.Concat(c.fails, c.doubts)
	for _, entries := range [][]Entry{r.Confirmed, r.Unconfirmed, r.Dismissed, r.Waived} {
		slices.SortFunc(entries, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Votes, a.Votes),
				cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Fingerprint, b.Fingerprint))
		})
	}
	slices.SortStableFunc(r.Calibration, func(a, b Calibration) int { return cmp.Compare(b.Claimed, a.Claimed) })
	r.Policy, r.FailedAttacks, r.Headline = c.policyName(), c.failedAttacks(), c.headline()
}

func (c *court) policyName() string {
	switch weighted := slices.ContainsFunc(c.voters, func(b panel.Ballot) bool { return cmp.Or(b.Weight, 1) != 1 }); {
	case len(c.voters) == 0 && len(c.critics) > 0:
		return "critics, " + c.Terms.Consensus.String()
	case len(c.voters) == 0:
		return "witnesses only"
	case len(c.voters) == 3 && !weighted && c.Policy.String() == quorum.Majority().String():
		return "2-of-3"
	}
	return c.Policy.String()
}

func (c *court) failedAttacks() (attacks []string) {
	seen := map[string]bool{"": true}
	add := func(attack string) {
		if attack = strings.TrimSpace(attack); !seen[attack] {
			seen[attack], attacks = true, append(attacks, attack)
		}
	}
	for _, b := range allBallots(c.Ballots, c.Referrals) {
		for _, attack := range b.FailedAttacks {
			add(attack)
		}
		for _, v := range b.Verdicts {
			if v.Answer == quorum.Clear {
				add(v.Case.Attack)
			}
		}
	}
	return attacks
}

func (c *court) headline() string {
	r := c.report
	var sentences []string
	if len(r.Calibration) > 0 {
		moves := make([]string, len(r.Calibration))
		for i, row := range r.Calibration {
			moves[i] = fmt.Sprintf("%s from %s to %s", row.ID, row.Claimed, row.Corrected)
		}
		sentences = append(sentences, "Severity corrected: "+some(moves)+".")
	}
	switch r.Outcome {
	case Pass:
		sentences = append(sentences, "Passed with "+c.counts()+".")
	case Fail:
		sentences = append(sentences, "Failed with "+c.counts()+".")
	default:
		sentences = append(sentences, "Not decided: "+strings.TrimSuffix(strings.SplitN(c.doubts[0], "\n", 2)[0], ".")+".")
	}
	if r.Outcome == Pass && len(c.voters)+len(c.critics) == 0 {
		sentences = append(sentences, "Only tools examined the change; its logic was not reviewed.")
	}
	return strings.Join(sentences, " ")
}

func (c *court) counts() string {
	r := c.report
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", many))
		}
	}
	add(len(r.FailedClaims), "refuted claim", "refuted claims")
	add(len(r.HeldClaims), "claim that held", "claims that held")
	add(countFunc(r.Critics, func(c Critic) bool { return c.Verdict == Fail }), "veto", "vetoes")
	add(countFunc(r.Scores, func(s Rating) bool { return !s.Passed() }), "criterion not met", "criteria not met")
	add(countFunc(r.Scores, func(s Rating) bool { return s.Passed() }), "criterion met", "criteria met")
	add(len(r.Confirmed), "confirmed defect", "confirmed defects")
	if r.Outcome == Pass && len(r.Confirmed) > 0 {
		parts[len(parts)-1] += " below " + c.Terms.FailOn.String()
	} else if len(parts) == 0 {
		parts = append(parts, "no confirmed defect")
	}
	add(len(r.Unconfirmed), "unconfirmed finding", "unconfirmed findings")
	add(len(r.Waived), "waived finding", "waived findings")
	return strings.Join(parts, ", ")
}
