// Package inert keeps untrusted text from acting on a terminal or a CI runner.
package inert

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

// OneLine is [Visible], with each run of white space made one space.
func OneLine(text string) string { return Visible(strings.Join(strings.Fields(text), " ")) }

// Visible spells out control characters and invisible ones. Line breaks and tabs stay.
func Visible(text string) string {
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
	hashCommand  = regexp.MustCompile(`##((?i:vso|teamcity)?\[)`)
)

// Disarm breaks, with a space, whatever a CI runner would take for a command.
func Disarm(text string) string {
	if strings.Contains(text, "::") { // the expression has no literal start, and is slow
		text = colonCommand.ReplaceAllString(text, "$1: $2")
	}
	return hashCommand.ReplaceAllString(text, "## $1")
}

// WriteJSON loses nothing, yet is safe in a log: what a terminal or a CI runner
// would act on is written as a JSON escape.
func WriteJSON(w io.Writer, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	var b strings.Builder
	b.Grow(len(data) + 1)
	for _, r := range hashCommand.ReplaceAllString(string(data), `#\u0023$1`) + "\n" {
		if !hidden(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	_, err = io.WriteString(w, b.String())
	return err
}
