package render_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// annotation matches a workflow command of ours, and captures its level and the rest.
var annotation = regexp.MustCompile(`(?m)^::(error|warning|notice) ((?:file=[^,:\n]+,line=\d+,)?title=[^,:\n]+::)`)

func TestGitHub(t *testing.T) {
	assert.NotContains(t, rendered(t, render.GitHub{}, passed(t)), "::")

	r := failed(t)
	r.Confirmed[0].File = "a,line=1::b%.go"
	r.Confirmed[0].Title = "100%0A\n::stop-commands::x"
	out := rendered(t, render.GitHub{}, r)
	assert.Contains(t, out, "::error file=a%2Cline=1%3A%3Ab%25.go,line=9,title=crossexam%3A divide-by-zero::100%250A ::stop")
	assert.Equal(t, 2, strings.Count(out, "\n"), "a line for the defect, and one for the outcome")

	out = rendered(t, render.GitHub{}, crowded(t, 12))
	assert.Len(t, annotation.FindAllString(out, -1), 12)
	assert.Contains(t, out, "2 more are only in this log")
}

func TestGitLab(t *testing.T) {
	type issue struct {
		Description, Fingerprint, Severity string
		Check                              string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	issues := func(r *verify.Report) (all []issue) {
		require.NoError(t, json.Unmarshal([]byte(rendered(t, render.GitLab{}, r)), &all))
		return all
	}
	assert.Equal(t, "[]\n", rendered(t, render.GitLab{}, passed(t)))

	r := failed(t)
	r.Confirmed[0].File = "./mean.go"
	r.Confirmed = append(r.Confirmed, r.Confirmed[0])
	got := issues(r)
	assert.Equal(t, []any{"defect", "critical", r.Confirmed[0].Fingerprint, "mean.go", 9},
		[]any{got[0].Check, got[0].Severity, got[0].Fingerprint, got[0].Location.Path, got[0].Location.Lines.Begin})
	assert.NotEqual(t, got[0].Fingerprint, got[1].Fingerprint, "GitLab would show one")

	target, source := issues(&verify.Report{Head: "a"}), issues(&verify.Report{Head: "b"})
	assert.NotEqual(t, target[0].Fingerprint, source[0].Fingerprint, "the target branch's escalation would hide this one")
}

func TestSARIFSuppressesWhatIsWaived(t *testing.T) {
	v := all(fake.Finds(zero, overflow))
	v.Terms.Waivers = []verify.Waiver{{Reason: "never empty", Finding: hunt(t, v).Confirmed[0].Finding}}
	results := sarif(t, hunt(t, v)).Results
	require.Len(t, results, 2)
	assert.Empty(t, results[0].Suppressions)
	assert.Equal(t, "note", results[1].Level)
	assert.Equal(t, "external", results[1].Suppressions[0].Kind)
	assert.Contains(t, results[1].Suppressions[0].Justification, "never empty")
}

func TestRDJSONCarriesTheFingerprint(t *testing.T) {
	r := failed(t)
	assert.Regexp(t, `"original_output": "mean.go:9: Mean divides .* \[`+r.Confirmed[0].Fingerprint+`\]"`, rendered(t, render.RDJSON{}, r))
}

func TestBriefIsShort(t *testing.T) {
	r := crowded(t, 100)
	r.Confirmed[0].Repro = &panel.Reproduction{Path: "x_test.go", Content: "func TestEmpty() {}"}
	long := strings.Repeat("界\x1b", 5000)
	r.Confirmed[1].Attack, r.Confirmed[1].Evidence = long, long
	out := rendered(t, render.Brief{}, r)
	assert.LessOrEqual(t, len(out), 8000)
	assert.Regexp(t, `(?s)^crossexam: ✗ FAIL.*1\. mean.go:9: Mean divides.*func TestEmpty.*\n3\. .*… and \d+ more`, out)
}
