package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Inert returns text that is safe to print on a terminal or in a CI log. Control
// characters and invisible ones, such as those that reorder text, are spelled
// out as \x1b or \u202e, and a space breaks whatever a CI runner would take for
// a command. Line breaks and tabs stay.
func Inert(text string) string { return disarm(visible(text)) }

// InertLine is like [Inert], but also makes each run of white space one space,
// so that the text cannot forge a line of the caller's output.
func InertLine(text string) string { return disarm(oneLine(text)) }

func oneLine(text string) string { return visible(strings.Join(strings.Fields(text), " ")) }

func visible(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") { // a byte that is no UTF-8 comes as U+FFFD
		switch {
		case !hidden(r):
			b.WriteRune(r)
		case r < 0x80:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}

// hidden reports whether r acts on its reader instead of being read.
func hidden(r rune) bool {
	switch {
	case r < 0x7f:
		return r < ' ' && r != '\n' && r != '\t'
	case r == '\u200c' || r == '\u200d': // Persian, Indic scripts and emoji need the joiners
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// GitHub obeys "::name" at the start of a line. It, Azure and TeamCity obey
// "##[", "##vso[" and "##teamcity[" anywhere.
var (
	colonCommand = regexp.MustCompile(`(?m)^([\t\p{Zs}]*):(:)`)
	hashCommand  = regexp.MustCompile(`(?i)##((?:vso|teamcity)?\[)`)
)

func disarm(text string) string {
	if strings.Contains(text, "::") {
		text = colonCommand.ReplaceAllString(text, "$1: $2")
	}
	if strings.Contains(text, "##") {
		text = hashCommand.ReplaceAllString(text, "## $1")
	}
	return text
}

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
	return strings.Split(visible(strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\r\n")), "\n")
}
