package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// Comment writes Markdown for a pull request. Where the report is too long it
// keeps the outcome and the start of each list, and says how much it left out.
// It always begins "## crossexam:", by which a bot can find its last comment.
type Comment struct {
	// MaxBytes caps the output. Zero means 65,000, just under GitHub's limit.
	// Under 200 is an error.
	MaxBytes int

	Hide Hide
}

// Render implements [verify.Renderer].
func (c Comment) Render(w io.Writer, r *verify.Report) error {
	limit := cmp.Or(c.MaxBytes, 65_000)
	if r == nil {
		return errNoReport
	} else if limit < 200 {
		return fmt.Errorf("a comment cannot fit in %d bytes: allow 200 or more", limit)
	}
	sections := slices.Concat(
		[]section{reasonsSection(r)}, listsOf(r).open(), []section{calibrationSection(r)},
		gateSections(r, false), contextSections(r, c.Hide), []section{seatsSection(r, c.Hide)})
	longest := 0
	for i, s := range sections {
		s = s.folded()
		sections[i] = s
		longest = max(longest, len(s.Items), len(s.Rows), len(s.Notes), len(s.Fields))
	}
	text := commentTitle(r) + "\n\n_The report is too long for a comment, and is left out._\n"
	overflows := func(n int) bool {
		try := comment(r, sections, n)
		if len(try) <= limit {
			text = try
		}
		return len(try) > limit
	}
	// No entry is under four bytes. The search tries a longer list after each that fits.
	if most := min(longest, limit/4); overflows(most) {
		sort.Search(most, overflows)
	}
	_, err := io.WriteString(w, text)
	return err
}

// folded returns s with a line in place of each item that shows only its title.
func (s section) folded() section {
	items := s.Items
	s.Items = nil
	for _, it := range items {
		if it.Depth > titleOnly {
			s.Items = append(s.Items, it)
		} else {
			s.Notes = append(s.Notes, say.Join(" · ", it.summary(), it.Place(), it.Note))
		}
	}
	return s
}

func commentTitle(r *verify.Report) string { return "## crossexam: " + result(r.Outcome).Text }

// comment writes the first n entries of each list.
func comment(r *verify.Report, sections []section, n int) string {
	d := new(markdown)
	d.block(commentTitle(r))
	d.block(prose(shorten(r.Headline, briefChars)))
	d.block(prose(scope(r)))
	for _, s := range sections {
		if s.Empty() {
			continue
		}
		d.block("### " + s.Title)
		s, omitted := s.first(n)
		d.briefItems(s.Items)
		s.Items = nil
		d.body(s)
		if omitted > 0 {
			d.block(fmt.Sprintf("_… and %d more, left out for length._", omitted))
		}
	}
	return inert.Disarm(strings.TrimSuffix(d.String(), "\n"))
}

// briefItems gives the first few items their case, and the others a line each.
func (d *markdown) briefItems(items []item) {
	const inFull = 10
	var rest strings.Builder
	for i, it := range items {
		it.Title = shorten(it.Title, briefChars)
		where := say.Join(" · ", code(shorten(it.Place(), briefChars)), prose(it.Standing()))
		if i >= inFull {
			rest.WriteString("- " + say.Join(" · ", heading(it), where) + "\n")
			continue
		}
		d.block("#### " + heading(it))
		d.block(where)
		d.fields(it.briefFields())
	}
	d.block(rest.String())
}

// first returns a copy of s with n entries of each list, each shortened, and the number left out.
func (s section) first(n int) (_ section, omitted int) {
	s.Items = head(s.Items, n, &omitted)
	s.Rows = slice.Map(head(s.Rows, n, &omitted), func(row []cell) []cell {
		return slice.Map(row, func(c cell) cell { return cell{shorten(c.Text, briefChars), c.Tone} })
	})
	s.Notes = slice.Map(head(s.Notes, n, &omitted), func(note string) string { return shorten(note, briefChars) })
	s.Fields = slice.Map(head(s.Fields, n, &omitted), field.shortened)
	return s, omitted
}

func head[T any](list []T, n int, omitted *int) []T {
	n = min(n, len(list))
	*omitted += len(list) - n
	return list[:n]
}
