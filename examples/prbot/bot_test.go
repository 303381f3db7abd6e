package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

const mean = `package m

func Mean(xs []int) int {
	sum := 0
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`

func post(t *testing.T, r *verify.Report) error {
	data, err := json.Marshal(r)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "report.json")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return run(t.Context(), []string{"-repo", "o/r", "-pr", "7", "-pause", "0", path})
}

func TestSixPushes(t *testing.T) {
	testrepo.NeedSandbox(t)
	crash := panel.Finding{
		ID: "divide-by-zero", Title: "Mean divides by zero on an empty slice", Severity: panel.High,
		File: "mean.go", Quote: "return sum / len(xs)", Attack: "Call Mean with an empty slice.",
		Repro: &panel.Reproduction{
			Path: "repro_test.go", Test: "TestEmpty",
			Content: "package m\n\nimport \"testing\"\n\nfunc TestEmpty(t *testing.T) { Mean([]int{}) }\n",
		},
	}
	reworded := panel.Finding{
		ID: "empty-input-panic", Title: "An empty slice makes Mean divide by zero", Severity: panel.High,
		File: "mean.go", Quote: "sum := 0", Attack: "Pass no values.",
	}
	moved := reworded
	moved.File = "stats.go"
	rounding := panel.Finding{
		ID: "truncates", Title: "Mean drops the fraction instead of rounding", Severity: panel.Medium,
		File: "stats.go", Quote: "return sum / len(values)", Attack: "The mean of 1 and 2 gives 1.",
	}
	renamed := strings.ReplaceAll(mean, "xs", "values")
	guarded := func(condition string) string {
		return strings.Replace(renamed, "\tsum := 0\n", "\tif "+condition+" {\n\t\treturn 0\n\t}\n\tsum := 0\n", 1)
	}
	const isNew, open, fixed = verify.FateNew, verify.FateOpen, verify.FateFixed
	pushes := []struct {
		name     string
		files    testrepo.Files
		seat     *fake.Skeptic
		fates    []verify.Fate // of the crash and the rounding
		comments int
	}{
		{"a defect", testrepo.Files{"mean.go": mean}, fake.Finds(crash), []verify.Fate{isNew, ""}, 1},
		{"reworded", testrepo.Files{"mean.go": renamed}, fake.Finds(reworded), []verify.Fate{open, ""}, 1},
		{
			"moved, with another on its line", testrepo.Files{"mean.go": testrepo.Gone, "stats.go": "// Package m counts.\n" + renamed},
			fake.Finds(moved, rounding), []verify.Fate{open, isNew}, 2,
		},
		{"a false fix", testrepo.Files{"stats.go": guarded("values == nil")}, fake.Finds(rounding), []verify.Fate{open, open}, 2},
		{"a true one", testrepo.Files{"stats.go": guarded("len(values) == 0")}, fake.Finds(rounding), []verify.Fate{fixed, open}, 3},
		{
			"the rest", testrepo.Files{"stats.go": strings.Replace(guarded("len(values) == 0"), "sum /", "(sum + len(values)/2) /", 1)},
			fake.Clean(), []verify.Fate{"", fixed}, 4,
		},
	}

	f := newForge(t)
	root := testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod, "doc.go": "package m\n"})
	testrepo.Git(t, root, "tag", "base")
	var last *verify.Report
	for _, push := range pushes {
		testrepo.Commit(t, root, push.name, push.files)
		f.follow(t, root, "base")
		v := verify.Verifier{Panel: panel.Panel{Seats: []panel.Seat{{Skeptic: push.seat}}}, Reproducer: verify.Sandbox{}}
		since := last
		if since == nil {
			since = &verify.Report{Outcome: verify.Pass}
		}
		report, err := v.Run(t.Context(), verify.Request{Dir: root, Base: "base", Head: "HEAD", Since: since})
		require.NoError(t, err, push.name)
		last = report

		fates := make([]verify.Fate, 2)
		for _, followup := range report.Followup {
			i := 0
			if followup.ID == rounding.ID {
				i = 1
			}
			require.Empty(t, fates[i], "%s: one defect has two fates", push.name)
			fates[i] = followup.Fate
		}
		require.Equal(t, push.fates, fates, push.name)

		require.NoError(t, post(t, report), push.name)
		writes := f.writes
		require.NoError(t, post(t, report), push.name)
		require.Equal(t, writes, f.writes, "%s: a rerun wrote again", push.name)
		require.Len(t, f.inline, push.comments, push.name)
		require.Len(t, f.issue, 1, push.name)
		assert.Contains(t, f.issue[0].Body, strings.ToUpper(string(report.Outcome)), push.name)
	}
	assert.Equal(t, verify.Pass, last.Outcome)
	assert.Zero(t, f.refused)
	assert.Equal(t, []int{f.inline[0].ID, f.inline[1].ID}, []int{f.inline[2].InReplyTo, f.inline[3].InReplyTo})
	assert.Contains(t, f.inline[2].Body, "its test passes now")
	assert.Contains(t, f.inline[3].Body, "the seats looked again")
}

func TestWhatCannotBeAnchoredStaysInTheSummary(t *testing.T) {
	f := newForge(t)
	f.head, f.refuse = "abc", "refused.go"
	const patch = "@@ -0,0 +1,3 @@\n+a\n+b\n+c"
	f.files = []changedFile{{"refused.go", patch}, {"a.go", patch}}
	forged := &comment{ID: 1001, User: user{"mallory"}, Body: marker("finding", "suggests")}
	f.inline = []*comment{forged}
	f.issue = []*comment{{ID: 1002, User: forged.User, Body: marker("summary", "")}}

	entry := func(name, file string, line int) verify.Entry {
		return verify.Entry{Fingerprint: name, Finding: panel.Finding{ID: name, Title: "It is " + name, File: file, Line: line}}
	}
	r := &verify.Report{Outcome: verify.Fail, Head: "abc", Confirmed: []verify.Entry{
		entry("refused", "refused.go", 1), entry("far", "a.go", 40), entry("elsewhere", "b.go", 1), entry("suggests", "a.go", 2),
	}}
	r.Confirmed[3].Suggestion = &panel.Suggestion{File: "a.go", Line: 2, EndLine: 3, Text: "d\n"}
	require.NoError(t, post(t, r))
	assert.Equal(t, 1, f.refused)
	require.Len(t, f.inline, 2)
	assert.Equal(t, []int{2, 3}, []int{f.inline[1].StartLine, f.inline[1].Line})
	assert.Contains(t, f.inline[1].Body, "```suggestion\nd\n```")
	require.Len(t, f.issue, 2)
	for _, e := range r.Confirmed {
		assert.Contains(t, f.issue[1].Body, e.Title)
	}

	f.head = "def"
	assert.ErrorContains(t, post(t, r), "review that commit")
	t.Setenv("GITHUB_TOKEN", "wrong")
	assert.ErrorContains(t, post(t, r), "Bad credentials")
}
