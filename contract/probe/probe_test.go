package probe_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

func TestNothingUnexaminedPasses(t *testing.T) {
	t.Parallel()
	dir := write(t)
	result, err := probe.Run(t.Context(), contract.Security.Contract("login"), dir, nil)
	require.NoError(t, err)
	assert.Equal(t, probe.Unknown, result.Status(), "criteria with no slots")
	assert.Equal(t, probe.Unknown, (&probe.Result{AllGreen: true}).Status())

	_, err = probe.Run(t.Context(), &contract.Contract{}, dir, nil)
	assert.ErrorAs(t, err, new(*contract.Error))
	_, err = probe.Run(t.Context(), contractOf(t, "", row{}), filepath.Join(dir, "absent"), nil)
	assert.ErrorContains(t, err, "not a directory")
}

func TestCancelAndRecursion(t *testing.T) {
	t.Parallel()
	dir, c := write(t), contractOf(t, "", row{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := probe.Run(ctx, c, dir, &probe.Options{Invariants: map[string]probe.Invariant{
		"a": func(ctx context.Context, _ probe.Change) (probe.Check, error) {
			_, err := probe.Run(ctx, c, dir, nil)
			assert.ErrorIs(t, err, probe.ErrNested)
			cancel()
			return probe.Check{Status: probe.Fail}, nil
		},
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, result.Criteria[0].AllGreen)
	assert.Equal(t, probe.Unknown, result.Status())
}

func TestFilesBesideTheContract(t *testing.T) {
	t.Parallel()
	beside := testrepo.Write(t, t.TempDir(), files{
		"diff.patch":        "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+a\n",
		"tool-output.jsonl": `{"tool": "ls", "stdout": "ok", "status": 0}` + "\n" + `{"tool": "env", "stderr": "tok_1"}` + "\n" + `{"stdout": "tok_2`,
	})
	var opts probe.Options
	require.NoError(t, opts.ReadCaptured(t.TempDir()))
	require.NoError(t, opts.ReadCaptured(beside))
	c := contractOf(t, `no_new_dependencies: true, no_secret_patterns: ['tok_\d']`, row{exists: "file: b.txt"})
	result, err := probe.Run(t.Context(), c, write(t, files{"a.txt": "a\n"}), &opts)
	require.NoError(t, err)
	require.NoError(t, result.Save(beside))
	saved, err := os.ReadFile(filepath.Join(beside, probe.ResultFile))
	require.NoError(t, err)
	assert.JSONEq(t, `{
	  "criteria": [{"id": "c", "allGreen": false, "levels": {
	    "exists": {"status": "fail", "evidence": "b.txt does not exist"}, "substantive": null, "wired": null, "functional": null}}],
	  "invariants": [
	    {"invariant": "no_new_dependencies", "status": "pass", "evidence": "go.mod adds no dependency", "warning": ""},
	    {"invariant": "no_secret_patterns", "status": "fail", "warning": "",
	     "evidence": "a secret pattern matches at captured output 2 (env), captured output 3"}],
	  "allGreen": false}`, string(saved))
}
