package project

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/loop"
	"github.com/crossexam/crossexam/verify/verifytest"
)

// v1 holds what version 1 of each format stored. Never edit or regenerate these
// files: users have ones like them. A new version gets a directory of its own.
const v1 = "testdata/v1"

const mean = "package m\n\nfunc Mean(sum, n int) int {\n\treturn sum / n\n}\n"

var divides = panel.Finding{
	ID: "divide-by-zero", Title: "Mean divides by zero when n is zero", File: "mean.go", Line: 4, Severity: panel.High,
	Attack: "Call Mean(0, 0).", Evidence: "integer divide by zero", Reasoning: "Nothing guards the division.", Fix: "Return 0 for no values.",
}

func meanChange() *verify.Snapshot {
	return verify.SnapshotOf(nil, testrepo.FS(testrepo.Files{"mean.go": mean}))
}

func sample(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(v1, name))
	require.NoError(t, err)
	return data
}

// storedRepo returns the repository that the samples were made in, commit id and all.
func storedRepo(t *testing.T) string {
	t.Setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
	dir := testrepo.New(t, testrepo.Files{"go.mod": "module m\n"})
	require.NoError(t, os.CopyFS(dir, os.DirFS(v1+"/repo")))
	return testrepo.Write(t, dir, testrepo.Files{"mean.go": mean})
}

// assertWhole checks that value, written as JSON, still has all that was stored.
func assertWhole[T any](t *testing.T, stored []byte, value T) {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	var was, is any
	require.NoError(t, json.Unmarshal(stored, &was))
	require.NoError(t, json.Unmarshal(data, &is))
	assert.Equal(t, was, lessNewKeys(is, was))
}

func lessNewKeys(is, was any) any {
	switch is := is.(type) {
	case map[string]any:
		was, _ := was.(map[string]any)
		for key := range is {
			if old, ok := was[key]; ok {
				is[key] = lessNewKeys(is[key], old)
			} else {
				delete(is, key)
			}
		}
	case []any:
		was, _ := was.([]any)
		for i := range min(len(is), len(was)) {
			is[i] = lessNewKeys(is[i], was[i])
		}
	}
	return is
}

func TestStoredReportsOpen(t *testing.T) {
	for _, name := range []string{"hunt.json", "claims.json", "loop.json"} {
		report, err := verify.ReadReport(bytes.NewReader(sample(t, name)))
		require.NoError(t, err)
		assertWhole(t, sample(t, name), report)
	}
	var result probe.Result
	require.NoError(t, json.Unmarshal(sample(t, "verify-result.json"), &result))
	assertWhole(t, sample(t, "verify-result.json"), result)
}

func TestStoredContractsAndSettingsOpen(t *testing.T) {
	c, err := contract.Parse(sample(t, "contract.json"))
	require.NoError(t, err)
	assertWhole(t, sample(t, "contract.json"), c)

	conf, err := config.Load(testrepo.FS(testrepo.Files{".crossexam.yaml": string(sample(t, "crossexam.yaml"))}))
	require.NoError(t, err)
	v, err := conf.Verifier(nil)
	require.NoError(t, err)
	assert.Equal(t, "any-one", v.Policy.String())
	assert.Equal(t, panel.High, v.Terms.FailOn)
	assert.Len(t, v.Panel.Seats, len(gotool.Panel(nil).Seats)+1, "the tools, and one more")
}

func TestStoredWaiversStillWaive(t *testing.T) {
	waivers, err := verify.ParseWaivers(sample(t, "repo/.crossexam/waivers.json"))
	require.NoError(t, err)
	v := verify.Verifier{Panel: panel.Of(fake.Finds(divides)), Terms: verify.Terms{Waivers: waivers}}
	report, err := v.Review(t.Context(), meanChange(), panel.Hunt())
	require.NoError(t, err)
	require.Len(t, report.Waived, 1)
	assert.Contains(t, string(sample(t, "hunt.json")), report.Waived[0].Fingerprint, "fingerprints are stored too")
}

func TestAStoredTrailGoesOn(t *testing.T) {
	trail := audit.Trail{Root: storedRepo(t)}
	records, err := trail.Search(audit.Query{})
	require.NoError(t, err)
	assert.Len(t, records, bytes.Count(sample(t, "repo/.crossexam/audit/trail.jsonl"), []byte("\n")))
	assert.Equal(t, divides.Title, records[0].Report.Confirmed[0].Title)

	_, err = trail.AddStep(t.Context(), audit.Step{Role: "author"})
	require.NoError(t, err)
	n, _, err := trail.Verify()
	require.NoError(t, err)
	assert.Equal(t, len(records)+1, n)
}

func TestStoredRoundsGoOn(t *testing.T) {
	report, err := verify.Verifier{Panel: panel.Of(fake.Clean())}.Review(t.Context(), meanChange(), panel.Hunt())
	require.NoError(t, err)
	path, err := render.Rounds{Dir: storedRepo(t)}.Save(report) //nolint:staticcheck // the released name must go on working
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "implementation-validation-r2.md", filepath.Base(path))
	assert.Regexp(t, `\[x\].*Mean divides by zero`, string(text))
}

func meanLoop(dir string, author loop.AuthorFunc, evaluator panel.Skeptic) loop.Loop {
	return loop.Loop{
		Preset: loop.Scored(), Author: author, Request: verify.Request{Dir: dir}, Verifier: verify.Verifier{Panel: panel.Of(evaluator)},
		Contract: &contract.Contract{Feature: "Mean", Criteria: []contract.Criterion{{Name: "empty", Description: "Mean(0, 0) returns 0"}}},
	}
}

func TestAStoredLoopResumes(t *testing.T) {
	dir := storedRepo(t)
	report, err := meanLoop(dir, func(_ context.Context, turn loop.Turn) (loop.Work, error) {
		assert.Equal(t, 2, turn.Round)
		assert.Equal(t, "It panics.", turn.Failures[0].Details)
		testrepo.Write(t, dir, testrepo.Files{"mean.go": mean + "// mended\n"})
		return loop.Work{}, nil
	}, fake.Clean()).Run(t.Context())
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Len(t, report.Rounds, 2)
}

func TestAStoredRecordingPlays(t *testing.T) {
	t.Setenv("CROSSEXAM_RECORD", "")
	v := verify.Verifier{Panel: panel.Of(verifytest.Replay(t, v1+"/recording.json", fake.Clean()), panel.Brief{Name: "own", Focus: "Arithmetic."})}
	report, err := v.Review(t.Context(), meanChange(), panel.Hunt())
	require.NoError(t, err)
	verifytest.Confirms(t, report, divides.ID)
}
