package syntax

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// Mentions returns the identifiers within node.
func Mentions(node ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(node) {
		if id, ok := n.(*ast.Ident); ok {
			names[id.Name] = true
		}
	}
	return names
}

// SimpleName returns the declaration's name as its users spell it: for a method, without the type.
func (d Decl) SimpleName() string { return d.Name[strings.LastIndex(d.Name, ".")+1:] }

// An Index holds declarations by their simple names. With no types it cannot
// tell namesakes apart, so what it finds is a guess that errs towards more.
type Index map[string][]Decl

// Add puts a file's declarations into the index.
func (x Index) Add(file *File) {
	for _, d := range file.Decls() {
		x[d.SimpleName()] = append(x[d.SimpleName()], d)
	}
}

// Reach returns the names that the roots mention, and in turn those that the
// index's declarations of these names do. A method is followed once its type is reached too.
func (x Index) Reach(roots ...Decl) Names {
	reached := Names{}
	var waiting []Decl
	for queue := slices.Clone(roots); len(queue) > 0; {
		for _, d := range queue {
			for name := range Mentions(d.Node) {
				if !reached[name] {
					reached[name] = true
					waiting = append(waiting, x[name]...)
				}
			}
		}
		queue = slice.Filter(waiting, reached.Has)
		waiting = slices.DeleteFunc(waiting, reached.Has)
	}
	return reached
}

// Names is a set of identifiers.
type Names map[string]bool

// Has reports whether the declaration's name is in the set, and for a method, its type's too.
func (n Names) Has(d Decl) bool {
	typeName, _, _ := strings.Cut(d.Name, ".")
	return n[typeName] && n[d.SimpleName()]
}
