package eval_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/verify/eval"
)

const goodLine = `{"repo": "a/b", "commit": "c", "kind": "regression", "fix": "f", "tests": ["TestX"], "seen": 1}`

func TestABadLineIsRefusedWithItsNumber(t *testing.T) {
	for line, want := range map[string]string{
		`{"commit": `:                         "JSON object",
		`[]`:                                  "JSON object",
		`null`:                                `no "commit"`,
		`{"commit": "c", "kind": "bug"}`:      "use regression",
		`{"commit": "c", "kind": "new-code"}`: `no "fix"`,
		`{"commit": "c", "kind": "new-code", "fix": "c"}`:        "later commit",
		`{"commit": "c", "kind": "ordinary", "repo": "../x"}`:    "leads out",
		`{"commit": "c", "kind": "ordinary", "package": "../x"}`: "leads out",
		goodLine: "repeats line 1",
	} {
		_, err := eval.ParseCases([]byte("\uFEFF" + goodLine + "\r\n\n" + line))
		require.ErrorContains(t, err, "line 3: ", line)
		require.ErrorContains(t, err, want, line)
	}
	_, err := eval.ParseCases([]byte("\n"))
	assert.ErrorContains(t, err, "no case")
}

func FuzzCasesSurviveWriting(f *testing.F) {
	f.Add([]byte(goodLine))
	f.Fuzz(func(t *testing.T, data []byte) {
		cases, err := eval.ParseCases(data)
		if err != nil {
			return
		}
		var first, second bytes.Buffer
		require.NoError(t, eval.WriteCases(&first, cases))
		again, err := eval.ParseCases(first.Bytes())
		require.NoError(t, err)
		require.NoError(t, eval.WriteCases(&second, again))
		assert.Equal(t, first.String(), second.String())
	})
}
