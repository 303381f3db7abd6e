package render

import (
	"io"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/verify"
)

// JSON writes the whole report, which [verify.ReadReport] reads back unchanged.
type JSON struct{}

// Render implements [verify.Renderer].
func (JSON) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	return inert.WriteJSON(w, r)
}
