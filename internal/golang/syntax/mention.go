package syntax

import (
	"go/ast"
	"strings"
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
// index's declarations of these names do.
func (x Index) Reach(roots ...Decl) map[string]bool {
	reached := map[string]bool{}
	for queue := roots[:len(roots):len(roots)]; len(queue) > 0; queue = queue[1:] {
		for name := range Mentions(queue[0].Node) {
			if !reached[name] {
				reached[name] = true
				queue = append(queue, x[name]...)
			}
		}
	}
	return reached
}
