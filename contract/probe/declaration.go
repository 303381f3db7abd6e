package probe

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// A declaration is a name that the parser found at the top level of a file, or
// a member of a type that it found there.
type declaration struct {
	name, pkg, file string
	line            int
	fn              *ast.FuncDecl // without its body; nil for what is no function
	typ             ast.Expr      // nil where the type is inferred
}

func isGoSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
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
		if name = clean(name); strings.HasSuffix(name, ".go") {
			files = append(files, name)
		} else {
			files = append(files, slices.DeleteFunc(p.head.walk(name), func(f string) bool { return !isGoSource(f) })...)
		}
	}
	var decls []declaration
	var errs []error
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		found, err := p.sources.do(file, func() ([]declaration, error) { return parseDeclarations(p.head.FS, file) })
		decls, errs = append(decls, found...), append(errs, err)
	}
	return decls, errors.Join(errs...)
}

func parseDeclarations(tree fs.FS, name string) ([]declaration, error) {
	src, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, defectf("the tree does not build: %w", err)
	}
	var decls []declaration
	add := func(declared string, at ast.Node, fn *ast.FuncDecl, typ ast.Expr) {
		decls = append(decls, declaration{declared, file.Name.Name, name, fset.PositionFor(at.Pos(), false).Line, fn, typ})
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			fn.Body = nil
			add(syntax.FuncName(fn), fn, fn, fn.Type)
			continue
		}
		for _, spec := range decl.(*ast.GenDecl).Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				for _, id := range spec.Names {
					add(id.Name, id, nil, spec.Type)
				}
			case *ast.TypeSpec:
				add(spec.Name.Name, spec, nil, spec.Type)
				for _, member := range members(spec.Type) {
					for _, id := range member.Names {
						add(spec.Name.Name+"."+id.Name, id, nil, member.Type)
					}
				}
			}
		}
	}
	return decls, nil
}

func members(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

func matching(decls []declaration, name string) []declaration {
	var found []declaration
	for _, d := range decls {
		if symbol(name).names(d.pkg, path.Dir(d.file), d.name) {
			found = append(found, d)
		}
	}
	return found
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
