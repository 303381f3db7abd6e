package project

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/eval"
	"github.com/crossexam/crossexam/verify/history"
	"github.com/crossexam/crossexam/verify/loop"
)

// later holds samples with the keys that version 1 has gained, and of the formats
// of eval. Like those in v1, they are never edited.
const later = "testdata/v1.1"

func laterSample(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(later, name))
	require.NoError(t, err)
	return data
}

func laterRepo(t *testing.T) string {
	t.Setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
	const test = "package m\n\nimport \"testing\"\n\nfunc TestNone(*testing.T) { Mean(0, 0) }\n"
	dir := testrepo.New(t, testrepo.Files{"go.mod": "module m\n", "mean.go": mean, "mean_test.go": test})
	require.NoError(t, os.CopyFS(dir, os.DirFS(later+"/repo")))
	return dir
}

func TestLaterReportsOpenAndCompare(t *testing.T) {
	var pushes []*verify.Report
	for _, name := range []string{"first-push.json", "second-push.json", "third-push.json", "fix.json", "two-tests.json"} {
		report, err := verify.ReadReport(bytes.NewReader(laterSample(t, name)))
		require.NoError(t, err)
		assertWhole(t, laterSample(t, name), report)
		pushes = append(pushes, report)
	}
	fates := map[string]verify.Fate{}
	for _, f := range history.Compare(pushes[0], pushes[1]) {
		fates[f.ID] = f.Fate
	}
	assert.Equal(t, map[string]verify.Fate{
		"divide-by-zero": verify.FateFixed, "new-crash-Mean": verify.FateFixed, "large-is-zero": verify.FateOpen,
		"fix-unproven": verify.FateNotExamined, "output-changed-Half": verify.FateNew,
	}, fates)
}

func TestStoredOriginsAndPathRulesHold(t *testing.T) {
	conf, err := config.Load(testrepo.FS(testrepo.Files{".crossexam.yaml": string(laterSample(t, "crossexam.yaml"))}))
	require.NoError(t, err)
	assert.Equal(t, "wasm", conf.Isolation)
	assert.Equal(t, "responses", conf.Models["local"].API)
	assert.Equal(t, 500, conf.Limits.Inputs)
	assert.Equal(t, 5*time.Second, conf.Limits.Search)

	v, err := conf.Verifier(nil)
	require.NoError(t, err)
	low, high, critical := verify.Threshold(panel.Low), verify.Threshold(panel.High), verify.Threshold(panel.Critical)
	assert.Equal(t, verify.ByOrigin{Regression: low, New: high, PreExisting: verify.Never, Unknown: critical}, v.Terms.FailOnByOrigin)
	assert.Equal(t, []verify.PathRule{{
		Paths: []string{"internal/auth/**"}, FailOn: low, FailOnByOrigin: verify.ByOrigin{New: low},
		Actions: map[string]verify.Action{gotool.RuleUntested: verify.ActionEscalate},
	}}, v.Terms.PathRules)
	assert.Len(t, v.Panel.Seats, 6)
}

func TestStoredCasesAndScoresOpen(t *testing.T) {
	cases, err := eval.ParseCases(laterSample(t, "cases.jsonl"))
	require.NoError(t, err)
	var written strings.Builder
	require.NoError(t, eval.WriteCases(&written, cases))
	assert.Equal(t, string(laterSample(t, "cases.jsonl")), written.String())

	var result eval.Result
	require.NoError(t, json.Unmarshal(laterSample(t, "eval.json"), &result))
	assertWhole(t, laterSample(t, "eval.json"), result)
}

func TestALaterRepositoryGoesOn(t *testing.T) {
	dir := laterRepo(t)
	waivers, err := verify.ParseWaivers(laterSample(t, "repo/.crossexam/waivers.json"))
	require.NoError(t, err)
	assertWhole(t, laterSample(t, "repo/.crossexam/waivers.json"), struct {
		Schema  int             `json:"schema"`
		Waivers []verify.Waiver `json:"waivers"`
	}{1, waivers})

	records, _, err := audit.Trail{Root: dir}.Verify()
	require.NoError(t, err)
	assert.Equal(t, 1, records)

	report, err := verify.Verifier{Panel: panel.Of(fake.Clean())}.Review(t.Context(), meanChange(), panel.Hunt())
	require.NoError(t, err)
	path, err := history.Rounds{Dir: dir}.Save(report, render.Markdown{}.Document)
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(text), "Twice gives nothing for a large number")
}

func mustPassLoop(dir string, author loop.AuthorFunc) loop.Loop {
	return loop.Loop{
		Name: "none", Preset: loop.Reverify(), Author: author, Goal: "Make TestNone pass", Request: verify.Request{Dir: dir},
		Verifier: verify.Verifier{Panel: panel.Panel{}.With(gotool.Tests(nil))},
	}
}

func TestAStoredLoopStillKnowsItsTests(t *testing.T) {
	dir := laterRepo(t)
	report, err := mustPassLoop(dir, func(_ context.Context, turn loop.Turn) (loop.Work, error) {
		assert.Equal(t, 2, turn.Round)
		assert.Equal(t, []string{"TestNone"}, turn.MustPass)
		testrepo.Write(t, dir, testrepo.Files{"mean.go": strings.Replace(mean, "/ n", "/ (n + 1)", 1)})
		return loop.Work{}, nil
	}).Run(t.Context())
	require.NoError(t, err)
	require.NoError(t, report.Err())
}
