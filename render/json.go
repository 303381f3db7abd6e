package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/crossexam/crossexam/verify"
)

// JSON writes the whole report, which [verify.ReadReport] reads back unchanged.
type JSON struct{}

// Render implements [verify.Renderer].
func (JSON) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	return writeJSON(w, r)
}

// writeJSON loses nothing, yet is safe in a log: what a terminal or a CI runner
// would act on is written as a JSON escape.
func writeJSON(w io.Writer, v any) error {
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
