package probe

import (
	"errors"
	"go/ast"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// A declaration is a name that the parser found at the top level of a file, or
// a member of a type that it found there.
type declaration struct {
	name, pkg, file string
	line            int
	isFunc          bool
	typ             ast.Expr // nil where the type is inferred
}

// declarations returns what the Go files among paths declare. A directory stands
// for the source below it, and no paths for the whole tree. What could be
// parsed is valid beside an error.
func (p *prober) declarations(paths []string) ([]declaration, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []string
	for _, name := range paths {
		// A test file counts only if it is named.
		isOther := func(file string) bool { return !syntax.IsGo(file) || syntax.IsTest(file) && file != clean(name) }
		files = append(files, slices.DeleteFunc(syntax.Walk(p.head.FS, clean(name)), isOther)...)
	}
	var decls []declaration
	var errs []error
	for _, file := range unique.Sorted(files) {
		found, err := p.sources.do(file, func() ([]declaration, error) { return parseDeclarations(p.head.FS, file) })
		decls = append(decls, found...)
		errs = append(errs, err)
	}
	return decls, errors.Join(errs...)
}

func parseDeclarations(tree fs.FS, name string) (decls []declaration, err error) {
	file := syntax.Read(tree, name)
	if file.Err != nil {
		return nil, defectf("the tree does not build: %w", file.Err)
	}
	add := func(declared string, at ast.Node, isFunc bool, typ ast.Expr) {
		decls = append(decls, declaration{declared, file.Name.Name, name, file.Line(at.Pos()), isFunc, typ})
	}
	for _, d := range file.Decls() {
		switch node := d.Node.(type) {
		case *ast.FuncDecl:
			add(d.Name, node, true, node.Type)
		case *ast.ValueSpec:
			add(d.Name, node, false, node.Type)
		case *ast.TypeSpec:
			add(d.Name, node, false, node.Type)
			for _, member := range syntax.Members(node.Type) {
				for _, id := range member.Names {
					add(d.Name+"."+id.Name, id, false, member.Type)
				}
			}
		}
	}
	return decls, nil
}

func matching(decls []declaration, name string) []declaration {
	return slice.Filter(decls, func(d declaration) bool { return symbol(name).names(d.pkg, path.Dir(d.file), d.name) })
}

// suggest returns a remark on the declaration that name may have meant, or "".
func suggest(name string, decls []declaration) string {
	var names []string
	for _, d := range decls {
		if strings.HasSuffix(d.name, "."+name) {
			return "; did you mean " + d.name + "?"
		}
		names = append(names, d.name, d.pkg+"."+d.name)
	}
	return didYouMean(name, names)
}

func didYouMean(name string, known []string) string {
	if nearest, slip := strictyaml.Nearest(name, known); slip && nearest != name {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
