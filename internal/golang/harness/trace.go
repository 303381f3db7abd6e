package harness

import (
	"go/ast"
	"go/token"
	"maps"
	"math"
	"os"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// A Trace says what ran in the traced packages. In the zero Trace, nothing did.
type Trace struct {
	ran map[rewrite.Counter]bool // it has every counter
}

func (b *Binary) readTrace(dir string) Trace {
	t := Trace{map[rewrite.Counter]bool{}}
	for _, c := range b.counters.Counters {
		t.ran[c] = false
	}
	data, _ := os.ReadFile(filepath.Join(dir, "trace")) // there is none if nothing ran
	for _, hit := range b.counters.Hits(data) {
		t.ran[hit.Counter] = true
	}
	return t
}

// Union returns what ran in t or in u.
func (t Trace) Union(u Trace) Trace {
	both := Trace{map[rewrite.Counter]bool{}}
	maps.Copy(both.ran, t.ran)
	for c, ran := range u.ran {
		both.ran[c] = both.ran[c] || ran
	}
	return both
}

// Ran reports whether the code at pos ran. Counted stretches nest, and the
// innermost one speaks for a position.
func (t Trace) Ran(pos token.Pos) bool {
	ran, least := false, token.Pos(math.MaxInt)
	for c, hit := range t.ran {
		size := c.Node.End() - c.Node.Pos()
		if c.Kind <= rewrite.Statement && holds(c.Node, pos) && size < least {
			ran, least = hit, size
		}
	}
	return ran
}

func holds(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// Entered reports whether f was called.
func (t Trace) Entered(f *graph.Func) bool { return t.ran[rewrite.Counter{Node: f.Decl.Body}] }

// Statements returns where the statements of f start: those that ran, and the rest.
func (t Trace) Statements(f *graph.Func) (ran, missed []token.Pos) {
	for _, stmt := range syntax.Statements(f.Decl) {
		if hit, counted := t.ran[rewrite.Counter{Node: stmt, Kind: rewrite.Statement}]; hit {
			ran = append(ran, stmt.Pos())
		} else if counted {
			missed = append(missed, stmt.Pos())
		}
	}
	return ran, missed
}

// Erred reports whether the watched function f returned an error.
func (t Trace) Erred(f *graph.Func) bool {
	return t.ran[rewrite.Counter{Node: f.Decl, Kind: rewrite.Erred}]
}

// Panicked reports whether the watched function f ended in a panic.
func (t Trace) Panicked(f *graph.Func) bool {
	return t.ran[rewrite.Counter{Node: f.Decl, Kind: rewrite.Panicked}]
}
