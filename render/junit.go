package render

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// JUnit writes JUnit XML, with a test case for each finding, claim and check.
// What fails the review is a failure, what leaves it undecided is an error, and
// a finding that does neither is skipped. A pass has a passing case "review".
type JUnit struct{}

type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suite struct {
			junitTotals
			Cases []junitCase `xml:"testcase"`
			Out   string      `xml:"system-out"`
		} `xml:"testsuite"`
	}
	junitTotals struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Skipped  int    `xml:"skipped,attr"`
	}
	junitCase struct {
		Class  string `xml:"classname,attr"`
		Name   string `xml:"name,attr"`
		File   string `xml:"file,attr,omitempty"`
		Line   int    `xml:"line,attr,omitempty"`
		Result *junitResult
	}
	junitResult struct {
		XMLName xml.Name // failure, error or skipped
		Message string   `xml:"message,attr"`
		Text    string   `xml:",chardata"`
	}
)

// Render implements [verify.Renderer].
func (JUnit) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	var out junitSuites
	out.Suite.Cases, out.Suite.Out = junitCases(r), InertLine(r.Headline)
	total := func(kind string) int {
		return slice.Count(out.Suite.Cases, func(c junitCase) bool {
			return c.Result != nil && c.Result.XMLName.Local == kind
		})
	}
	out.junitTotals = junitTotals{"crossexam", len(out.Suite.Cases), total("failure"), total("error"), total("skipped")}
	out.Suite.junitTotals = out.junitTotals
	data, err := xml.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	return emit(w, xml.Header+string(data)+"\n")
}

func junitCases(r *verify.Report) (cases []junitCase) {
	passed := func(class, name string) {
		cases = append(cases, junitCase{Class: "crossexam." + class, Name: InertLine(name)})
	}
	if r.Outcome == verify.Pass {
		passed("review", "review")
	}
	for _, it := range problems(r) {
		switch {
		case r.Outcome == verify.Pass || it.Advice:
			cases = append(cases, junitCaseOf(it, "skipped"))
		case it.Undecided || it.Rule == "not-reviewed":
			cases = append(cases, junitCaseOf(it, "error"))
		default:
			cases = append(cases, junitCaseOf(it, "failure"))
		}
	}
	rejected := slices.DeleteFunc(entries(r, r.Unconfirmed), func(it item) bool { return it.Undecided })
	for _, it := range slices.Concat(under("unconfirmed", rejected), under("waived", entries(r, r.Waived))) {
		cases = append(cases, junitCaseOf(it, "skipped"))
	}
	for _, c := range r.HeldClaims {
		passed("claim", c.Claim)
	}
	for _, c := range r.Probe.Outline() {
		if c.Status == probe.Pass {
			passed("contract", c.Name)
		}
	}
	return cases
}

func junitCaseOf(it item, kind string) junitCase {
	message := it.summary()
	if kind == "skipped" {
		message = cmp.Or(it.Note, message)
	}
	at := spotOf(it, spot{})
	return junitCase{
		Class: "crossexam." + ruleID(it), Name: InertLine(say.Join(" ", it.ID, it.Place())),
		File: InertLine(at.path), Line: at.line,
		Result: &junitResult{xml.Name{Local: kind}, InertLine(message), it.plainMessage()},
	}
}
