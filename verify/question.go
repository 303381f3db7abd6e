package verify

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A question is one finding or claim, with all that was said on it.
type question struct {
	said      []statement    // the most typical first
	seats     []panel.Ballot // who has a vote on it
	candidate *panel.Finding // on a check: what was put to the seats
	isClaim   bool
}

// votes returns one vote a seat. Only statements for which counts holds are defects.
func (q *question) votes(counts func(statement) bool) []quorum.Vote {
	return slice.Map(q.seats, func(b panel.Ballot) quorum.Vote {
		v := quorum.Vote{Voter: b.Name, Weight: b.Weight}
		if b.Status == panel.Answered {
			v.Answer = quorum.Silent
		}
		for _, s := range q.said {
			switch {
			case s.seat != b.Name || s.replaced:
			case counts(s):
				v.Answer = quorum.Defect
				v.Proven = v.Proven || s.proven()
				v.Severity = max(v.Severity, int(s.Severity))
			case s.Cleared && v.Answer != quorum.Defect:
				v.Answer = quorum.Clear
				v.Doubtful = v.Doubtful || q.isClaim && s.Confidence == panel.Low
			}
		}
		return v
	})
}

// seat gives a vote to those of the seats that cover the question's file, or spoke on it.
func (q *question) seat(ballots []panel.Ballot) {
	file := q.lead().File
	q.seats = slice.Filter(ballots, func(b panel.Ballot) bool { return covers(b, file) || q.heardFrom(b) })
}

func (q *question) heardFrom(b panel.Ballot) bool {
	return slices.ContainsFunc(q.said, func(s statement) bool { return s.seat == b.Name })
}

func (q *question) count(answer quorum.Answer) int {
	return slice.Count(q.votes(statement.accuses), func(v quorum.Vote) bool { return v.Answer == answer })
}

// decide applies the policy, and the rules that hold under every policy.
func (q *question) decide(policy quorum.Policy) quorum.Decision {
	if len(q.seats) == 0 {
		return quorum.Decision{Final: true, Why: "no voting seat examined it"}
	}
	d := policy.Decide(q.votes(statement.accuses))
	if d.Result != quorum.Rejected {
		return d
	}
	undecided := func(why string) quorum.Decision { return quorum.Decision{Why: d.Why + ", but " + why} }
	if slices.ContainsFunc(q.said, statement.reproduced) {
		return undecided("its test fails")
	}
	if alleged := policy.Decide(q.votes(statement.alleges)); alleged.Result == quorum.Sustained || !alleged.Final {
		if i := slices.IndexFunc(q.said, func(s statement) bool { return s.alleges() && !s.accuses() }); i >= 0 {
			return undecided("it could reach quorum with a vote that was set aside: " + q.said[i].void())
		}
	}
	if (q.isClaim || q.candidate != nil) && 2*q.count(quorum.Clear) <= len(q.seats) {
		return undecided("no majority cleared it")
	}
	return d
}

// plain reports whether the numbers of the votes tell all that there is to d.
func (q *question) plain(policy quorum.Policy, d quorum.Decision) bool {
	return quorum.OnlyCounts(policy) && d.Result != quorum.Undecided && q.count(quorum.Absent) == 0
}

// split reports whether every seat has spoken, and they disagree in a way that the policy leaves open.
func (q *question) split(d quorum.Decision) bool {
	return d.Result == quorum.Undecided && d.Final && q.count(quorum.Defect) > 0 && q.count(quorum.Clear) > 0
}

// rehear adds what fresh seats said. It replaces their first word, unless that
// was proven; a seat that gave no new word keeps its first.
func (q *question) rehear(fresh []statement) {
	for i, s := range q.said {
		answered := slices.ContainsFunc(fresh, func(f statement) bool { return f.seat == s.seat && f.void() == "" })
		q.said[i].replaced = !s.referred && answered && !s.proven()
	}
	q.said = append(q.said, fresh...)
}

// lead returns the finding that speaks for the question.
func (q *question) lead() panel.Finding {
	if len(q.said) == 0 && q.candidate == nil {
		return panel.Finding{}
	} else if len(q.said) == 0 {
		lead := *q.candidate
		lead.Severity = severity(lead)
		return lead
	}
	lead := slices.MaxFunc(q.said, func(a, b statement) int { return cmp.Compare(a.support(), b.support()) }).Finding
	if c := q.candidate; c != nil {
		lead.ID, lead.Title = c.ID, cmp.Or(c.Title, lead.Title)
	}
	return lead
}

func (q *question) sources() []Source {
	return append([]Source{}, slice.Map(bySeat(slices.Clone(q.said)), statement.source)...) // never null in JSON
}
