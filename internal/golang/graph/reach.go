package graph

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// An Answer says whether a function is reached.
type Answer int

// The three answers.
const (
	// Unreachable means that no code that can run calls the function.
	Unreachable Answer = iota
	// Possible means that only reflection, a dependency's type assertion, or
	// code for another platform could call it.
	Possible
	// Called means that a path of calls leads to it.
	Called
)

func (a Answer) String() string { return [...]string{"unreachable", "possible", "called"}[a] }

// A Reach holds what can run once some roots do. It is safe for concurrent use.
type Reach struct{ s *solver }

// From follows calls from roots, and from the initialization of their packages
// and of those that they import.
func (p *Program) From(roots ...*Func) *Reach { return p.solve(roots, nil) }

// FromOutside follows calls from every main function, from all that another
// module can import, and from more. What it does not reach, only tests can.
func (p *Program) FromOutside(more ...*Func) *Reach {
	roots := slices.DeleteFunc(p.Funcs(), func(f *Func) bool { return !f.IsMain() && !f.Importable() })
	libraries := slice.Filter(p.Packages, (*Package).Importable)
	return p.solve(append(roots, more...), libraries)
}

// Of says whether f is reached. A root is Called.
func (r *Reach) Of(f *Func) Answer {
	if n := r.s.nodes[f]; n != nil {
		return n.answer
	}
	return Unreachable
}

// A Step is one function on a path.
type Step struct {
	Name string         // such as "cart.Total" or "a closure in main.main"
	At   token.Position // of the call; for the first step, of the declaration
	How  string         // empty for a direct call; else, say, "through an interface"
}

// A Path leads from a root to a function.
type Path []Step

func (p Path) String() string {
	return strings.Join(slice.Map(p, Step.String), " -> ")
}

func (s Step) String() string {
	notes := fmt.Sprintf("%s:%d, %s", s.At.Filename, s.At.Line, s.How)
	return fmt.Sprintf("%s (%s)", s.Name, strings.TrimSuffix(notes, ", "))
}

// Path returns a short path to f, or nil if f is unreachable.
func (r *Reach) Path(f *Func) Path {
	var path Path
	for n := r.s.nodes[f]; n != nil && n.answer != Unreachable; n = n.by.from {
		path = append(path, Step{n.name, r.s.prog.Position(n.by.pos), n.by.how})
	}
	slices.Reverse(path)
	return path
}

// Sites returns, in order, the places outside f where code that is Called calls
// f. For a function that is called as a value, they include where it is named.
func (r *Reach) Sites(f *Func) []token.Position { return slice.Map(r.Calls(f), r.s.prog.Position) }

// Calls is [Reach.Sites], as positions in the program's file set.
func (r *Reach) Calls(f *Func) []token.Pos {
	n := r.s.nodes[f]
	if n == nil || n.answer != Called {
		return nil
	}
	all := slices.Clone(n.sites)
	for _, d := range n.dispatches {
		all = append(append(all, d.sites...), n.mentions...)
	}
	return slices.DeleteFunc(unique.Sorted(all), func(at token.Pos) bool {
		return f.Decl.Pos() <= at && at < f.Decl.End()
	})
}
