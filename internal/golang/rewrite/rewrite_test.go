package rewrite_test

import (
	"go/ast"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

const (
	code = `package m
func First(xs []int) (int, error) {
outer:
	for _, x := range xs {
		switch {
		case x < 0 && x != -1:
			break outer
		}
		return x, nil
	}
	return 0, nil
}
`
	tests = `package m
import "testing"
func TestSome(t *testing.T) { if n, _ := First([]int{4}); n != 4 { t.Fail() } }
func TestCrash(t *testing.T) { First([]int{-2}); panic(1) }
`
)

func TestCountersNameTheTestAndSurviveACrash(t *testing.T) {
	// The added files must build under the oldest language version.
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": "module m\ngo 1.11\n", "m.go": code, "m_test.go": tests})
	file, testFile := syntax.Parse("m.go", []byte(code)), syntax.Parse("m_test.go", []byte(tests))
	first := file.Funcs()[0].Func()
	trace := filepath.Join(t.TempDir(), "trace")
	in := rewrite.Instrumenter{ByTest: true, Trace: trace}
	counted := in.File(file.File, file.Src, rewrite.Plan{Emptiable: []*ast.FuncDecl{first}})
	assert.Equal(t, strings.Count(code, "\n"), strings.Count(string(counted), "\n"))

	labelled := rewrite.Label(testFile.File, testFile.Src, []*ast.FuncDecl{testFile.Funcs()[0].Func(), testFile.Funcs()[1].Func()})
	g := toolchain.Go{Exec: proc.Run, Dir: dir, Scratch: t.TempDir(), Overlay: toolchain.Overlay{
		filepath.Join(dir, "m.go"): counted, filepath.Join(dir, rewrite.RuntimeFile): in.Runtime("m"),
		filepath.Join(dir, "m_test.go"): labelled, filepath.Join(dir, "l_test.go"): in.LabelRuntime("m", "suite"),
	}}
	binary := filepath.Join(g.Scratch, "m.exe")
	require.NoError(t, g.BuildTest(t.Context(), ".", binary))
	run := func(setting string) string {
		result, err := proc.Run(t.Context(), proc.Cmd{Args: []string{binary}, Env: []string{setting}})
		require.NoError(t, err)
		return string(result.Stdout)
	}

	assert.NotContains(t, run(rewrite.TraceVar+"="), "FAIL: TestSome")
	data, err := os.ReadFile(trace)
	require.NoError(t, err)
	lines := map[string][]int{}
	for _, hit := range in.Hits(data) {
		if hit.Kind == rewrite.Statement {
			lines[hit.Suite+" "+hit.Test] = append(lines[hit.Suite+" "+hit.Test], file.Line(hit.Node.Pos()))
		}
	}
	assert.Equal(t, map[string][]int{"suite TestSome": {4, 5, 9}, "suite TestCrash": {4, 5, 7, 11}}, lines)
	assert.Contains(t, run(in.Emptying(first)), "FAIL: TestSome")
}

func FuzzHits(f *testing.F) {
	f.Add("test 1 2 \"a\" \"TestA\"\nhit 1 2 0\nhit 1 2 -1\nhit 1 3 7\n")
	in := rewrite.Instrumenter{Counters: []rewrite.Counter{{Kind: rewrite.Statement}}}
	f.Fuzz(func(t *testing.T, trace string) {
		for _, hit := range in.Hits([]byte(trace)) {
			assert.Equal(t, rewrite.Statement, hit.Kind)
		}
	})
}
