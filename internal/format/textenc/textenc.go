// Package textenc reads text as people and their editors save it.
package textenc

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with no byte order mark, and with LF for CRLF.
func Decode(data []byte) string { return strings.ReplaceAll(string(UTF8(data)), "\r\n", "\n") }

// UTF8 drops a byte order mark, and converts UTF-16 that has one. It leaves all else alone.
func UTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // damage becomes U+FFFD, not an error
	return text
}

// NewReader is [UTF8] for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Unmarshal is [json.Unmarshal] for a file that a person may have saved.
func Unmarshal(data []byte, v any) error {
	if err := json.Unmarshal(UTF8(data), v); err != nil {
		return cmp.Or(Check(data), err)
	}
	return nil
}

// Check reports text that only a guess could read, with the remedy.
func Check(data []byte) error {
	switch text := strings.TrimSpace(Decode(data)); {
	case strings.Contains(text[:min(len(text), 2)], "\x00"):
		return errors.New("it has NUL bytes, as UTF-16 with no byte order mark does: save it as UTF-8")
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return errors.New("its lines end in CR alone: save it with LF or CRLF")
	}
	return nil
}

// Clip shortens text to about limit bytes, at a character boundary, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Brief quotes the start of someone else's text, for an error or a note.
func Brief(text string) string { return strconv.Quote(Clip(text, 80)) }
