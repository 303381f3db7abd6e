package entry_test

import (
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/entry"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/value/slice"
)

func TestEntryPoints(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": "module m\ngo 1.22\n", "lib.go": `package m
const limit = 3
var table []int
func init() { table = append(table, limit) }
type sizer interface{ size() int }
type list struct{}
func (list) size() int { return len(table) }
func Size(s sizer) int { return s.size() }
func Twice() int { return 2 * Size(list{}) }
func Other() {}
`, "cmd/main.go": `package main
func main() { serve(nil); run("") }
func serve(c chan string) { if s := <-c; s != "" { handle(s) } }
func handle(s string) { inner(s) }
func run(s string) { handle(s[1:]); inner(s) }
func inner(s string) {}
`})
	prog, err := graph.Load(t.Context(), dir, graph.Options{Go: toolchain.Go{Exec: proc.Run}})
	require.NoError(t, err)
	index := entry.NewIndex(prog)
	lookup := func(pkg int, name string) types.Object { return prog.Packages[pkg].Types.Scope().Lookup(name) }
	points := func(changed types.Object) []string {
		callable := func(fn *types.Func) bool { return fn.Name() != "serve" }
		return slice.Map(index.Points([]types.Object{changed}, callable), func(p entry.Point) string { return p.Name })
	}

	assert.Equal(t, []string{"Size", "Twice"}, points(lookup(0, "limit")), "through init, a table and an interface")
	assert.Equal(t, []string{"handle", "run"}, points(lookup(1, "inner")), "the outermost that can be called")
	assert.True(t, index.Guarded(lookup(1, "run").(*types.Func)), "it gets only a constant")
	assert.False(t, index.Guarded(lookup(1, "handle").(*types.Func)), "one of its callers checks nothing")
}
