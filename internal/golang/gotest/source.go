package gotest

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Decl is a test function in source.
type Decl struct {
	Name string
	File string // its path in the tree
	Line int
	Text string // the whole declaration
	Idle bool   // for TestMain: it neither calls m.Run nor hands m on
}

// Source is what a package's test files declare.
type Source struct {
	Tests []Decl // tests, fuzz targets, and examples that are run
	Main  *Decl  // TestMain, if there is one
}

// Find returns the declaration of a test, or of a subtest's top-level test.
func (s Source) Find(name string) (Decl, bool) {
	i := slices.IndexFunc(s.Tests, func(d Decl) bool { return d.Name == Top(name) })
	if i < 0 {
		return Decl{}, false
	}
	return s.Tests[i], true
}

// Declared reads the named test files in the directory dir of tree. With no
// names it reads every test file there, whatever its build constraints. Of a
// file with a syntax error it takes what can be parsed.
func Declared(tree fs.FS, dir string, files ...string) (Source, error) {
	if len(files) == 0 {
		entries, err := fs.ReadDir(tree, dir)
		if err != nil {
			return Source{}, err
		}
		for _, e := range entries {
			if !e.IsDir() && strings.HasSuffix(e.Name(), "_test.go") {
				files = append(files, e.Name())
			}
		}
	}
	var s Source
	for _, name := range files {
		name = path.Join(dir, name)
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return Source{}, err
		}
		s.add(name, text)
	}
	return s, nil
}

func (s *Source) add(name string, text []byte) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, text, parser.ParseComments)
	runs := map[string]bool{}
	if err == nil {
		for _, ex := range doc.Examples(file) {
			runs["Example"+ex.Name] = ex.Output != "" || ex.EmptyOutput
		}
	}
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Recv != nil || fn.Body == nil {
			continue
		}
		start, end := fset.PositionFor(fn.Pos(), false), fset.PositionFor(fn.End(), false)
		d := Decl{Name: fn.Name.Name, File: name, Line: start.Line, Text: string(text[start.Offset:max(start.Offset, end.Offset)])}
		switch {
		case d.Name == "TestMain" && takesM(fn):
			d.Idle = !usesParam(fn)
			s.Main = &d
		case hasPrefix(d.Name, "Test"), hasPrefix(d.Name, "Fuzz"), runs[d.Name]:
			s.Tests = append(s.Tests, d)
		}
	}
}

// hasPrefix is the go command's rule: Testify is no test.
func hasPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	r, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(r)
}

func takesM(fn *ast.FuncDecl) bool {
	found := false
	ast.Inspect(fn.Type, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		found = found || ok && id.Name == "M"
		return true
	})
	return found
}

// usesParam reports whether the body mentions the function's one parameter,
// other than to assign it to the blank identifier.
func usesParam(fn *ast.FuncDecl) bool {
	params := fn.Type.Params.List
	if len(params) == 0 || len(params[0].Names) == 0 {
		return false
	}
	used := false
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			left, _ := n.Lhs[0].(*ast.Ident)
			_, plain := n.Rhs[0].(*ast.Ident)
			return len(n.Lhs) > 1 || left == nil || left.Name != "_" || !plain
		case *ast.Ident:
			used = used || n.Name != "_" && n.Name == params[0].Names[0].Name
		}
		return true
	})
	return used
}
