package gotest

import (
	"go/ast"
	"go/doc"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// Source is what a package's test files declare.
type Source struct {
	Tests []syntax.Decl // tests, fuzz targets, and examples that are run
	Main  *syntax.Decl  // TestMain, if there is one
}

// Find returns the declaration of a test, or of a subtest's top-level test.
func (s Source) Find(name string) (syntax.Decl, bool) {
	return slice.Find(s.Tests, func(d syntax.Decl) bool { return d.Name == Top(name) })
}

// Declared reads the named test files in the directory dir of tree. With no
// names it reads every test file there, whatever its build constraints. Of a
// file with a syntax error it takes what can be parsed.
func Declared(tree fs.FS, dir string, files ...string) (s Source) {
	for _, name := range files {
		s.Add(syntax.Read(tree, path.Join(dir, name)))
	}
	if len(files) == 0 {
		for _, name := range syntax.FilesIn(tree, dir, syntax.IsTest) {
			s.Add(syntax.Read(tree, name))
		}
	}
	return s
}

// Add notes what one more file declares.
func (s *Source) Add(file *syntax.File) {
	runs := map[string]bool{}
	if file.Err == nil {
		for _, ex := range doc.Examples(file.File) {
			runs["Example"+ex.Name] = ex.Output != "" || ex.EmptyOutput
		}
	}
	for _, d := range file.Funcs() {
		switch {
		case d.Func().Recv != nil:
		case d.Name == "TestMain" && takesM(d.Func()):
			s.Main = &d
		case hasPrefix(d.Name, "Test"), hasPrefix(d.Name, "Fuzz"), runs[d.Name]:
			s.Tests = append(s.Tests, d)
		}
	}
}

// Idle reports whether there is a TestMain that neither calls m.Run nor hands m on.
func (s Source) Idle() bool { return s.Main != nil && !usesParam(s.Main.Func()) }

// hasPrefix is the go command's rule: Testify is no test.
func hasPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	r, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(r)
}

func takesM(fn *ast.FuncDecl) bool { return syntax.Mentions(fn.Type)["M"] }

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

// ChecksNothing reports whether a test could not fail: it calls nothing but to
// log, or to say that it is parallel. An example is checked by its output.
func ChecksNothing(test syntax.Decl) bool {
	if strings.HasPrefix(test.Name, "Example") {
		return false
	}
	for n := range ast.Preorder(test.Func().Body) {
		if call, ok := n.(*ast.CallExpr); ok && !isIdle(test.File, call) {
			return false
		}
	}
	return true
}

// isIdle reports whether a call does nothing by itself. A Run does not if its subtest is written in place.
func isIdle(file *syntax.File, call *ast.CallExpr) bool {
	callee := file.Text(call.Fun)
	if strings.HasSuffix(callee, ".Run") && len(call.Args) == 2 {
		_, inPlace := call.Args[1].(*ast.FuncLit)
		return inPlace
	}
	return idleCall.MatchString(callee)
}

var idleCall = regexp.MustCompile(`^\w+\.(Log|Logf|Helper|Parallel|Print|Println|Printf)$`)
