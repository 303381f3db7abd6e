package render_test

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

type sarifRun struct {
	Invocations []struct{ ExecutionSuccessful bool }
	Results     []struct {
		RuleID, Level       string
		Message             struct{ Text string }
		PartialFingerprints map[string]string
		Suppressions        []struct{ Kind, Justification string }
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           struct{ StartLine int }
			}
		}
	}
}

func sarif(t *testing.T, r *verify.Report) sarifRun {
	var log struct{ Runs []sarifRun }
	out := rendered(t, render.SARIF{}, r)
	require.NoError(t, json.Unmarshal([]byte(out), &log))
	require.NotContains(t, out, ": null")
	require.Len(t, log.Runs, 1)
	return log.Runs[0]
}

// The three list formats must agree on what is a problem.
func TestProblems(t *testing.T) {
	lenient := all(fake.Finds(zero))
	lenient.Terms.FailOn = panel.Critical
	for name, c := range map[string]struct {
		report           *verify.Report
		want             []string
		failures, errors int
	}{
		"clean":          {passed(t), nil, 0, 0},
		"below fail-on":  {hunt(t, lenient), []string{"warning defect"}, 0, 0},
		"defect":         {failed(t), []string{"error defect"}, 1, 0},
		"undecided":      {escalated(t), []string{"warning undecided-finding", "error not-reviewed"}, 0, 2},
		"claim":          {refute(t, all(fake.Refutes(1)), "one", "two"), []string{"error failed-claim"}, 1, 0},
		"probe":          {render.FromProbe(probed()), []string{"error contract", "warning contract"}, 1, 1},
		"veto or score":  {&verify.Report{Outcome: verify.Fail, Reasons: []string{"x scored 2"}}, []string{"error review-failed"}, 1, 0},
		"a zero outcome": {&verify.Report{}, []string{"error not-reviewed"}, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			run := sarif(t, c.report)
			for _, result := range run.Results {
				got = append(got, result.Level+" "+result.RuleID)
				assert.NotEmpty(t, result.PartialFingerprints["crossexam/v1"])
				assert.Positive(t, result.Locations[0].PhysicalLocation.Region.StartLine)
			}
			assert.Equal(t, c.want, got)
			decided := c.report.Outcome == verify.Pass || c.report.Outcome == verify.Fail
			assert.Equal(t, decided, run.Invocations[0].ExecutionSuccessful)

			var rd struct {
				Diagnostics []struct {
					Severity string
					Code     struct{ Value string }
				}
			}
			require.NoError(t, json.Unmarshal([]byte(rendered(t, render.RDJSON{}, c.report)), &rd))
			got = nil
			for _, d := range rd.Diagnostics {
				got = append(got, strings.ToLower(d.Severity)+" "+d.Code.Value)
			}
			assert.Equal(t, c.want, got)

			var suite struct {
				Failures []struct{} `xml:"testsuite>testcase>failure"`
				Errors   []struct{} `xml:"testsuite>testcase>error"`
			}
			require.NoError(t, xml.Unmarshal([]byte(rendered(t, render.JUnit{}, c.report)), &suite))
			assert.Len(t, suite.Failures, c.failures)
			assert.Len(t, suite.Errors, c.errors)
		})
	}
}

func TestSARIFPaths(t *testing.T) {
	r := failed(t)
	for file, want := range map[string]string{
		"my dir/a#1.go": "my%20dir/a%231.go", "ü/100%?.go": "%C3%BC/100%25%3F.go", "c:/x.go": "c%3A/x.go", "//host/x.go": "host/x.go",
		"./a/../b.go": "b.go", "../../secret": "mean.go", "": "mean.go",
	} {
		r.Confirmed[0].File = file
		assert.Equal(t, want, sarif(t, r).Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI, file)
	}
}

func TestSARIFTextMakesNoLink(t *testing.T) {
	r := failed(t)
	r.Confirmed[0].Title = `see [this](1) and \[that](2)`
	assert.Contains(t, sarif(t, r).Results[0].Message.Text, `see \[this\](1) and \\\[that\](2)`)
}
