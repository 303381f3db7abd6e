package sarif_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/format/sarif"
)

const sample = "\ufeffLinting...\n" + `{"version":"2.1.0","runs":[{
"tool":{"driver":{"name":"x","rules":[{"id":"R1","defaultConfiguration":{"level":"error"},"messageStrings":{"m":{"text":"{0} is unused"}}}]}},
"originalUriBaseIds":{"SRC":{"uri":"web/","uriBaseId":"ROOT"},"ROOT":{"uri":"file:///C:/repo/"}},
"artifacts":[{"location":{"uri":"a%20b.js","uriBaseId":"SRC"}}],
"results":[
 {"ruleIndex":0,"message":{"id":"m","arguments":["v"]},"locations":[{"physicalLocation":{"artifactLocation":{"index":0},"region":{"startLine":4}}}]},
 {"ruleId":"R2","message":{"text":"anywhere"}},
 {"ruleId":"R3","message":{"text":"fine"},"kind":"pass"},
 {"ruleId":"R4","message":{"text":"waived"},"suppressions":[{"kind":"inSource"}]}]}]}
2 issues.`

func TestRead(t *testing.T) {
	log, err := sarif.Read([]byte(sample))
	require.NoError(t, err)
	assert.Equal(t, sarif.Log{HasRules: true, Files: []string{"C:/repo/web/a b.js"}, Results: []sarif.Result{
		{Tool: "x", Rule: "R1", Level: "error", Message: "v is unused", File: "C:/repo/web/a b.js", Line: 4},
		{Tool: "x", Rule: "R2", Level: "warning", Message: "anywhere"},
	}}, log)
}

func TestLevelsComeFromExtensionsAndOverrides(t *testing.T) {
	log, err := sarif.Read([]byte(`{"runs":[{
"tool":{"driver":{"rules":[{"id":"own","defaultConfiguration":{"level":"note"}},{"id":"raised"},{"id":"off"}]},
 "extensions":[{"name":"pack","rules":[{"id":"lent","defaultConfiguration":{"level":"error"}}]}]},
"invocations":[{"ruleConfigurationOverrides":[
 {"descriptor":{"index":1},"configuration":{"level":"error"}},{"descriptor":{"id":"off"},"configuration":{"level":"none"}}]}],
"results":[{"rule":{"index":0,"toolComponent":{"index":0}}},{"ruleIndex":0,"rule":{"toolComponent":{"name":"pack"}}},
 {"ruleId":"lent/part"},{"ruleIndex":0},{"ruleId":"raised"},{"ruleId":"raised","level":"note"},{"ruleId":"off"}]}]}`))
	require.NoError(t, err)
	var got []string
	for _, r := range log.Results {
		got = append(got, r.Rule+" "+r.Level)
	}
	assert.Equal(t, []string{"lent error", "lent error", "lent/part error", "own note", "raised error", "raised note"}, got)
}

func TestNoWholeLogIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"":              "no SARIF",
		"{\x00}\x00":    "UTF-16",
		`{"ok":true}`:   "no SARIF",
		`{"runs":[]}`:   "no SARIF",
		sample[:300]:    "damaged",
		`{"runs":[{}]}`: "did not finish",
		`{"runs":[{"results":[],"invocations":[{"executionSuccessful":false}]}]}`: "failed",
	} {
		_, err := sarif.Read([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, _ := sarif.Read(data)
		for _, r := range log.Results {
			assert.NotEmpty(t, r.Level)
			assert.GreaterOrEqual(t, r.Line, 0)
		}
	})
}
