package verify

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A statement is what one seat said on one question: a finding, or a verdict's case.
type statement struct {
	panel.Finding
	seat     string
	referred bool // from the fresh seat of a referral
	replaced bool // by what the fresh seat said
}

// statementsOf turns what a seat said into statements, and settles what each
// failing case is worth. It drops the all-clears of an absent seat, which may
// have missed the part that would have changed its mind.
func (c *adjudication) statementsOf(b panel.Ballot, findings []panel.Finding, referred bool) []statement {
	counted := slice.Filter(findings, func(f panel.Finding) bool { return !f.Cleared || b.Status == panel.Answered })
	return slice.Map(counted, func(f panel.Finding) statement {
		hasCase := f.Repro != nil || f.Proof == panel.Stated
		credible := !c.Reproduced && !f.Cleared && !b.ReadOnly && f.Confidence != panel.Low
		if f.Proof == panel.Stated {
			f.Proof = ""
		}
		if f.Proof == "" && hasCase && credible {
			f.Proof = panel.Stated
		}
		f.Severity = severity(f)
		return statement{Finding: f, seat: b.Name, referred: referred}
	})
}

func (c *adjudication) findingsOf(ballots []panel.Ballot, referred bool) []statement {
	return bySeat(slice.FlatMap(ballots, func(b panel.Ballot) []statement {
		return c.statementsOf(b, b.Findings, referred)
	}))
}

// bySeat sorts statements so that the order of the seats changes nothing.
func bySeat(said []statement) []statement {
	slices.SortStableFunc(said, func(a, b statement) int { return cmp.Compare(a.seat, b.seat) })
	return said
}

// void says why the statement casts no vote, or "".
func (s statement) void() string {
	switch {
	case s.replaced:
		return "replaced on referral"
	case s.Cleared:
		return ""
	case s.Guess:
		return "its place is not in the tree"
	case s.Proof == panel.NotReproduced:
		return "its own test passes"
	}
	return ""
}

// alleges reports whether the seat stands by a defect, counted or not.
func (s statement) alleges() bool { return !s.Cleared && !s.replaced }

// accuses reports whether the statement is a vote for a defect.
func (s statement) accuses() bool { return s.alleges() && s.void() == "" }

func (s statement) proven() bool { return s.Proof == panel.Reproduced || s.Proof == panel.Stated }

func (s statement) reproduced() bool { return !s.Cleared && s.Proof == panel.Reproduced }

// support ranks statements by how well they can speak for their question.
func (s statement) support() int {
	rank := slices.Index([]panel.Proof{"", panel.Invalid, panel.NotReproduced, panel.Stated, panel.Reproduced}, s.Proof)
	// Of two tests that fail, the one that lays more at the change's door speaks.
	rank += slices.Index([]panel.Origin{panel.OriginPreExisting, "", panel.OriginNew, panel.OriginRegression}, s.Origin)
	if s.Proof == panel.Reproduced {
		rank += 2
	}
	switch {
	case s.accuses():
		return rank + 40
	case !s.Cleared:
		return rank + 20
	}
	return rank
}

func (s statement) source() Source {
	vote := quorum.Defect
	if s.Cleared {
		vote = quorum.Clear
	}
	return Source{
		Seat: s.seat, ID: s.ID, Vote: vote, Severity: s.Severity, Confidence: s.Confidence,
		Evidence: cmp.Or(s.Evidence, s.Reasoning, s.Attack, s.Title),
		Proof:    s.Proof, Referred: s.referred, Void: s.void(),
	}
}

func (s statement) identity() match.Finding { return identity(s.Finding, s.seat) }

// group merges the statements that are about one defect.
func (c *adjudication) group(all []statement) [][]statement {
	if c.Terms.Likeness == nil {
		return match.Group(all, statement.identity, nil)
	}
	return match.Group(all, statement.identity, func(a, b statement) float64 {
		return c.Terms.Likeness(a.Finding, b.Finding)
	})
}
