package loop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Plan is what a person approves.
type Plan struct {
	Goal     string
	Scope    string   // empty unless it was negotiated
	Files    []string // likewise
	Contract *contract.Contract
	Claims   []string
	MustPass []string // tests

	Base   string // the commit that every round is compared with
	Preset string
	Seats  []panel.Seat
	Tries  int
	Ending Ending

	// Estimate is a rough cost of the seats for one round, without the author's.
	// It is zero where no seat can tell.
	Estimate panel.Usage

	// Objections are those of the plan's review that the planner did not meet.
	Objections []string
}

// String returns the plan as text for a terminal. The wording may change in any release.
func (p Plan) String() string {
	return p.work() +
		field("Seats:", strings.Join(slice.Map(p.Seats, describeSeat), ", ")) +
		field("Base:", p.Base) +
		field("Budget:", fmt.Sprintf("%d tries under the preset %s, then %s", p.Tries, p.Preset, p.Ending)) +
		field("Estimate:", p.estimate()) +
		field("Objections:", p.Objections...)
}

// work describes what is to be done, which is the part that seats review.
func (p Plan) work() string {
	return field("Goal:", p.Goal) +
		field("Feature:", cmp.Or(p.Contract, &contract.Contract{}).Feature) +
		field("Scope:", p.Scope) +
		field("Files:", strings.Join(p.Files, ", ")) +
		field("Criteria:", slice.Map(criteriaOf(p.Contract), describeCriterion)...) +
		field("Claims:", p.Claims...) +
		field("Must pass:", strings.Join(p.MustPass, ", "))
}

func field(label string, lines ...string) (text string) {
	for _, line := range lines {
		line = oneLine(line)
		if line != "" {
			text, label = text+fmt.Sprintf("%-11s %s\n", label, line), ""
		}
	}
	return text
}

func describeCriterion(c contract.Criterion) string {
	text := "- " + claimOf(c)
	if c.Critic != "" {
		text += " [" + c.Critic + "]"
	}
	if c.HasSlots() {
		text += " [probed]"
	}
	return text
}

func describeSeat(s panel.Seat) string {
	switch {
	case s.Witness:
		return s.Name + " (witness)"
	case s.Veto != 0:
		return fmt.Sprintf("%s (vetoes from %s)", s.Name, s.Veto)
	}
	return s.Name
}

func (p Plan) estimate() string {
	e := p.Estimate
	switch {
	case e.Tokens() == 0:
		return ""
	case e.Unpriced:
		return fmt.Sprintf("about %d tokens a round for the seats; a model has no price", e.Tokens())
	}
	return fmt.Sprintf("about %d tokens and $%.2f a round for the seats, $%.2f if every try is used",
		e.Tokens(), e.Cost, e.Cost*float64(p.Tries))
}
