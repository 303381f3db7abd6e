package probe_test

import (
	"context"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

const oldAPI = `package m

const old = "tok_fromBefore"

type Store struct{ Name string }

func (Store) Get(key string, raw []byte) error { return nil }

func Open(path string) Store { return Store{} }
`

func TestInvariants(t *testing.T) {
	t.Parallel()
	base := files{"go.mod": testrepo.GoMod, "m.go": oldAPI, "package.json": `{"dependencies": {"a": "1"}, "devDependencies": {"d": "1"}}`,
		"tools/go.mod": "module t\nrequire example.com/dep v1.0.0\nreplace example.com/dep => ../dep\n", "dep/go.mod": "module example.com/dep\n"}
	edit := func(pairs ...string) files { return files{"m.go": strings.NewReplacer(pairs...).Replace(oldAPI)} }
	sign := files{
		"sign.go":      "package m\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t} else if n > 9 {\n\t\treturn 9\n\t}\n\treturn 1\n}\n",
		"sign_test.go": "package m\nimport \"testing\"\nfunc TestSign(*testing.T) { Sign(1) }\n",
	}
	for _, c := range []struct {
		invariant string
		change    files
		want      probe.Status
		says      string
	}{
		{"no_new_dependencies: true", files{"package.json": `{"dependencies": {"a": "2"}}`}, probe.Pass, ""},
		{"no_new_dependencies: true", files{"package.json": `{"devDependencies": {"b": "1"}}`}, probe.Fail, "package.json adds b"},
		{"no_new_dependencies: true", files{"tool/go.mod": "module t\nrequire (\n\t// note\n\texample.com/x v1.0.0 // indirect\n)\n"}, probe.Fail, "tool/go.mod adds example.com/x"},
		{"no_new_dependencies: true", files{"go.mod": testrepo.GoMod + "require example.com/dep v1.0.0\n"}, probe.Fail, "go.mod adds example.com/dep"},
		{"no_new_dependencies: true", files{"tools/go.mod": testrepo.Gone, "build/go.mod": base["tools/go.mod"] + "\n"}, probe.Pass, ""},
		{"no_new_dependencies: true", files{"package.json": `{"dependencies": {"d": "1"}}`}, probe.Fail, "package.json adds d"},
		{"no_new_dependencies: true", files{"package.json": `{"devDependencies": {"a": "1"}}`}, probe.Pass, ""},
		{"no_new_dependencies: true", files{"Cargo.toml": "[dependencies]\n"}, probe.Unknown, "Cargo.toml changed"},
		{"public_api_unchanged: true", edit("key ", "k ", "byte", "uint8", "Name string", "Name, Added string; n int"), probe.Pass, ""},
		{"public_api_unchanged: [Store]", edit("(Store)", "(*Store)"), probe.Fail, "Store.Get: removed"},
		{"public_api_unchanged: [m.Open]", edit("Open", "Connect"), probe.Fail, "Open: removed"},
		{"public_api_unchanged: [(*Store).Get]", edit("raw []byte", "raw string"), probe.Fail, "Store.Get: changed"},
		{"public_api_unchanged: [Opne]", edit("key ", "k "), probe.Unknown, "declares Opne"},
		{`no_secret_patterns: ['tok_\w+']`, edit("key ", "k "), probe.Pass, ""},
		{`no_secret_patterns: ['tok_\w+']`, files{"m.go": testrepo.Gone, "moved.go": oldAPI}, probe.Pass, ""},
		{`no_secret_patterns: ['^tok_\w+$']`, files{"env": "a\r\ntok_new\r\n"}, probe.Fail, "env:2"},
		{`no_secret_patterns: [PRIVATE KEY]`, files{"c.yaml": "no_secret_patterns: [PRIVATE KEY]\n"}, probe.Pass, ""},
		{"no_secret_patterns: true", files{"env": "key=ghp_" + strings.Repeat("a1B2", 9) + "\n"}, probe.Fail, "env:1"},
		{"coverage: {new_code_minimum: 0.61}", sign, probe.Fail, "3 of 5 new statements, under the floor of 0.61; not run: sign.go:5, sign.go:7"},
		{"coverage: {new_code_minimum: 0.6}", sign, probe.Pass, ""},
		{"coverage: {new_code_minimum: 1}", files{"README": "new\n"}, probe.Pass, "no Go statement"},
		{"no_bad_vibes: true", files{"README": "new\n"}, probe.Unknown, "no_bad_vibes"},
	} {
		dir := testrepo.New(t, base, c.change)
		patch := testrepo.Git(t, dir, "diff", "HEAD~1") + "\n"
		for _, opts := range []*probe.Options{{Base: testrepo.FS(base)}, {Diff: []byte(patch)}} {
			result, err := probe.Run(t.Context(), contractOf(t, c.invariant, row{}), dir, opts)
			require.NoError(t, err)
			require.Len(t, result.Invariants, 1)
			got := result.Invariants[0]
			assert.Equal(t, c.want, got.Status, "%s on %v: %+v", c.invariant, c.change, got)
			assert.Contains(t, got.Evidence+got.Warning, c.says)
			assert.NotContains(t, got.Evidence, "tok_")
			assert.Equal(t, c.want == probe.Pass, result.AllGreen)
		}
	}
}

func TestInvariantsWithoutAUsableBase(t *testing.T) {
	t.Parallel()
	c := contractOf(t, `no_new_dependencies: true, public_api_unchanged: true, no_secret_patterns: ['tok_\w+'], coverage: {new_code_minimum: 0.1}`,
		row{exists: "command: echo tok_printed && exit 1"})
	for _, opts := range []*probe.Options{nil, {Diff: []byte("--- a/m.go\n+++ b/m.go\n@@ -1 +1 @@\n-package a\n+package b\n")}} {
		result, err := probe.Run(t.Context(), c, write(t, files{"m.go": oldAPI}), opts)
		require.NoError(t, err)
		var got []probe.Status
		for _, v := range result.Invariants {
			got = append(got, v.Status)
		}
		assert.Equal(t, []probe.Status{probe.Unknown, probe.Unknown, probe.Fail, probe.Unknown}, got)
		assert.NotContains(t, result.Criteria[0].Levels.Exists.Evidence, "tok_printed")
	}
}

func TestCallersInvariants(t *testing.T) {
	t.Parallel()
	own := map[string]probe.Invariant{
		"keeps": func(_ context.Context, c probe.Change) (probe.Check, error) {
			_, err := fs.Stat(c.Base, strings.Trim(string(c.Setting), `"`))
			return probe.Check{Status: probe.Pass}, err
		},
		"silent": func(context.Context, probe.Change) (probe.Check, error) { return probe.Check{}, nil },
		"panics": func(context.Context, probe.Change) (probe.Check, error) { panic("no") },
	}
	opts := &probe.Options{Base: testrepo.FS(files{"NOTICE": ""}), Invariants: maps.Clone(own)}
	result, err := probe.Run(t.Context(), contractOf(t, "keeps: NOTICE", row{}), write(t), opts)
	require.NoError(t, err)
	got := map[string]probe.Status{}
	for _, v := range result.Invariants {
		got[v.Invariant] = v.Status
	}
	assert.Equal(t, map[string]probe.Status{"keeps": probe.Pass, "silent": probe.Unknown, "panics": probe.Unknown}, got)
}
