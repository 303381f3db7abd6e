package gotool

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
)

// A sourceFile is a parsed Go file with its text.
type sourceFile struct {
	*ast.File
	fset *token.FileSet
	src  []byte
}

// parse reads what it can of a file. One that is missing declares nothing.
func parse(tree fs.FS, name string) *sourceFile {
	f := &sourceFile{fset: token.NewFileSet()}
	f.src, _ = fs.ReadFile(tree, name)
	f.File, _ = parser.ParseFile(f.fset, name, string(f.src), parser.ParseComments|parser.SkipObjectResolution)
	return f
}

func (f *sourceFile) position(pos token.Pos) token.Position { return f.fset.PositionFor(pos, false) }

func (f *sourceFile) text(node ast.Node) string {
	start := f.position(node.Pos()).Offset
	return string(f.src[start:max(start, f.position(node.End()).Offset)])
}

// declarations returns the top-level declarations, with each import of a group apart.
func (f *sourceFile) declarations() (nodes []ast.Node) {
	for _, decl := range f.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT || !group.Lparen.IsValid() {
			nodes = append(nodes, decl)
			continue
		}
		for _, spec := range group.Specs {
			nodes = append(nodes, spec)
		}
	}
	return nodes
}
