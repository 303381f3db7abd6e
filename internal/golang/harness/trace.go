package harness

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A Trace says what ran in the traced packages. In the zero Trace, nothing did.
type Trace struct {
	counters []counter
	hits     []bool
}

func (b *Binary) readTrace(dir string) Trace {
	t := Trace{b.counters, make([]bool, len(b.counters))}
	data, _ := os.ReadFile(filepath.Join(dir, "trace")) // there is none if nothing ran
	for field := range strings.FieldsSeq(string(data)) {
		if n, err := strconv.Atoi(field); err == nil && n >= 0 && n < len(t.hits) {
			t.hits[n] = true
		}
	}
	return t
}

// Union returns what ran in t or in u.
func (t Trace) Union(u Trace) Trace {
	index := make(map[counter]int, len(t.counters))
	for i, c := range t.counters {
		index[c] = i
	}
	both := Trace{slices.Clone(t.counters), slices.Clone(t.hits)}
	for i, c := range u.counters {
		if j, ok := index[c]; ok {
			both.hits[j] = both.hits[j] || u.hits[i]
		} else {
			both.counters, both.hits = append(both.counters, c), append(both.hits, u.hits[i])
		}
	}
	return both
}

// Ran reports whether the code at pos ran.
func (t Trace) Ran(pos token.Pos) bool {
	ran, size := false, token.Pos(0)
	for i, c := range t.counters {
		if c.kind <= statement && c.pos <= pos && pos < c.end && (size == 0 || c.end-c.pos < size) {
			ran, size = t.hits[i], c.end-c.pos
		}
	}
	return ran
}

// Entered reports whether f was called.
func (t Trace) Entered(f *graph.Func) bool { return f.Decl.Body != nil && t.Ran(f.Decl.Body.Lbrace) }

// Statements returns where the statements of f start: those that ran, and the rest.
func (t Trace) Statements(f *graph.Func) (ran, missed []token.Pos) {
	for i, c := range t.counters {
		switch {
		case c.kind != statement || c.pos < f.Decl.Pos() || c.pos >= f.Decl.End():
		case t.hits[i]:
			ran = append(ran, c.pos)
		default:
			missed = append(missed, c.pos)
		}
	}
	slices.Sort(missed)
	return ran, missed
}

// Erred reports whether the watched function f returned an error.
func (t Trace) Erred(f *graph.Func) bool { return t.ended(f, erred) }

// Panicked reports whether the watched function f ended in a panic.
func (t Trace) Panicked(f *graph.Func) bool { return t.ended(f, panicked) }

func (t Trace) ended(f *graph.Func, how kind) bool {
	i := slices.Index(t.counters, counter{f.Decl.Pos(), f.Decl.End(), how})
	return i >= 0 && t.hits[i]
}
