package loop

import (
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// Report returns the last round's report, with the loop's outcome, its rounds and
// its summary. It is a pass only once the loop is complete. The caller owns it.
//
// The text of the diff is not saved, so a report has it only in the process that
// ran the round.
func (s *Session) Report() *verify.Report {
	st := s.st
	r := s.bareReport(verify.Escalate, "no round has been judged")
	if st.Report != nil {
		r = deep.Copy(st.Report)
	}
	if st.Status == escalated {
		r.Outcome = verify.Escalate
	}
	if st.Reason != "" {
		r.Reasons = slices.Insert(r.Reasons, 0, st.Reason)
		r.Causes = slices.Insert(r.Causes, 0, causeOf(st.Reason))
		r.Headline = sentence(st.Reason) + " " + r.Headline
	}
	used := min(len(st.Rounds), st.tries())
	r.Loop = &verify.LoopSummary{
		Preset: st.Preset, Status: st.Status, Used: used, Left: st.tries() - used,
		Downgraded: st.Downgraded, Costs: slices.Clone(st.Costs),
	}
	if st.Downgraded {
		r.Headline += " The budget was spent, and the review was downgraded to one seat."
	}
	for _, round := range st.Rounds {
		r.Rounds = append(r.Rounds, deep.Copy(round.Round))
	}
	for _, c := range criteriaOf(st.Contract) {
		if slices.Contains(st.last().Met, c.Name) {
			r.Loop.Met = append(r.Loop.Met, c.Name)
		} else {
			r.Loop.Unmet = append(r.Loop.Unmet, c.Name)
		}
	}
	return r
}

// bareReport returns a report that no seat had a part in.
func (s *Session) bareReport(outcome verify.Outcome, reasons ...string) *verify.Report {
	return &verify.Report{
		Outcome: outcome, Causes: slice.Map(reasons, causeOf), Reasons: reasons, Headline: sentence(reasons[0]),
		Description: strings.SplitN(s.request().Description, "\n", 2)[0], Base: s.st.Base,
	}
}

func causeOf(reason string) verify.Cause {
	return verify.Cause{Kind: verify.OtherCause, Detail: reason, Reason: reason}
}

// sentence makes one of a reason, which starts with an English word.
func sentence(reason string) string { return strings.ToUpper(reason[:1]) + reason[1:] + "." }
