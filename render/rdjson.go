package render

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/verify"
)

// RDJSON writes reviewdog's diagnostic format, with the same problems as [SARIF].
// The messages are Markdown, since reviewdog posts them as comments. The format has
// no key for a fingerprint, and reviewdog refuses an unknown one, so each
// original_output is a line that ends in "[fingerprint]".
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
			Path  string  `json:"path,omitempty"`
			Range rdRange `json:"range,omitzero"`
		} `json:"location"`
		Severity string `json:"severity"`
		Code     struct {
			Value string `json:"value"`
		} `json:"code"`
		Output      string         `json:"original_output"`
		Suggestions []rdSuggestion `json:"suggestions,omitempty"`
	}
	// With no columns, a range is whole lines, but for the last one's line end.
	rdRange struct {
		Start rdPosition `json:"start"`
		End   rdPosition `json:"end,omitzero"`
	}
	rdPosition struct {
		Line int `json:"line"`
	}
	rdSuggestion struct {
		Range rdRange `json:"range"`
		Text  string  `json:"text"`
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
		out.Diagnostics = append(out.Diagnostics, rdDiagnosticOf(it, grade(r, it), spotOf(it, fallback)))
	}
	return inert.WriteJSON(w, out)
}

func rdDiagnosticOf(it item, level string, at spot) rdDiagnostic {
	d := rdDiagnostic{Severity: strings.ToUpper(level)}
	if level == "note" {
		d.Severity = "INFO"
	}
	d.Location.Path = at.printedPath()
	d.Location.Range.Start.Line = min(at.line, math.MaxInt32)
	d.Code.Value = ruleID(it)
	d.Output = InertLine(fmt.Sprintf("%s:%d: %s [%s]", at.path, at.line, it.summary(), it.Fingerprint))
	if s := offered(it.Finding); s != nil && s.File == at.path {
		replaced := rdRange{rdPosition{s.Line}, rdPosition{s.EndLine}}
		d.Location.Range = replaced // GitHub applies a suggestion to the lines of its comment
		d.Suggestions = []rdSuggestion{{replaced, strings.TrimSuffix(s.Text, "\n")}}
		it.Suggestion = nil // reviewdog adds it to the message
	}
	d.Message = it.markdownMessage()
	return d
}
