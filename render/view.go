package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// The types here say what a reader is shown, once for all formats. Their text is
// still untrusted: each format escapes it as it draws.

// A tone is what a colour means. Its value is a class of the HTML page.
type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	caution tone = "caution"
	faint   tone = "faint"
	strong  tone = "strong"
)

type cell struct {
	Text string
	Tone tone
}

// A section has a title and any of items, a table, notes and fields.
type section struct {
	Title  string
	Items  []item
	Head   []string
	Rows   [][]cell
	Grid   bool // the cells mean nothing without the head
	Notes  []string
	Fields []field
}

// Empty reports whether there is nothing under the title.
func (s section) Empty() bool { return len(s.Items)+len(s.Rows)+len(s.Notes)+len(s.Fields) == 0 }

type field struct {
	Label, Text string
	Verbatim    bool // its line breaks and spacing matter
}

func appendField(fields []field, more ...field) []field {
	for _, f := range more {
		if strings.TrimSpace(f.Text) != "" {
			fields = append(fields, f)
		}
	}
	return fields
}

// An item is a finding, or the ruling on a claim.
type item struct {
	panel.Finding
	Fingerprint string
	Tally       string // such as "2 of 3 seats"
	Undecided   bool
	Positions   []position
}

// A position is where one seat stood on an item.
type position struct {
	Seat     string
	Vote     cell
	Detail   string // its severity, confidence and proof, and why it was not counted
	Evidence string
}

func entries(r *verify.Report, list []verify.Entry) []item {
	items := make([]item, len(list))
	for i, e := range list {
		it := item{Finding: e.Finding, Fingerprint: InertLine(e.Fingerprint), Undecided: e.Undecided}
		it.Title = cmp.Or(strings.TrimSpace(e.Title), shorten(e.Attack, 100), e.ID)
		seats := electorate(r, e.File, e.Sources)
		it.Positions, it.Tally = positions(seats, e.Sources, e.Finding), fmt.Sprintf("%d of %s", e.Votes, count(len(seats), "seat"))
		it.Note = beyond(e.Note, fmt.Sprintf("%d of %d voted defect", e.Votes, len(seats)))
		if len(seats) == 1 && seats[0].Witness {
			it.Tally, it.Note = "witness "+seats[0].Name, beyond(e.Note, "shown by "+seats[0].Name)
		}
		items[i] = it
	}
	return items
}

func rulings(r *verify.Report, list []verify.Ruling, undecided bool) []item {
	items := make([]item, len(list))
	for i, c := range list {
		seats := electorate(r, "", c.Sources)
		it := item{Finding: c.Finding, Fingerprint: digest(c.Claim), Undecided: undecided, Positions: positions(seats, c.Sources, c.Finding)}
		it.Title, it.Tally = c.Claim, fmt.Sprintf("refuted by %d, cleared by %d of %s", c.RefutedBy, c.ClearedBy, count(len(seats), "seat"))
		it.Note = beyond(c.Note, fmt.Sprintf("%d of %d voted defect", c.RefutedBy, len(seats)))
		if c.RefutedBy == 0 || slices.ContainsFunc(r.HeldClaims, func(held verify.Ruling) bool { return held.ID == c.ID }) {
			it.Severity = 0
		}
		items[i] = it
	}
	return items
}

// beyond returns a note without a first clause that would only repeat the tally.
func beyond(note, tally string) string {
	if first, rest, _ := strings.Cut(note, "; "); first == tally {
		return rest
	}
	return note
}

// electorate returns the seats that had a say on an item: one witness, or the critics, or the voters.
func electorate(r *verify.Report, file string, sources []verify.Source) (seats []panel.Ballot) {
	spoke := func(b panel.Ballot) bool {
		return slices.ContainsFunc(sources, func(s verify.Source) bool { return s.Seat == b.Name })
	}
	voters := true
	if i := slices.IndexFunc(r.Seats, spoke); i >= 0 && r.Seats[i].Witness {
		return r.Seats[i : i+1]
	} else if i >= 0 {
		voters = r.Seats[i].Votes()
	}
	for _, b := range r.Seats {
		if spoke(b) || !b.Witness && b.Votes() == voters && (file == "" || b.Covers(file)) {
			seats = append(seats, b)
		}
	}
	return seats
}

func positions(seats []panel.Ballot, sources []verify.Source, lead panel.Finding) (all []position) {
	for _, b := range seats {
		before := len(all)
		for _, s := range sources {
			if s.Evidence != "" && slices.Contains([]string{lead.Evidence, lead.Reasoning, lead.Attack, lead.Title}, s.Evidence) {
				s.Evidence = "as above"
			}
			if s.Seat == b.Name {
				all = append(all, stated(s))
			}
		}
		switch {
		case len(all) > before:
		case b.Status == panel.Answered:
			all = append(all, position{Seat: b.Name, Vote: cell{"silent", faint}})
		default:
			all = append(all, position{Seat: b.Name, Vote: attendance(b), Evidence: b.Error})
		}
	}
	return all
}

func stated(s verify.Source) position {
	p := position{Seat: s.Seat, Vote: cell{"clear", good}, Evidence: s.Evidence}
	if s.Vote == quorum.Defect {
		p.Vote, p.Detail = cell{"defect", bad}, levelName(s.Severity)
	}
	if s.Confidence != 0 {
		p.Detail = join(", ", p.Detail, s.Confidence.String()+" confidence")
	}
	p.Detail = join(", ", p.Detail, string(s.Proof))
	if s.Referred {
		p.Detail = join(", ", p.Detail, "on referral")
	}
	if s.Void != "" {
		p.Vote, p.Detail = cell{"not counted", faint}, join(", ", p.Vote.Text, p.Detail, s.Void)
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
	return join(", ", it.File, it.Location)
}

// Standing says how well the item is supported.
func (it item) Standing() string {
	if it.Undecided {
		return join(" · ", "undecided", it.Tally, string(it.Proof))
	}
	return join(" · ", it.Tally, string(it.Proof))
}

// Level names the severity; it is empty where none applies.
func (it item) Level() string { return levelName(it.Severity) }

// Fields returns the case that was made, less the parts that were left blank.
func (it item) Fields() []field {
	return appendField(nil,
		field{"Attack", it.Attack, false}, field{"Evidence", it.Evidence, true},
		field{"Why it breaks", it.Reasoning, false}, field{"Fix", it.Fix, false})
}

// Test returns the failing test that a seat offered, if any.
func (it item) Test() []field {
	if it.Repro == nil {
		return nil
	}
	return appendField(nil, field{"Test " + it.Repro.Path, it.Repro.Content, true})
}

func levelName(l panel.Level) string {
	if l == 0 {
		return ""
	}
	return l.String()
}

// outcomeCell words an outcome. Anything but a pass or a fail is undecided.
func outcomeCell(o verify.Outcome, pass, fail, undecided string) cell {
	switch o {
	case verify.Pass:
		return cell{"✓ " + pass, good}
	case verify.Fail:
		return cell{"✗ " + fail, bad}
	}
	return cell{"? " + undecided, caution}
}

func result(o verify.Outcome) cell { return outcomeCell(o, "PASS", "FAIL", "ESCALATE") }

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
