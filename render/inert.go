package render

import (
	"strings"
	"unicode"

	"github.com/crossexam/crossexam/internal/format/inert"
)

// Inert returns text that is safe to print on a terminal or in a CI log. Control
// characters and invisible ones, such as those that reorder text, are spelled
// out as \x1b or \u202e, and a space breaks whatever a CI runner would take for
// a command. Line breaks and tabs stay.
func Inert(text string) string { return inert.Disarm(inert.Visible(text)) }

// InertLine is like [Inert], but also makes each run of white space one space,
// so that the text cannot forge a line of the caller's output.
func InertLine(text string) string { return inert.Disarm(inert.OneLine(text)) }

// shorten cuts text to at most limit characters, and marks the cut.
func shorten(text string, limit int) string {
	n, cut := 0, 0
	for i := range text {
		if n++; n == limit {
			cut = i
		} else if n > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// lines returns the visible lines of text, without blank ones at either end.
func lines(text string) []string {
	return strings.Split(inert.Visible(strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\r\n")), "\n")
}
