package repro

import (
	"go/ast"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/panel"
)

// tags matches what [tagged] adds to names, so that output reads as if the test were as written.
var tags = regexp.MustCompile(`_crossexam\d+|crossexam\d+_`)

// Apart returns a Go test under names that tree does not use, since an author
// who mends a defect often keeps the test for it. Any other is returned as it is.
func Apart(tree fs.FS, test panel.Reproduction) panel.Reproduction {
	test.Path = source.CleanPath(test.Path)
	file := syntax.Parse(test.Path, []byte(test.Content))
	if !syntax.IsTest(test.Path) || file.Err != nil {
		return test
	}
	taken := map[string]bool{}
	for _, name := range syntax.FilesIn(tree, path.Dir(test.Path), syntax.IsGo) {
		for _, d := range syntax.Read(tree, name).Decls() {
			taken[d.Name] = true
		}
	}
	names := ownNames(file, func(d syntax.Decl) bool { return taken[d.Name] })
	if _, err := fs.Lstat(tree, test.Path); err != nil && len(names) == 0 {
		return test
	}
	return tagged(test, file, names, 0)
}

// ownNames returns the names that a file adds to its package, and for which keep holds.
func ownNames(file *syntax.File, keep func(syntax.Decl) bool) map[string]bool {
	names := map[string]bool{}
	for _, d := range file.Decls() {
		nameless := d.Kind == token.IMPORT || d.Name == "_" || d.Name == "init" || strings.Contains(d.Name, ".")
		if !nameless && keep(d) {
			names[d.Name] = true
		}
	}
	return names
}

// tagged returns the test with a number added to its file's name, and to each use of the names.
func tagged(test panel.Reproduction, file *syntax.File, names map[string]bool, number int) panel.Reproduction {
	tag := "crossexam" + strconv.Itoa(number)
	members := memberNames(file)
	var content strings.Builder
	copied := 0
	for node := range ast.Preorder(file.File) {
		if id, ok := node.(*ast.Ident); ok && names[id.Name] && !members[id] {
			end := max(file.Position(id.End()).Offset, copied)
			content.WriteString(test.Content[copied:end] + "_" + tag)
			copied = end
		}
	}
	test.Content = content.String() + test.Content[copied:]
	test.Path = path.Join(path.Dir(test.Path), tag+"_"+path.Base(test.Path))
	if top := gotest.Top(test.Test); names[top] {
		test.Test = top + "_" + tag
	}
	return test
}

// memberNames returns the identifiers that name a package, a field or a method.
func memberNames(file *syntax.File) map[*ast.Ident]bool {
	members := map[*ast.Ident]bool{file.Name: true}
	for node := range ast.Preorder(file.File) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			members[node.Sel] = true
		case *ast.FuncDecl:
			members[node.Name] = node.Recv != nil
		case *ast.StructType, *ast.InterfaceType:
			for _, field := range syntax.Members(node.(ast.Expr)) {
				for _, name := range field.Names {
					members[name] = true
				}
			}
		}
	}
	return members
}
