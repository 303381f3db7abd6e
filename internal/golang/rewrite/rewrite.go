// Package rewrite makes variants of Go source, to be built as an overlay: with
// counters that say what ran, with switches that empty a function, or with a
// declaration blanked out. Every line keeps its number.
//
// The counters are its own, because the go command's coverage ignores an
// overlay, cannot tell one test from another, and is lost when a process dies.
package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// An edit puts text in the place of some bytes of source, or of none.
type edit struct {
	at      token.Pos
	text    string
	dropped int
}

// edits are the changes to one file. Those at one place apply in their order.
type edits []edit

func (e *edits) insert(at token.Pos, text string) { *e = append(*e, edit{at: at, text: text}) }

func (e edits) apply(file *ast.File, src []byte) (out []byte) {
	slices.SortStableFunc(e, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	done := 0
	for _, next := range e {
		offset := int(next.at - file.FileStart)
		out = append(append(out, src[done:offset]...), next.text...)
		done = offset + next.dropped
	}
	return append(out, src[done:]...)
}

// Blank returns src with spaces in the place of the nodes, and of a semicolon that ends one.
func Blank(file *ast.File, src []byte, nodes ...ast.Node) []byte {
	out := slices.Clone(src)
	for _, node := range nodes {
		end := int(node.End() - file.FileStart)
		if end < len(out) && out[end] == ';' {
			end++
		}
		for i := int(start(node) - file.FileStart); i < end; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	return out
}

// start returns where a node begins, with the comment of a variable, since a go:embed line cannot stand alone.
func start(node ast.Node) token.Pos {
	if decl, ok := node.(*ast.GenDecl); ok && decl.Doc != nil {
		return decl.Doc.Pos()
	}
	if spec, ok := node.(*ast.ValueSpec); ok && spec.Doc != nil {
		return spec.Doc.Pos()
	}
	return node.Pos()
}
