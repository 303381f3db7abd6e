package verify

import (
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// vetoes counts the critics, each of whom votes once, on the whole change.
func (c *adjudication) vetoes() {
	if len(c.critics) == 0 {
		return
	}
	var open []*question
	entries := map[*question]Entry{}
	for _, said := range c.group(c.findingsOf(c.critics, false)) {
		q := &question{said: said}
		q.seat(c.critics)
		if e := c.entry(q); !slices.ContainsFunc(said, statement.alleges) {
			list(&c.report.Dismissed, e, ByCritics, "no critic raised it")
		} else if !c.waive(e, c.waiversFor(e.Finding)[0]) {
			open = append(open, q)
			entries[q] = e
		}
	}

	answers := map[Outcome]quorum.Answer{Pass: quorum.Clear, Fail: quorum.Defect, Escalate: quorum.Absent}
	var votes []quorum.Vote
	for _, b := range c.critics {
		critic := verdictOf(b, open)
		c.report.Critics = append(c.report.Critics, critic)
		votes = append(votes, quorum.Vote{Voter: b.Name, Answer: answers[critic.Verdict], Weight: b.Weight})
	}
	approval := quorum.Approval(c.Terms.Consensus, votes)
	c.vetoOpen = approval == quorum.Undecided
	for _, critic := range c.report.Critics {
		if critic.Verdict == Fail && approval == quorum.Rejected {
			c.object(Cause{Kind: Vetoed, Seats: []string{critic.Seat}, Detail: critic.Reason})
		} else if critic.Verdict == Escalate && c.vetoOpen {
			c.object(Cause{Kind: CriticUndecided, Seats: []string{critic.Seat}, Detail: critic.Reason})
		}
	}
	if approval != quorum.Sustained && len(c.causes) == 0 {
		c.object(Cause{Kind: NoConsensus, Detail: c.Terms.Consensus.String()})
	}
	for _, q := range open {
		c.listObjection(q, entries[q], approval)
	}
}

// objections returns what the critic b said on q that is grave enough for a veto.
func objections(b panel.Ballot, q *question) []statement {
	return slice.Filter(q.said, func(s statement) bool {
		return s.seat == b.Name && s.alleges() && s.Severity >= b.Veto
	})
}

func verdictOf(b panel.Ballot, open []*question) Critic {
	all := slice.FlatMap(open, func(q *question) []statement { return objections(b, q) })
	switch counted := slice.Filter(all, statement.accuses); {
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

func (c *adjudication) listObjection(q *question, e Entry, approval quorum.Result) {
	grave := slice.FlatMap(c.critics, func(b panel.Ballot) []statement { return objections(b, q) })
	switch {
	case len(grave) == 0:
		list(&c.report.Unconfirmed, e, BelowVeto, "below the critic's threshold for a veto")
	case approval == quorum.Rejected && slices.ContainsFunc(grave, statement.accuses):
		list(&c.report.Confirmed, e, ByCritics, "a critic's veto")
	case slices.ContainsFunc(grave, statement.reproduced):
		e.Undecided = true
		list(&c.report.Unconfirmed, e, ByCritics, "the veto did not carry, but its test fails")
		c.object(e.cause(FindingUndecided, "the veto did not carry, but its test fails"))
	default:
		e.Undecided = approval == quorum.Undecided
		list(&c.report.Unconfirmed, e, ByCritics, "the veto did not carry")
	}
}
