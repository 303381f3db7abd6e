package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/verify"
)

// Brief writes plain text for a coding agent: the outcome, and the case of each
// problem that is more than advice, with its failing test. It holds at most 8,000
// bytes, since agents cut what a hook prints, and says how many it left out.
type Brief struct{}

const (
	briefBytes   = 8000
	problemBytes = 3500
)

// Render implements [verify.Renderer].
func (Brief) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	text := InertLine(say.Join(": ", "crossexam", result(r.Outcome).Text, shorten(r.Headline, 300))) + "\n"
	all := slices.DeleteFunc(problems(r), func(it item) bool { return it.Advice })
	for i, it := range all {
		next := fmt.Sprintf("\n%d. %s\n", i+1, briefProblem(it))
		rest := fmt.Sprintf("\n… and %d more.\n", len(all)-i)
		if len(text)+len(next)+len(rest) > briefBytes {
			text += rest
			break
		}
		text += next
	}
	_, err := io.WriteString(w, text)
	return err
}

func briefProblem(it item) string {
	text := say.Join(": ", inert.OneLine(it.Place()), it.plainMessage())
	for _, f := range it.Test() {
		test := "\n" + inert.OneLine(f.Label) + ":\n    " + strings.Join(lines(f.Text), "\n    ")
		if len(text)+len(test) <= problemBytes { // half a test is of no use
			text += test
		}
	}
	text = inert.Disarm(text)
	if len(text) > problemBytes {
		text = strings.ToValidUTF8(text[:problemBytes], "") + "…"
	}
	return text
}
