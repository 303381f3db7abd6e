package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/verify"
)

// GitHub writes workflow commands, from which GitHub Actions makes annotations
// with no token. It has the same problems as [SARIF], and ends with the headline.
// Print it on a step's standard output.
type GitHub struct{}

// annotationsShown is how many of each level GitHub shows for one step. It drops the rest.
const annotationsShown = 10

var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Render implements [verify.Renderer].
func (GitHub) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	var out strings.Builder
	counts := map[string]int{}
	dropped := 0
	fallback := firstChange(r)
	for _, it := range problems(r) {
		level := grade(r, it)
		if level == "note" {
			level = "notice"
		}
		counts[level]++
		if counts[level] > annotationsShown {
			dropped++
		}
		fmt.Fprintf(&out, "::%s %s::%s\n",
			level, githubProperties(it, spotOf(it, fallback)), githubMessage.Replace(it.plainMessage()))
	}
	fmt.Fprintln(&out, InertLine(say.Join(": ", "crossexam", result(r.Outcome).Text, r.Headline)))
	if dropped > 0 {
		fmt.Fprintf(&out, "GitHub shows %d annotations of each level; %d more are only in this log.\n",
			annotationsShown, dropped)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func githubProperties(it item, at spot) string {
	title := "title=" + githubProperty.Replace(InertLine("crossexam: "+shorten(cmp.Or(it.ID, it.Rule), 100)))
	if at.path == "" {
		return title
	}
	return fmt.Sprintf("file=%s,line=%d,%s", githubProperty.Replace(at.printedPath()), max(at.line, 1), title)
}
