package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/history"
)

// Markdown writes the full review as a document.
type Markdown struct {
	Milestone string // shown in the table at the top; empty means none
	Hide      Hide
}

// Render implements [verify.Renderer].
func (m Markdown) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	return emit(w, m.Document(r, history.Round{}))
}

// Document returns the review as a saved round, for [history.Rounds.Save]. Its
// checklist accounts for the defects of the rounds before.
func (m Markdown) Document(r *verify.Report, round history.Round) string {
	d := new(markdown)
	title := say.Join(": ", "Adversarial Review", prose(r.Description))
	if round.Number > 1 {
		title += fmt.Sprintf(" (round %d)", round.Number)
	}
	d.block("# " + title)
	d.block(posture(r))
	d.block(m.facts(r))
	d.block("## Verdict")
	d.block(cmp.Or(prose(r.Headline), result(r.Outcome).Text))
	d.body(reasonsSection(r))

	found := listsOf(r)
	d.always(found.confirmed)
	d.sections(found.questions, found.advice, found.noted)
	d.always(calibrationSection(r))
	if len(r.FailedClaims)+len(r.HeldClaims)+len(r.UndecidedClaims) > 0 {
		d.always(found.refuted)
	}
	d.sections(found.undecided, found.held)
	d.always(found.unconfirmed)
	d.sections(found.waived, found.dismissed)
	d.always(attacksSection(r))
	d.sections(slices.Concat(gateSections(r, true), contextSections(r, m.Hide), []section{seatsSection(r, m.Hide)})...)
	d.block("## Actions Taken")
	d.block(cmp.Or(checklist(r, round), none))
	return inert.Disarm(strings.TrimSuffix(d.String(), "\n"))
}

const none = "_None._"

func posture(r *verify.Report) string {
	if len(r.Seats) == 0 {
		return ""
	}
	names := slice.Map(r.Seats, func(b panel.Ballot) string { return b.Name })
	return fmt.Sprintf("%s (%s), in isolation. Posture: reject by default. Gate: %s.",
		say.Count(len(names), "seat"), prose(strings.Join(names, ", ")), prose(r.Policy))
}

func (m Markdown) facts(r *verify.Report) string {
	table := "| Field | Value |\n|---|---|\n"
	for _, row := range [][2]string{
		{"Milestone", m.Milestone}, {"Diff", say.Join(", ", revisions(r), extent(r))}, {"Date", date(r)},
		{"Mode", r.Task}, {"Gate", r.Policy},
	} {
		table += fmt.Sprintf("| %s | %s |\n", row[0], cmp.Or(prose(row[1]), "none"))
	}
	return table + "| Result | **" + result(r.Outcome).Text + "** |"
}

// markdown builds a document of blocks. All its methods but block escape what they are given.
type markdown struct{ strings.Builder }

func (d *markdown) block(text string) {
	if text != "" {
		d.WriteString(strings.TrimSuffix(text, "\n") + "\n\n")
	}
}

// always writes a section that the document has even when it is empty.
func (d *markdown) always(s section) {
	d.block("## " + s.Title)
	if s.Empty() {
		d.block(none)
	}
	d.body(s)
}

func (d *markdown) sections(all ...section) {
	for _, s := range all {
		if !s.Empty() {
			d.always(s)
		}
	}
}

func (d *markdown) body(s section) {
	for _, it := range s.Items {
		d.item(it)
	}
	d.table(s.Head, s.Rows)
	d.block(strings.Join(slice.Map(s.Notes, func(note string) string { return "- " + prose(note) }), "\n"))
	d.fields(s.Fields)
}

func (d *markdown) item(it item) {
	d.block("### " + heading(it))
	label := map[bool]string{false: "Votes", true: "Source"}[it.Witness]
	d.block(say.Join("\n", labelled("- ", label, prose(it.Standing())), labelled("- ", "Location", code(it.Place())),
		labelled("- ", "ID", code(it.ID)), labelled("- ", "Ruling", prose(it.Note))))
	d.fields(append(it.Fields(), it.Test()...))
	if len(it.Positions) > 1 || it.Undecided {
		d.table([]string{"seat", "position", "evidence"}, slice.Map(it.Positions, func(at position) []cell {
			return texts(at.Seat, say.Join(": ", at.Vote.Text, at.Detail), shorten(at.Evidence, briefChars))
		}))
	}
}

func (d *markdown) fields(all []field) {
	for _, f := range all {
		if f.Verbatim {
			d.block("**" + prose(f.Label) + ":**")
			d.block(fenced(f.Text))
		} else {
			d.block(labelled("", prose(f.Label), prose(f.Text)))
		}
	}
}

func (d *markdown) table(head []string, rows [][]cell) {
	if len(rows) == 0 {
		return
	}
	for _, name := range head {
		d.WriteString("| " + capital(name) + " ")
	}
	d.WriteString("|\n" + strings.Repeat("|---", len(head)) + "|\n")
	for _, row := range rows {
		for _, c := range row {
			d.WriteString("| " + say.Join(" ", marks[c.Text], prose(c.Text)) + " ")
		}
		d.WriteString("|\n")
	}
	d.WriteString("\n")
}

func heading(it item) string {
	return say.Join(" ", marks[it.Level()], say.Join(": ", capital(it.Level()), prose(it.Title)))
}

// marks are the signs of the severities, by name.
var marks = map[string]string{"critical": "🔴", "high": "🟠", "medium": "🟡", "low": "⚪"}

func labelled(prefix, label, text string) string {
	if text == "" {
		return ""
	}
	return prefix + "**" + label + ":** " + text
}

func capital(word string) string {
	if word == "" || word[0] < 'a' || word[0] > 'z' {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
