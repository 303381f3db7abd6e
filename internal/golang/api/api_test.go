package api_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/api"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// edits has a package for each name. Text after " // " is an internal package, which it imports as i.
var edits = map[string]struct{ before, after, breaks string }{
	"grows":      {"type T struct{ A int }; func F(a []byte) {}", "type T struct{ A, B int; c string }; func (T) M() {}; func F(b []uint8) {}", ""},
	"version":    {`const V = "1"; const N int = 1`, `const V = "2"; const N int = 2`, ""},
	"moved":      {"type T struct{ A int }; func (T) M(*T) {}; func F(T) {}", "type T = i.U; func F(T) {} // type U struct{ A int }; func (U) M(*U) {}", ""},
	"movedback":  {"type T = i.U; func F(T) {} // type U int", "type T int; func F(T) {}", ""},
	"oldname":    {"type T int; func F(T) {}", "type U int; type T = U; func F(U) {}", ""},
	"renamed":    {"type c int; func (c) M() {}; func New() c { return 0 }", "type d int; func (d) M() {}; func New() d { return 0 }", ""},
	"private":    {"type c struct{ A int }; type T struct{ c c }", "type c struct{}; type T struct{ c c }", ""},
	"params":     {"type L[T comparable] []T; func (l L[T]) At() (v T) { return }; func F[A ~int](L[A]) {}", "type L[E any] []E; func (l L[X]) At() (v X) { return }; func F[B ~int](L[B]) {}", ""},
	"sealed":     {"type I interface{ A(); x() }", "type I interface{ A(); B(); x() }", ""},
	"removed":    {"func F() {}", "", "F: removed"},
	"result":     {"type c struct{}; func (*c) Do() {}; func New() *c { return nil }", "type c struct{}; func New() *c { return nil }", "(*c).Do: removed"},
	"exposed":    {"func New() (_ i.U) { return } // type U struct{ A int }", "func New() (_ i.U) { return } // type U struct{}", "U.A: removed"},
	"lostinmove": {"type T int; func (T) M() {}", "type T = i.U // type U int", "T.M: removed"},
	"promoted":   {"type c int; func (c) M() {}; type T struct{ c }", "type c int; type T struct{ c }", "T.M: removed"},
	"pointer":    {"type T int; func (T) M() {}", "type T int; func (*T) M() {}", "T.M: removed"},
	"swapped":    {"type A int; type B int; func F(A) {}", "type A int; type B int; func F(B) {}", "F: changed from"},
	"argument":   {"type L[T any] []T; var V L[int]", "type L[T any] []T; var V L[string]", "V: changed from"},
	"tightened":  {"func F[T any](T) {}", "func F[T comparable](T) {}", "F: the constraints"},
	"narrowed":   {"type N interface{ ~int | ~uint }", "type N interface{ ~int }", "N: changed from"},
	"widened":    {"type I interface{ A() }", "type I interface{ A(); B() }", "I.B: added"},
	"compared":   {"type T struct{ A int }", "type T struct{ A int; b []int }", "T: old is comparable, new is not"},
	"renumbered": {"type K int; const ( A K = iota; B )", "type K int; const ( A K = iota; C; B )", "B: value changed from 1 to 2"},
}

func trees() (base, head testrepo.Files) {
	base, head = testrepo.Files{"go.mod": testrepo.GoMod}, testrepo.Files{"go.mod": testrepo.GoMod}
	add := func(files testrepo.Files, dir, source string) {
		source, internal, ok := strings.Cut(source, " // ")
		if ok {
			source = `import "example.com/m/` + dir + `/internal/i"; ` + source
			files[dir+"/internal/i/i.go"] = "package i; " + internal
		}
		files[dir+"/p.go"] = "package p; " + source
	}
	for dir, e := range edits {
		add(base, dir, e.before)
		add(head, dir, e.after)
	}
	return base, head
}

func compare(t *testing.T, base, head testrepo.Files) []api.Comparison {
	tree := func(files testrepo.Files) api.Tree {
		dir := testrepo.Write(t, t.TempDir(), files)
		return api.Tree{FS: testrepo.FS(files), Dir: dir, Modules: []toolchain.Go{{Exec: proc.Run, Dir: dir}}}
	}
	builds, err := api.Load(t.Context(), tree(base), tree(head), slices.Concat(slices.Sorted(maps.Keys(base)), slices.Sorted(maps.Keys(head))))
	require.NoError(t, err)
	return builds.Compare(api.Importable)
}

func TestOtherBuilds(t *testing.T) {
	base := testrepo.Files{
		"go.mod": testrepo.GoMod, "p.go": "package p; func All() {}; func Stays() {}",
		"p_plan9.go": "package p; func Nine() {}", "tag.go": "//go:build extra\n\npackage p; func Extra() {}",
	}
	head := testrepo.Files{
		"go.mod": testrepo.GoMod, "p.go": "package p; func Stays() {}",
		"most.go": "//go:build !plan9\n\npackage p; func All() {}",
	}
	var lines []string
	for _, c := range compare(t, base, head) {
		lines = append(lines, c.Lines()...)
	}
	assert.ElementsMatch(t, []string{
		"All: removed (for plan9/386)", "Nine: removed (for plan9/386)", "Extra: removed (for " + scope.Target{Tags: "extra"}.String() + ")",
	}, lines)
}

func TestEveryBreakIsSuspectedWithoutTypes(t *testing.T) {
	base, head := trees()
	for dir, e := range edits {
		changed := []string{dir + "/p.go", dir + "/internal/i/i.go"}
		assert.True(t, e.breaks == "" || api.MayBreak(testrepo.FS(base), testrepo.FS(head), changed), dir)
	}
}

func TestOrdinaryEditsNeedNoTypes(t *testing.T) {
	const source = "package p; type T struct{ A int; c c }; type c int; func (c) M() {}; func F() int { return 1 }; func g(c) {}"
	base := testrepo.FS(testrepo.Files{"p.go": source, "internal/i.go": "package i; type U int; func H() {}", "cmd/main.go": "package main; func E() {}"})
	head := testrepo.FS(testrepo.Files{"q.go": "package p; type T struct{ B string; A int }; func F() int { return 2 }; func New() {}"})
	assert.False(t, api.MayBreak(base, head, []string{"p.go", "q.go", "internal/i.go", "cmd/main.go"}))
}

func TestCompare(t *testing.T) {
	base, head := trees()
	found := map[string][]string{}
	for _, c := range compare(t, base, head) {
		require.NoError(t, c.BaseErr)
		require.NoError(t, c.HeadErr)
		found[c.Package.Dir] = append(found[c.Package.Dir], c.Breaks...)
	}
	assert.Len(t, found, len(edits))
	for dir, e := range edits {
		if e.breaks == "" {
			assert.Empty(t, found[dir], dir)
		} else {
			assert.Contains(t, strings.Join(found[dir], "\n"), e.breaks, dir)
		}
	}
}
