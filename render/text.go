package render

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// Text writes a compact report for a terminal or a log.
type Text struct {
	Color bool // use ANSI colours; see [WantsColor]
	Width int  // columns that prose is wrapped to; zero means 100

	// Detailed shortens nothing, and adds every seat's position, the tests that
	// were offered, dismissed findings, failed attacks and the changed files.
	Detailed bool

	Hide Hide
}

// WantsColor reports whether f is a terminal whose user has not turned colour
// off, with NO_COLOR or TERM=dumb.
func WantsColor(f *os.File) bool {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	if runtime.GOOS == "windows" && os.Getenv("WT_SESSION")+os.Getenv("TERM") == "" {
		return false // the old console prints escapes as they are
	}
	info, err := f.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}

// Render implements [verify.Renderer].
func (t Text) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	p := &printer{Text: t}
	p.Width = max(cmp.Or(t.Width, 100), 40)
	p.hang(0, result(r.Outcome), 0, cell{r.Description, strong})
	p.hang(2, cell{}, 0, cell{Text: r.Headline})
	p.hang(2, cell{}, 0, cell{scope(r), faint})
	found := listsOf(r)
	sections := slices.Concat(
		[]section{reasonsSection(r)}, found.open(), []section{calibrationSection(r)}, gateSections(r, t.Detailed))
	if t.Detailed {
		sections = append(sections, found.dismissed, attacksSection(r))
	}
	if t.Detailed && len(r.Rounds) == 0 {
		sections = append(sections, filesSection(r))
	}
	for _, s := range slices.Concat(sections, contextSections(r, t.Hide), []section{seatsSection(r, t.Hide)}) {
		p.section(s)
	}
	return emit(w, p.out.String())
}

// What the compact form shows of a list, of verbatim text, and of prose.
const (
	briefRows  = 30
	briefLines = 10
	briefChars = 600
)

func (p *printer) section(s section) {
	if s.Empty() {
		return
	}
	p.line("\n" + p.paint(cell{s.Title[:1] + strings.ToLower(s.Title[1:]), strong}))
	p.items(s.Items)
	rows, moreRows := brief(p, s.Rows, briefRows)
	if len(rows) > 0 && s.Grid {
		head := slice.Map(s.Head, func(name string) cell { return cell{name, faint} })
		rows, moreRows = append([][]cell{head}, s.Rows...), 0
	}
	p.table(2, rows)
	notes, moreNotes := brief(p, s.Notes, briefRows)
	for _, note := range notes {
		p.hang(2, cell{"-", faint}, 2, cell{Text: p.clip(note)})
	}
	p.more(2, moreRows+moreNotes)
	for _, f := range s.Fields {
		p.out.WriteString("\n")
		p.hang(2, cell{}, 0, cell{f.Label, faint})
		p.verbatim(4, "", 0, f.Text, briefLines)
	}
}

// items prints findings or claims, each as deep as it asks for.
func (p *printer) items(items []item) {
	indent := 2
	for _, it := range items {
		indent = max(indent, 2+width(badge(it).Text)+2)
	}
	for i, it := range items {
		if p.Detailed {
			it.Depth = wholeCase
		}
		if i > 0 && max(it.Depth, items[i-1].Depth) == wholeCase {
			p.line("")
		}
		p.hang(2, badge(it), indent-2, cell{p.clip(it.Title), strong})
		p.hang(indent, cell{Text: it.Place()}, 0, cell{say.Join(" · ", it.ID, it.Standing()), faint})
		p.hang(indent, cell{}, 0, cell{p.clip(it.Note), faint})
		if it.Depth > titleOnly {
			p.argument(indent, it)
		}
	}
}

// argument prints the case that was made for an item.
func (p *printer) argument(indent int, it item) {
	const labels = len("evidence  ")
	limit := briefLines
	if it.Witness && it.Depth == wholeCase {
		limit = briefRows // what a test got and wanted comes after what it logged
	}
	for _, f := range it.shownFields() {
		label := strings.ToLower(strings.Fields(f.Label)[0])
		if f.Verbatim && len(lines(f.Text)) > 1 {
			p.verbatim(indent, label, labels, f.Text, limit)
		} else {
			p.hang(indent, cell{label, faint}, labels, cell{Text: p.clip(f.Text)})
		}
	}
	if len(it.Positions) > 0 && (it.Undecided || p.Detailed) {
		p.hang(indent, cell{"positions", faint}, 0, cell{})
		p.table(indent+2, slice.Map(it.Positions, func(at position) []cell {
			return []cell{{Text: at.Seat}, at.Vote, {Text: say.Join(": ", at.Detail, at.Evidence)}}
		}))
	}
	for _, f := range it.Test() {
		if p.Detailed {
			p.hang(indent, cell{}, 0, cell{f.Label, faint})
			p.verbatim(indent+2, "", 0, f.Text, limit)
		}
	}
}

func badge(it item) cell {
	switch {
	case it.Severity >= panel.High:
		return cell{it.Level(), bad}
	case it.Severity == panel.Medium:
		return cell{it.Level(), caution}
	case it.Severity == 0 && it.Undecided:
		return cell{"?", caution}
	case it.Severity == 0:
		return cell{"-", faint}
	}
	return cell{it.Level(), faint}
}

func (p *printer) clip(text string) string {
	if p.Detailed {
		return text
	}
	return shorten(text, briefChars)
}

// brief returns what is shown of a list, and how much is not.
func brief[T any](p *printer, list []T, limit int) (shown []T, more int) {
	if p.Detailed || len(list) <= limit+1 {
		return list, 0
	}
	return list[:limit], len(list) - limit
}

func (p *printer) more(indent, n int) {
	if n > 0 {
		p.hang(indent, cell{}, 0, cell{fmt.Sprintf("… and %d more", n), faint})
	}
}
