package verify

import (
	"cmp"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// witnesses lists what tools reported. It is not merged with the voters'
// findings, so that a likeness can neither hide a fact nor borrow its standing.
func (c *adjudication) witnesses() {
	for _, b := range slice.Filter(c.Ballots, func(b panel.Ballot) bool { return b.Witness }) {
		if b.Status != panel.Answered && b.Status != panel.Skipped {
			c.object(Cause{Kind: WitnessAbsent, Seats: []string{b.Name}, Detail: b.Error})
		}
		waivers := c.waiversFor(b.Findings...)
		for i, f := range b.Findings {
			c.listFact(b, f, waivers[i])
		}
	}
}

// listFact lists a witness's finding by the action of its rule.
func (c *adjudication) listFact(b panel.Ballot, f panel.Finding, waiver *Waiver) {
	action, verb := ActionNote, "noted"
	f.Severity = severity(f)
	f.Guess = false
	if f.Escalates {
		action, verb = ActionEscalate, "left open"
	} else if !f.Suspected && !f.Cleared {
		action, verb = ActionFail, "shown"
		f.Proof = panel.Reproduced
	}
	basis := ByWitness
	if set := c.actionOn(f, action); set != action {
		action, basis = set, ByAction
		f.Note = joinNotes("the rule "+f.Rule+" is set to "+string(set), f.Note)
	}
	e := c.entry(&question{said: []statement{{Finding: f, seat: b.Name}}, seats: []panel.Ballot{b}})
	e.Witness = true
	dismissed := f.Cleared || action == ActionOff
	if !dismissed && c.waive(e, waiver) {
		return
	}
	e.explain(&e.Finding, basis, verb+" by "+b.Name, true)
	switch {
	case dismissed:
		c.report.Dismissed = append(c.report.Dismissed, e)
	case action == ActionFail:
		c.confirm(e)
	case action == ActionNote && basis == ByWitness && c.asksIntent(e):
		c.intents = append(c.intents, e)
	case action == ActionEscalate:
		e.Undecided = true
		c.object(e.cause(NeedsPerson, cmp.Or(e.Title, e.Note)))
		fallthrough
	default:
		c.report.Unconfirmed = append(c.report.Unconfirmed, e)
	}
}
