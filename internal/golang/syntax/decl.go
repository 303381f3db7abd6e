package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A Decl is one thing that a file declares at its top level.
type Decl struct {
	Name string      // "Total", or "Cart.Total" for a method; for an import, its quoted path
	Kind token.Token // FUNC, TYPE, VAR, CONST or IMPORT
	Node ast.Node    // the *ast.FuncDecl or the ast.Spec, which may declare other names too
	Top  ast.Decl    // the declaration that holds Node
	File *File
}

// Decls lists what the file declares, in order.
func (f *File) Decls() (decls []Decl) {
	for _, top := range f.File.Decls {
		switch top := top.(type) {
		case *ast.FuncDecl:
			decls = append(decls, Decl{FuncName(top), token.FUNC, top, top, f})
		case *ast.GenDecl:
			for _, spec := range top.Specs {
				for _, name := range specNames(spec) {
					decls = append(decls, Decl{name, top.Tok, spec, top, f})
				}
			}
		}
	}
	return decls
}

func specNames(spec ast.Spec) (names []string) {
	switch spec := spec.(type) {
	case *ast.ImportSpec:
		return []string{spec.Path.Value}
	case *ast.TypeSpec:
		return []string{spec.Name.Name}
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// Funcs lists the functions and methods that have a body.
func (f *File) Funcs() (funcs []Decl) {
	for _, d := range f.Decls() {
		if fn := d.Func(); fn != nil && fn.Body != nil {
			funcs = append(funcs, d)
		}
	}
	return funcs
}

// Func returns the declaration of a function or method, or nil for anything else.
func (d Decl) Func() *ast.FuncDecl {
	fn, _ := d.Node.(*ast.FuncDecl)
	return fn
}

// Line returns the declaration's first line, its comment aside.
func (d Decl) Line() int { return d.File.Line(d.Node.Pos()) }

// EndLine returns the declaration's last line.
func (d Decl) EndLine() int { return d.File.Line(d.Node.End()) }

// Text returns the declaration's source, without its comment.
func (d Decl) Text() string { return d.File.Text(d.Node) }

// Members returns the fields of a struct type, or the methods of an interface type.
func Members(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// FuncName returns the name of a function: "Total", or "Cart.Total" for a method.
func FuncName(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return decl.Name.Name
	}
	for receiver := decl.Recv.List[0].Type; ; {
		switch t := ast.Unparen(receiver).(type) {
		case *ast.StarExpr:
			receiver = t.X
		case *ast.IndexExpr:
			receiver = t.X
		case *ast.IndexListExpr:
			receiver = t.X
		default:
			return types.ExprString(t) + "." + decl.Name.Name
		}
	}
}
