package verify

import (
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A witness can show that behaviour changed, but not whether that was meant.
// Such a note goes to the voters with the referrals, so that it cannot steer
// their hunt. Their quorum confirms it; short of that it stays a note.

const intentQuestion = "A tool ran the code before and after the change, so the difference is certain. " +
	"It is a real defect only if the change does not mean it."

// asksIntent reports whether a witness's note is to be put to the voters.
func (c *adjudication) asksIntent(e Entry) bool {
	isHunt := len(c.Task.Claims)+len(c.Task.Candidates)+len(c.Task.Criteria) == 0
	return e.Refer && isHunt && len(c.votersOn(e.File)) > 0
}

func (c *adjudication) votersOn(file string) []panel.Ballot {
	return slice.Filter(c.voters, func(b panel.Ballot) bool { return covers(b, file) })
}

// intentCandidates returns the notes as they are put to the voters.
func (c *adjudication) intentCandidates() []panel.Finding {
	return slice.Map(c.intents, func(e Entry) panel.Finding {
		return panel.Finding{
			ID: e.ID, Title: e.Title, File: e.File, Line: e.Line, Location: e.Location,
			Evidence: e.Evidence, Reasoning: intentQuestion,
		}
	})
}

// ruleOnIntents lists the notes, by what the voters said of each.
func (c *adjudication) ruleOnIntents() {
	answers := slice.FlatMap(c.Referrals, func(r Referral) []statement { return c.findingsOf(r.Ballots, true) })
	for _, e := range c.intents {
		said := slice.Filter(answers, func(s statement) bool { return s.ID == e.ID })
		q := &question{seats: c.votersOn(e.File), said: said}
		d := c.Policy.Decide(q.votes(statement.accuses))
		e.Sources = append(e.Sources, q.sources()...)
		if d.Result != quorum.Sustained {
			if q.count(quorum.Clear) > 0 {
				const remark = "no quorum of the voters found it unintended"
				e.Note, e.Remark = joinNotes(e.Note, remark), joinNotes(e.Remark, remark)
			}
			c.report.Unconfirmed = append(c.report.Unconfirmed, e)
			continue
		}
		judged := q.lead()
		c.calibrate(q, &judged)
		e.Severity, e.Reasoning, e.Fix = judged.Severity, judged.Reasoning, judged.Fix
		e.Suspected, e.Proof = false, panel.Reproduced
		e.Votes, e.Voters = q.count(quorum.Defect), names(q.seats)
		e.Note = joinNotes(e.Remark, "the voters found it unintended")
		e.explain(&e.Finding, ByVotes, d.Why, q.plain(c.Policy, d))
		c.confirm(e)
	}
}
