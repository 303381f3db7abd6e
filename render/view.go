package render

import (
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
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

// texts returns a row of cells with no tone.
func texts(all ...string) []cell {
	return slice.Map(all, func(text string) cell { return cell{Text: text} })
}

// A section has a title and any of items, a table, notes and fields.
type section struct {
	Title  string
	Items  []item
	Status cell // of each of the items, in a word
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

// appendField adds those of more that are not blank.
func appendField(fields []field, more ...field) []field {
	return append(fields, slice.Filter(more, func(f field) bool { return strings.TrimSpace(f.Text) != "" })...)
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
