package render

import (
	_ "embed" // the page and its style
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// HTML writes one self-contained page: a grid of the seats' votes, the diff with
// each finding under its line, and the rest of the report. It has no script, and
// loads nothing. Of a large diff it shows 20,000 lines, and 2,000 of a file with
// no finding, and says so.
type HTML struct {
	Hide Hide
}

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

type page struct {
	*verify.Report
	Style         template.CSS
	Result        cell
	Scope         string
	Reasons       []string
	Columns       []string // the seats of the grid; a witness has no vote to show
	Grid          []*card
	Before, After []section // the diff
	Files         []*pageFile
	Elsewhere     []*card
}

// A card is an item with its standing, and its votes in the order of the grid's columns.
type card struct {
	item
	Anchor string
	Status cell
	Votes  []cell
	Open   bool
}

type pageFile struct {
	panel.File
	Name    string
	Lines   []pageLine
	Omitted int     // lines
	Cards   []*card // on no line that is shown
	Open    bool
}

type pageLine struct {
	Kind     string // "add", "del", "hunk" or empty
	Old, New int    // zero where there is none
	Text     string
	Cards    []*card
}

// Render implements [verify.Renderer].
func (h HTML) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	p := &page{
		Report: r, Style: template.CSS(pageStyle), Result: result(r.Outcome), Reasons: reasonsSection(r).Notes,
		Scope:  say.Join(" · ", scope(r), date(r)),
		Before: slices.Concat([]section{calibrationSection(r)}, gateSections(r, true), contextSections(r, h.Hide)),
		After:  []section{attacksSection(r), seatsSection(r, h.Hide)},
	}
	p.makeCards()
	p.layOutDiff()
	var out strings.Builder
	if err := template.Must(template.New("page").Parse(pageTemplate)).Execute(&out, p); err != nil {
		return err
	}
	return emit(w, inert.Visible(out.String()))
}

// makeCards makes a card of every finding and claim.
func (p *page) makeCards() {
	for _, b := range p.Seats {
		if !b.Witness {
			p.Columns = append(p.Columns, b.Name)
		}
	}
	found := listsOf(p.Report)
	for _, s := range append(found.open(), found.dismissed) {
		for _, it := range s.Items {
			p.Grid = append(p.Grid, p.newCard(it, s.Status))
		}
	}
}

func (p *page) newCard(it item, status cell) *card {
	const unfolded = 20
	switch {
	case it.Undecided && !it.Witness:
		status = undecided
	case it.Depth == wholeCase && status.Tone == faint:
		status.Tone = caution // a note to read
	}
	c := &card{
		item: it, Anchor: fmt.Sprint("f", len(p.Grid)+1), Status: status,
		Votes: make([]cell, len(p.Columns)), Open: it.Depth > titleOnly && len(p.Grid) < unfolded,
	}
	for _, at := range it.Positions {
		// A seat may have spoken more than once. The vote that counted is shown.
		i := slices.Index(p.Columns, at.Seat)
		if i >= 0 && (c.Votes[i].Text == "" || c.Votes[i].Tone == faint || at.Vote.Tone == bad) {
			c.Votes[i] = at.Vote
		}
	}
	return c
}

// layOutDiff puts each card under its line, else under its file, else after the diff.
func (p *page) layOutDiff() {
	byPath := map[string]*pageFile{}
	for _, f := range p.Diff {
		byPath[f.Path] = &pageFile{File: f, Name: fileName(f), Open: f.Exempt == ""}
		p.Files = append(p.Files, byPath[f.Path])
	}
	for _, c := range p.Grid {
		if f := byPath[c.File]; f != nil {
			f.Cards, f.Open = append(f.Cards, c), true
		} else {
			p.Elsewhere = append(p.Elsewhere, c)
		}
	}
	room := 20_000
	var others []*pageFile // get the room that files with findings leave
	for _, f := range p.Files {
		if len(f.Cards) == 0 {
			others = append(others, f)
		} else {
			room -= f.layOut(room)
		}
	}
	for _, f := range others {
		room -= f.layOut(min(room, 2000))
	}
}

// layOut reads at most limit lines of the patch, and returns how many it took.
func (f *pageFile) layOut(limit int) int {
	waiting := map[int][]*card{}
	for _, c := range f.Cards {
		waiting[c.Line] = append(waiting[c.Line], c)
	}
	for l := range diff.Lines(f.Patch) {
		if len(f.Lines) >= limit {
			f.Omitted++
			continue
		}
		line := pageLine{Old: l.Old, New: l.New, Text: shorten(strings.TrimSuffix(l.Text, "\r"), 1000)}
		switch l.Op {
		case '+':
			line.Kind, line.Old = "add", 0
		case '-':
			line.Kind, line.New = "del", 0
		case '@', '\\':
			line.Kind, line.Old, line.New = "hunk", 0, 0
		}
		at := line.New
		if f.Deleted {
			at = line.Old
		}
		if at > 0 {
			line.Cards = waiting[at]
			delete(waiting, at)
		}
		f.Lines = append(f.Lines, line)
	}
	f.Cards = slices.DeleteFunc(f.Cards, func(c *card) bool { return waiting[c.Line] == nil })
	return len(f.Lines)
}
