package render

import (
	"io"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/verify"
)

// RDJSON writes reviewdog's diagnostic format, with the same problems as [SARIF].
// The messages are Markdown, since reviewdog posts them as comments.
type RDJSON struct{}

type (
	rdResult struct {
		Source struct {
			Name string `json:"name"`
		} `json:"source"`
		Diagnostics []rdDiagnostic `json:"diagnostics"`
	}
	rdDiagnostic struct {
		Message  string `json:"message"`
		Location struct {
			Path  string `json:"path,omitempty"`
			Range struct {
				Start struct {
					Line int `json:"line"`
				} `json:"start"`
			} `json:"range,omitzero"`
		} `json:"location"`
		Severity string `json:"severity"`
		Code     struct {
			Value string `json:"value"`
		} `json:"code"`
	}
)

// Render implements [verify.Renderer].
func (RDJSON) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	out := rdResult{Diagnostics: []rdDiagnostic{}}
	out.Source.Name = "crossexam"
	fallback := firstChange(r)
	for _, it := range problems(r) {
		d := rdDiagnostic{Message: it.markdownMessage(), Severity: strings.ToUpper(grade(r, it))}
		if d.Severity == "NOTE" {
			d.Severity = "INFO"
		}
		at := spotOf(it, fallback)
		// reviewdog prints the path as it is.
		d.Location.Path = inert.Disarm(strings.ReplaceAll(inert.Visible(at.path), "\n", `\n`))
		d.Location.Range.Start.Line, d.Code.Value = min(at.line, 1<<31-1), ruleID(it)
		out.Diagnostics = append(out.Diagnostics, d)
	}
	return inert.WriteJSON(w, out)
}
