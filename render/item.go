package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// An item is a finding, or the ruling on a claim.
type item struct {
	panel.Finding
	Fingerprint string
	Tally       string // such as "2 of 3 seats"
	Undecided   bool
	Advice      bool // it is confirmed, and blocks nothing
	Positions   []position
	Witness     bool
	Depth       depth
}

// A depth is how much of an item the compact formats show.
type depth int

const (
	titleOnly    depth = iota
	withEvidence       // a minor note
	wholeCase
)

// A position is where one seat stood on an item.
type position struct {
	Seat     string
	Vote     cell
	Detail   string // its severity, confidence and proof, and why it was not counted
	Evidence string
}

func entries(r *verify.Report, list []verify.Entry) (items []item) {
	for _, e := range list {
		it := newItem(r, e.Finding, e.Grounds, e.Sources)
		it.Fingerprint = InertLine(e.Fingerprint)
		it.Undecided = e.Undecided
		it.Advice = e.Advice
		it.Title = cmp.Or(strings.TrimSpace(e.Title), shorten(e.Attack, 100), e.ID)
		it.Tally = fmt.Sprintf("%d of %s", e.Votes, say.Count(cmp.Or(len(e.Voters), len(r.Seats)), "seat"))
		if e.Witness {
			it.Tally = "witness " + say.Join(", ", e.Voters...)
		}
		if e.Basis == verify.ByRerun {
			it.Tally = "still open"
			it.Positions = nil // they were taken in an earlier review
		}
		items = append(items, it)
	}
	return items
}

// rulings returns claims that all had the given result.
func rulings(r *verify.Report, list []verify.Ruling, result verify.Outcome) (items []item) {
	for _, c := range list {
		it := newItem(r, c.Finding, c.Grounds, c.Sources)
		it.Fingerprint = match.Digest(c.Claim)
		it.Undecided = result == verify.Escalate
		it.Title = c.Claim
		seats := say.Count(cmp.Or(len(c.Voters), len(r.Seats)), "seat")
		it.Tally = fmt.Sprintf("refuted by %d, cleared by %d of %s", c.RefutedBy, c.ClearedBy, seats)
		if c.RefutedBy == 0 || result == verify.Pass {
			it.Severity = 0
		}
		items = append(items, it)
	}
	return items
}

func newItem(r *verify.Report, f panel.Finding, g verify.Grounds, sources []verify.Source) item {
	if g.Basis != "" {
		f.Note = g.Remark
	}
	it := item{Finding: f, Witness: g.Witness}
	if g.Witness {
		it.Proof = "" // what a tool reports is no vote, and was not tried again
		return it
	}
	for _, b := range r.Seats {
		own := slice.Filter(sources, func(s verify.Source) bool { return s.Seat == b.Name })
		for _, s := range own {
			it.Positions = append(it.Positions, stated(s, f))
		}
		if len(own) == 0 && slices.Contains(g.Voters, b.Name) {
			it.Positions = append(it.Positions, unstated(b))
		}
	}
	return it
}

func unstated(b panel.Ballot) position {
	if b.Status == panel.Answered {
		return position{Seat: b.Name, Vote: cell{"silent", faint}}
	}
	return position{Seat: b.Name, Vote: attendance(b), Evidence: b.Error}
}

func stated(s verify.Source, lead panel.Finding) position {
	p := position{Seat: s.Seat, Vote: cell{"clear", good}, Evidence: s.Evidence}
	shown := []string{lead.Evidence, lead.Reasoning, lead.Attack, lead.Title}
	if s.Evidence != "" && slices.Contains(shown, s.Evidence) {
		p.Evidence = "as above"
	}
	if s.Vote == quorum.Defect {
		p.Vote, p.Detail = cell{"defect", bad}, s.Severity.String()
	}
	if s.Confidence != 0 {
		p.Detail = say.Join(", ", p.Detail, s.Confidence.String()+" confidence")
	}
	p.Detail = say.Join(", ", p.Detail, string(s.Proof))
	if s.Referred {
		p.Detail = say.Join(", ", p.Detail, "on referral")
	}
	if s.Void != "" {
		p.Vote, p.Detail = cell{"not counted", faint}, say.Join(", ", p.Vote.Text, p.Detail, s.Void)
	}
	return p
}

func attendance(b panel.Ballot) cell {
	switch b.Status {
	case panel.Answered:
		return cell{"answered", good}
	case panel.Skipped:
		return cell{"skipped", faint}
	}
	return cell{"absent", caution}
}

// Place returns file:line, or as much of it as is known.
func (it item) Place() string {
	if it.File != "" && it.Line > 0 {
		return fmt.Sprintf("%s:%d", it.File, it.Line)
	}
	return say.Join(", ", it.File, it.Location)
}

// Standing says how well the item is supported.
func (it item) Standing() string {
	if it.Undecided && !it.Witness {
		return say.Join(" · ", "undecided", it.Tally, string(it.Proof), string(it.Origin))
	}
	return say.Join(" · ", it.Tally, string(it.Proof), string(it.Origin))
}

// Level names the severity; it is empty where none applies.
func (it item) Level() string { return it.Severity.String() }

// Fields returns the case that was made, less the parts that were left blank.
func (it item) Fields() []field {
	return appendField(nil,
		field{"Attack", it.Attack, false}, field{"Evidence", it.Evidence, true},
		field{"Why it breaks", it.Reasoning, false}, field{"Fix", it.Fix, false}, it.suggested())
}

// suggested returns the patch that was tried, or a blank field.
func (it item) suggested() field {
	s := it.Suggestion
	if s == nil {
		return field{}
	}
	label := fmt.Sprintf("Tested fix for %s:%d-%d", s.File, s.Line, s.EndLine)
	return field{label, cmp.Or(s.Text, "(delete these lines)"), true}
}

// shownFields returns as much of the case as the item's depth allows.
func (it item) shownFields() []field {
	if it.Depth == withEvidence {
		return appendField(nil, field{"Evidence", it.Evidence, true})
	}
	return it.Fields()
}

// Test returns the failing test that a seat offered, if any.
func (it item) Test() []field {
	if it.Repro == nil {
		return nil
	}
	return appendField(nil, field{"Test " + it.Repro.Path, it.Repro.Content, true})
}
