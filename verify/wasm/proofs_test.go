//go:build !race

// The race detector makes wazero's compiler ten times slower, and each of these tests is compiled.

package wasm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/wasm"
)

var module = testrepo.Files{
	"go.mod":            testrepo.GoMod,
	"mean.go":           "package m\n\nfunc Mean(xs ...int) (sum int) {\n\tfor _, x := range xs {\n\t\tsum += x\n\t}\n\treturn sum / len(xs)\n}\n",
	"run.go":            "package m\n\nimport \"os/exec\"\n\nfunc Run() error { return exec.Command(\"true\").Run() }\n",
	"mode_linux.go":     "package m\n",
	"work.go":           "package m\n\nfunc Work() { go Mean(1) }\n",
	"testdata/want.txt": "2",
}

func TestProofs(t *testing.T) {
	for name, c := range map[string]struct {
		body, accused string
		want          panel.Proof
		detail        string
	}{
		"a panic":                 {"Mean()", "mean.go", panel.Reproduced, "divide by zero"},
		"a wrong result":          {`w, _ := os.ReadFile("testdata/want.txt"); t.Fatal(Mean(1, 2), string(w))`, "mean.go", panel.Reproduced, "1 2"},
		"a pass":                  {`if os.WriteFile(t.TempDir()+"/x", nil, 0o600) != nil { Mean() }`, "mean.go", panel.NotReproduced, "keeps passing"},
		"no build":                {"Nope()", "mean.go", panel.Invalid, "undefined: Nope"},
		"code that needs a child": {"if Run() != nil { t.Fail() }", "run.go", panel.Invalid, "run.go imports os/exec"},
		"a child further down":    {"Mean(1); t.Fatal(Run())", "mean.go", panel.Invalid, "cannot judge"},
		"another platform's":      {"Mean()", "mode_linux.go", panel.Invalid, "not built for wasip1"},
		"perhaps a race":          {"Work()", "work.go", panel.Invalid, "threads"},
	} {
		text := "package m\n\nimport (\"os\"; \"testing\")\n\nvar _ os.File\n\nfunc TestIt(t *testing.T) {\n" + c.body + "\n}\n"
		proof, detail, err := wasm.Sandbox{}.Reproduce(t.Context(), verify.Trial{
			Tree: testrepo.FS(module), Repro: panel.Reproduction{Path: "it_test.go", Content: text}, Accused: []string{c.accused},
		})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, proof, "%s: %s", name, detail)
		assert.Contains(t, detail, c.detail, name)
	}
	proof, detail, err := wasm.Sandbox{}.Reproduce(t.Context(), verify.Trial{
		Tree: testrepo.FS(module), Repro: panel.Reproduction{Command: []string{"false"}},
	})
	require.NoError(t, err)
	assert.Equal(t, panel.Invalid, proof)
	assert.Contains(t, detail, "it is a command")
}
