package verify

import (
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// vetoes counts the critics, each of whom votes once, on the whole change.
func (c *court) vetoes() {
	if len(c.critics) == 0 {
		return
	}
	var open []*question
	entries := map[*question]Entry{}
	for _, said := range c.group(c.findingsOf(c.critics, false)) {
		q := &question{said: said}
		if e := c.entry(q); !slices.ContainsFunc(said, statement.alleges) {
			list(&c.report.Dismissed, e, "no critic raised it")
		} else if !c.waive(e) {
			open, entries[q] = append(open, q), e
		}
	}

	// The question put to the consensus is whether the change may stand, so an
	// approval is the vote that sustains.
	asVote := map[Outcome]quorum.Answer{Pass: quorum.Defect, Fail: quorum.Clear, Escalate: quorum.Absent}
	var approvals []quorum.Vote
	for _, b := range c.critics {
		critic := verdictOf(b, open)
		c.report.Critics = append(c.report.Critics, critic)
		approvals = append(approvals, quorum.Vote{Answer: asVote[critic.Verdict], Weight: b.Weight})
	}
	result := c.Terms.Consensus.Decide(approvals).Result
	c.vetoOpen = result == quorum.Undecided
	for _, critic := range c.report.Critics {
		if critic.Verdict == Fail && result == quorum.Rejected {
			c.fail("%s vetoed the change: %s", critic.Seat, critic.Reason)
		} else if critic.Verdict == Escalate && c.vetoOpen {
			c.doubt("critic %s has not decided: %s", critic.Seat, critic.Reason)
		}
	}
	if result != quorum.Sustained && len(c.fails)+len(c.doubts) == 0 {
		c.doubt("the critics did not reach the consensus %s", c.Terms.Consensus)
	}
	for _, q := range open {
		c.listObjection(q, entries[q], result)
	}
}

// objections returns what the critic b said on q that is grave enough for a veto.
func objections(b panel.Ballot, q *question) []statement {
	return filter(q.said, func(s statement) bool { return s.seat == b.Name && s.alleges() && s.Severity >= b.Veto })
}

func verdictOf(b panel.Ballot, open []*question) Critic {
	var all []statement
	for _, q := range open {
		all = append(all, objections(b, q)...)
	}
	switch counted := filter(all, statement.accuses); {
	case len(counted) > 0:
		reason := slices.MaxFunc(counted, func(x, y statement) int { return int(x.Severity - y.Severity) }).Title
		if len(counted) > 1 {
			reason += fmt.Sprintf(" (and %d more)", len(counted)-1)
		}
		return Critic{b.Name, Fail, reason}
	case len(all) > 0:
		return Critic{b.Name, Escalate, fmt.Sprintf("its veto rests on %s, and %s", all[0].ID, all[0].void())}
	case b.Status != panel.Answered:
		return Critic{b.Name, Escalate, joinNotes(string(b.Status), b.Error)}
	}
	return Critic{b.Name, Pass, fmt.Sprintf("no finding of %s severity or above", b.Veto)}
}

func (c *court) listObjection(q *question, e Entry, approval quorum.Result) {
	var grave []statement
	for _, b := range c.critics {
		grave = append(grave, objections(b, q)...)
	}
	switch {
	case len(grave) == 0:
		list(&c.report.Unconfirmed, e, "below the critic's threshold for a veto")
	case approval == quorum.Rejected && slices.ContainsFunc(grave, statement.accuses):
		list(&c.report.Confirmed, e, "a critic's veto")
	case slices.ContainsFunc(grave, statement.reproduced):
		e.Undecided = true
		list(&c.report.Unconfirmed, e, "the veto did not carry, but its test fails")
		c.doubt("%s is undecided: the veto did not carry, but its test fails", e.ID)
	default:
		e.Undecided = approval == quorum.Undecided
		list(&c.report.Unconfirmed, e, "the veto did not carry")
	}
}
