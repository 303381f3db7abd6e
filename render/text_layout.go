package render

import (
	"strings"
	"unicode"

	"github.com/crossexam/crossexam/internal/format/inert"
)

// A printer lays text out in columns. Its methods make what they are given inert.
type printer struct {
	Text
	out strings.Builder
}

var ansi = map[tone]string{good: "32", bad: "31", caution: "33", faint: "2", strong: "1"}

func (p *printer) paint(c cell) string {
	if !p.Color || c.Tone == "" || c.Text == "" {
		return c.Text
	}
	return "\x1b[" + ansi[c.Tone] + "m" + c.Text + "\x1b[0m"
}

func (p *printer) line(text string) { p.out.WriteString(strings.TrimRight(text, " ") + "\n") }

// hang prints a label and then wrapped text, which starts gap columns after the
// label's start. With a gap of zero it follows the label.
func (p *printer) hang(indent int, label cell, gap int, text cell) {
	label.Text = inert.OneLine(label.Text)
	if gap == 0 && label.Text != "" {
		gap = width(label.Text) + 2
	}
	if label.Text != "" || strings.TrimSpace(text.Text) != "" {
		p.flow(spaces(indent)+p.paint(label)+spaces(gap-width(label.Text)), indent+gap, text)
	}
}

// flow prints text after a prefix that fills the given number of columns.
func (p *printer) flow(prefix string, column int, text cell) {
	for _, part := range wrap(inert.OneLine(text.Text), max(p.Width-column, 30)) {
		p.line(prefix + p.paint(cell{part, text.Tone}))
		prefix = spaces(min(column, p.Width))
	}
}

// verbatim prints text line by line behind a bar, which sets it apart from the report's own words.
func (p *printer) verbatim(indent int, label string, gap int, text string, limit int) {
	shown, more := brief(p, lines(text), limit)
	for _, line := range shown {
		bar := p.paint(cell{label + spaces(gap-len(label)) + "│", faint})
		p.line(spaces(indent) + bar + " " + strings.ReplaceAll(p.clip(line), "\t", "    "))
		label = ""
	}
	p.more(indent+gap, more)
}

// table aligns rows, and wraps their last column.
func (p *printer) table(indent int, rows [][]cell) {
	const widest = 48 // one long name must not push every row aside
	if len(rows) == 0 {
		return
	}
	widths := make([]int, len(rows[0])-1)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], min(width(inert.OneLine(row[i].Text)), widest))
		}
	}
	for _, row := range rows {
		prefix, column := spaces(indent), indent
		for i, w := range widths {
			text := inert.OneLine(row[i].Text)
			prefix += p.paint(cell{text, row[i].Tone}) + spaces(w-width(text)) + "  "
			column += w + 2
		}
		last := row[len(widths)]
		p.flow(prefix, column, cell{p.clip(last.Text), last.Tone})
	}
}

// wrap breaks text at spaces. It returns at least one line.
func wrap(text string, limit int) (wrapped []string) {
	start, end, used := 0, 0, 0
	for word := range strings.SplitAfterSeq(text, " ") {
		w := width(word)
		if used > 0 && used+width(strings.TrimSuffix(word, " ")) > limit {
			wrapped, start, used = append(wrapped, text[start:end-1]), end, 0
		}
		end, used = end+len(word), used+w
	}
	return append(wrapped, text[start:])
}

// width estimates the columns that text takes on a terminal.
func width(text string) (n int) {
	for _, r := range text {
		switch {
		case r < 0x300:
			n++
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case r >= 0x1f300 || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			n += 2
		default:
			n++
		}
	}
	return n
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
