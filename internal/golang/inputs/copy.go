package inputs

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// fieldName returns what a field is called in programs, where the types of tests have other names.
func (v *Vocabulary) fieldName(f *types.Var) string {
	if named := namedOf(f.Type()); f.Embedded() && named != nil && v.inTest(named.Obj()) {
		return v.copy(named.Obj()).declares
	}
	return f.Name()
}

// copy returns the declaration of something in a test, under a name of its own.
func (v *Vocabulary) copy(obj types.Object) *snippet {
	if s := v.copies[obj]; s != nil {
		return s
	}
	s := v.newSnippet()
	v.copies[obj] = s
	v.copied++
	s.declares = obj.Name() + driver.Harness + strconv.Itoa(v.copied)
	switch node := v.declarationOf(obj).(type) {
	case *ast.FuncDecl:
		s.text, s.topLevel = s.source(node), true
	case *ast.ValueSpec:
		s.text, s.topLevel = "var "+s.source(node), true
		s.failed = s.failed || len(node.Names) > 1 || obj.Parent() != obj.Pkg().Scope()
	case *ast.TypeSpec:
		s.text, s.topLevel = "type "+s.source(node), node.TypeParams != nil
		s.copyMethods(obj.Type())
	default:
		s.failed = true
	}
	return s
}

// copyMethods adds those methods of a test's type that can be copied.
func (s *snippet) copyMethods(t types.Type) {
	named, ok := t.(*types.Named)
	for i := 0; ok && i < named.NumMethods(); i++ {
		method := s.v.newSnippet()
		if node := s.v.declarationOf(named.Method(i)); node != nil {
			method.text = method.source(node)
		}
		if !method.failed {
			s.text += "\n\n" + s.include(method)
			s.topLevel = true
		}
	}
}

// fileAt returns the test file that holds a position.
func (v *Vocabulary) fileAt(pos token.Pos) (*ast.File, []byte, *types.Info) {
	for _, tests := range v.tests {
		for _, file := range tests.Files {
			if file.FileStart <= pos && pos < file.FileEnd {
				return file, tests.Sources[file], tests.Info
			}
		}
	}
	return nil, nil, nil
}

// declarationOf returns the function or the spec by which a test declares obj, or nil.
func (v *Vocabulary) declarationOf(obj types.Object) (found ast.Node) {
	file, _, _ := v.fileAt(obj.Pos())
	if file == nil {
		return nil
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Name.Pos() == obj.Pos() {
				found = n
			}
		case *ast.TypeSpec, *ast.ValueSpec:
			if n.Pos() == obj.Pos() {
				found = n
			}
		}
		return n != nil && within(obj.Pos(), n)
	})
	return found
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// source returns the text of a node of a test, with the names that it has in programs.
func (s *snippet) source(node ast.Node) string {
	file, src, info := s.v.fileAt(node.Pos())
	var text strings.Builder
	done := node.Pos()
	put := func(n ast.Node, name string) {
		text.Write(src[done-file.FileStart : n.Pos()-file.FileStart])
		text.WriteString(name)
		done = n.End()
	}
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok && isPackage(info.Uses[qualifier]) {
				put(n, s.identifier(n.Sel, node, info))
				return false
			}
		case *ast.Ident:
			put(n, s.identifier(n, node, info))
		case *ast.GoStmt:
			s.failed = true
		}
		return true
	})
	text.Write(src[done-file.FileStart : node.End()-file.FileStart])
	return text.String()
}

func isPackage(obj types.Object) bool {
	_, ok := obj.(*types.PkgName)
	return ok
}

// identifier spells a name inside a node that is being copied.
func (s *snippet) identifier(name *ast.Ident, node ast.Node, info *types.Info) string {
	obj := info.Uses[name]
	if obj == nil {
		defined, isDefinition := info.Defs[name]
		s.failed = s.failed || !isDefinition && name.Name != "_"
		if copied := s.v.copies[defined]; copied == s {
			return s.declares
		}
		return name.Name
	}
	variable, isVar := obj.(*types.Var)
	constant, isConst := obj.(*types.Const)
	switch inTest := s.v.inTest(obj); {
	case isVar && variable.IsField():
		s.failed = s.failed || !inTest && !obj.Exported() && obj.Pkg() != s.v.command
		return s.v.fieldName(variable)
	case obj.Parent() == nil: // a method or a label
		s.failed = s.failed || !inTest && !s.v.visible(obj)
		return name.Name
	case inTest && within(obj.Pos(), node) && s.v.copies[obj] != s:
		return name.Name
	case inTest && isConst:
		return s.constant(constant)
	}
	return s.name(obj)
}

func (s *snippet) constant(c *types.Const) string {
	if has(c.Type(), types.IsUntyped) {
		return c.Val().ExactString()
	}
	return s.typ(c.Type()) + "(" + c.Val().ExactString() + ")"
}
