package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// conclude turns the causes into an outcome, and puts the report in order.
func (c *adjudication) conclude() {
	r := c.report
	r.Outcome = Pass
	r.object(slice.Filter(c.causes, func(cause Cause) bool { return cause.Kind.Fails() })...)
	r.object(slice.Filter(c.causes, func(cause Cause) bool { return !cause.Kind.Fails() })...)
	for _, entries := range [][]Entry{r.Confirmed, r.Unconfirmed, r.Dismissed, r.Waived} {
		slices.SortFunc(entries, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Votes, a.Votes),
				cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Fingerprint, b.Fingerprint))
		})
	}
	slices.SortStableFunc(r.Calibration, func(a, b Calibration) int { return cmp.Compare(b.Claimed, a.Claimed) })
	r.Policy = c.policyName()
	r.FailedAttacks = c.failedAttacks()
	r.Headline = c.headline()
}

// enforce holds a report to the parts of the hearing that bind every
// adjudicator: the probe, the earlier review, Terms.Unruled and CutShort. It returns r.
func (h Hearing) enforce(r *Report) *Report {
	r.Probe = cmp.Or(h.Probe, r.Probe)
	counted := r.Outcome
	if h.Earlier != nil && r.Followup == nil {
		c := &adjudication{Hearing: h, report: r, renamed: renames(h.Subject.Files)}
		c.followUp()
		r.object(c.causes...)
	}
	r.object(slice.Filter(probeCauses(h.Probe), func(c Cause) bool {
		return counted == Pass || !slices.Contains(r.Reasons, c.worded().Reason)
	})...)
	if r.Outcome == Pass && h.CutShort != "" {
		r.object(Cause{Kind: CutShort, Detail: h.CutShort})
	}
	if r.Outcome == Pass && h.Terms.Unruled != nil {
		if criteria := h.Terms.Unruled(r); len(criteria) > 0 {
			r.object(Cause{Kind: CriteriaUnruled, Detail: fmt.Sprintf("%q", criteria)})
		}
	}
	if r.Outcome != counted {
		r.Headline = r.verdict(0)
	}
	return r
}

// ProbeReport returns a report that holds only the result of a probe. It fails
// if a check failed, and escalates if one could not be made, or if nothing was checked.
func ProbeReport(result *probe.Result) *Report {
	r := &Report{Task: "probe", Probe: result, Outcome: Pass}
	r.object(probeCauses(result)...)
	checks := len(result.Outline())
	r.Headline = fmt.Sprintf("%d of %s green.", checks-len(r.Causes), say.Count(checks, "check"))
	if checks == 0 {
		r.object(Cause{Kind: OtherCause, Detail: "nothing was checked"})
		r.Headline = r.verdict(0)
	}
	return r
}

func (c *adjudication) policyName() string {
	weighted := slices.ContainsFunc(c.voters, func(b panel.Ballot) bool { return cmp.Or(b.Weight, 1) != 1 })
	switch {
	case len(c.voters) == 0 && len(c.critics) > 0:
		return "critics, " + c.Terms.Consensus.String()
	case len(c.voters) == 0:
		return "witnesses only"
	case len(c.voters) == 3 && !weighted && c.Policy == quorum.Majority():
		return "2-of-3"
	}
	return c.Policy.String()
}

// failedAttacks returns each attack that some seat tried in vain, once.
func (c *adjudication) failedAttacks() (attacks []string) {
	for _, b := range allBallots(c.Ballots, c.Referrals) {
		attacks = append(attacks, b.FailedAttacks...)
		for _, v := range slice.Filter(b.Verdicts, func(v panel.Verdict) bool { return v.Answer == quorum.Clear }) {
			attacks = append(attacks, v.Case.Attack)
		}
	}
	return unique.Texts(attacks)
}
