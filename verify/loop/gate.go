package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

var errClaims = errors.New("only the reverify preset takes claims: use it, or make them criteria of a contract")

func judges(s panel.Seat) bool { return !s.Witness }

func criteriaOf(c *contract.Contract) []contract.Criterion {
	if c == nil {
		return nil
	}
	return c.Criteria
}

func scoredGate(t Trial) (Exam, error) {
	v, c, claims := t.Verifier, t.Contract, t.Claims
	switch {
	case len(claims) > 0:
		return Exam{}, errClaims
	case !slices.ContainsFunc(v.Panel.Seats, panel.Seat.Votes):
		return Exam{}, errors.New("a scored loop needs an evaluator, and tools give no scores: " +
			"seat a model or a command, or use the reverify preset")
	case len(criteriaOf(c)) == 0:
		return Exam{}, errors.New("a scored loop needs criteria: give a contract, or a goal and a planner")
	}
	verdict := func(r *verify.Report, c contract.Criterion) verify.Outcome {
		i := slices.IndexFunc(r.Scores, func(s verify.Rating) bool { return s.Criterion == c.Name && s.Score > 0 })
		if i < 0 {
			return verify.Escalate
		} else if !r.Scores[i].Passed() {
			return verify.Fail
		}
		return verify.Pass
	}
	return Exam{v, panel.Rate(c.Criteria...), verdict}, nil
}

func claimOf(c contract.Criterion) string { return c.Name + ": " + c.Description }

func reverifyGate(t Trial) (Exam, error) {
	v, c, claims := t.Verifier, t.Contract, slices.Clone(t.Claims)
	numbers := map[string]int{} // of the criteria's claims
	for _, criterion := range criteriaOf(c) {
		if !criterion.HasSlots() {
			claims = append(claims, claimOf(criterion))
			numbers[criterion.Name] = len(claims)
		}
	}
	if len(claims) > 0 && !slices.ContainsFunc(v.Panel.Seats, panel.Seat.Votes) {
		return Exam{}, fmt.Errorf(
			"tools cannot judge %q: seat a model or a command, or make it a criterion with slots", claims[0])
	}
	verdict := func(r *verify.Report, c contract.Criterion) verify.Outcome {
		if c.HasSlots() { // slots are the probe's to judge
			return verify.Pass
		}
		return r.Claim(numbers[c.Name])
	}
	task := panel.Hunt()
	if len(claims) > 0 {
		task = panel.Refute(claims...)
	}
	return Exam{v, task, verdict}, nil
}

func criticsGate(t Trial) (Exam, error) {
	v, c, claims := t.Verifier, t.Contract, t.Claims
	seats := named(v.Panel.Seats)
	first := slices.IndexFunc(seats, judges)
	if len(claims) > 0 {
		return Exam{}, errClaims
	} else if first < 0 {
		return Exam{}, errors.New("a critics loop needs a critic, and tools are none: seat a model or a command")
	}
	owner := func(c contract.Criterion) string {
		if slices.ContainsFunc(seats, func(s panel.Seat) bool { return judges(s) && s.Name == c.Critic }) {
			return c.Critic
		}
		return seats[first].Name
	}
	for i, seat := range seats {
		if judges(seat) {
			own := slices.DeleteFunc(slices.Clone(criteriaOf(c)),
				func(c contract.Criterion) bool { return owner(c) != seat.Name })
			seats[i].Veto, seats[i].Lens = cmp.Or(seat.Veto, panel.Low), answeringFor(seat.Lens, own)
		}
	}
	v.Panel.Seats, v.Policy = seats, nil
	if c != nil && v.Terms.Consensus != nil && v.Terms.Consensus != quorum.Unanimous() {
		v.EarlyStop = false // it could pass the change before some criterion's critic has been asked
	}
	verdict := func(r *verify.Report, c contract.Criterion) verify.Outcome {
		return verdictOf(r.Critics, owner(c))
	}
	return Exam{v, panel.Hunt(), verdict}, nil
}

// named returns a copy of seats in which each has a name of its own.
func named(seats []panel.Seat) []panel.Seat {
	seats = slices.Clone(seats)
	taken := unique.Names{}
	for i, seat := range seats {
		seats[i].Name = taken.Take(cmp.Or(seat.Name, lensOr(seat.Lens).Brief(panel.Subject{}).Name, "seat"))
	}
	return seats
}

func lensOr(lens panel.Lens) panel.Lens { return cmp.Or[panel.Lens](lens, panel.General) }

// answeringFor adds a critic's criteria to its lens.
func answeringFor(lens panel.Lens, criteria []contract.Criterion) panel.Lens {
	if len(criteria) == 0 {
		return lens
	}
	return panel.LensFunc(func(s panel.Subject) panel.Brief {
		brief := lensOr(lens).Brief(s)
		brief.Focus += "\n\nYou also answer for these criteria. Report each one that the change does not meet " +
			"as a critical finding, with the criterion's name as its id:"
		for _, c := range criteria {
			brief.Focus += "\n- " + secret.Mask(claimOf(c))
		}
		return brief
	})
}

// downgraded returns v with its witnesses and its first other seat.
func downgraded(v verify.Verifier) verify.Verifier {
	first := slices.IndexFunc(v.Panel.Seats, judges)
	var seats []panel.Seat
	for i, seat := range v.Panel.Seats {
		if i == first || seat.Witness {
			seats = append(seats, seat)
		}
	}
	v.Panel.Seats = seats
	v.Policy, v.Terms.Consensus = nil, nil
	return v
}

// asVoters returns a verifier in which v's voters and critics vote by majority,
// for the questions that a loop puts beside its rounds. A nil lens keeps their own.
func asVoters(v verify.Verifier, lens panel.Lens) verify.Verifier {
	p := v.Panel
	p.Seats = slices.DeleteFunc(named(p.Seats), func(s panel.Seat) bool { return s.Witness })
	for i := range p.Seats {
		p.Seats[i].Veto, p.Seats[i].Paths = 0, nil
		if lens != nil {
			p.Seats[i].Lens = lens
		}
	}
	return verify.Verifier{Panel: p, Deadline: v.Deadline}
}
