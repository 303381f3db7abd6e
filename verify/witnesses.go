package verify

import (
	"cmp"

	"github.com/crossexam/crossexam/panel"
)

// witnesses lists what tools reported. It is not merged with the voters'
// findings, so that a likeness can neither hide a fact nor borrow its standing.
func (c *court) witnesses() {
	for _, b := range c.Ballots {
		if !b.Witness {
			continue
		}
		if b.Status != panel.Answered && b.Status != panel.Skipped {
			c.doubt("witness %s is absent: %s", b.Name, b.Error)
		}
		for _, f := range b.Findings {
			c.testify(b.Name, f)
		}
	}
}

func (c *court) testify(seat string, f panel.Finding) {
	action, why := ActionNote, "suspected by "+seat
	f.Severity, f.Guess = severity(f), false
	if f.Escalates {
		action, why = ActionEscalate, "left open by "+seat
	} else if !f.Suspected && !f.Cleared {
		action, why, f.Proof = ActionFail, "shown by "+seat, panel.Reproduced
	}
	if set := c.Terms.Actions[f.Rule]; set != "" && set != action {
		action, why = set, why+"; the rule "+f.Rule+" is set to "+string(set)
	}
	e := c.entry(&question{said: []statement{{Finding: f, seat: seat}}})
	switch {
	case f.Cleared || action == ActionOff:
		list(&c.report.Dismissed, e, why)
	case c.waive(e):
	case action == ActionFail:
		c.confirm(e, why)
	default:
		e.Undecided = action == ActionEscalate
		list(&c.report.Unconfirmed, e, why)
		if e.Undecided {
			c.doubt("%s needs a person: %s", e.ID, cmp.Or(e.Title, why))
		}
	}
}
