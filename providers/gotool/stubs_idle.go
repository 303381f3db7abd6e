package gotool

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/graph"
)

var (
	testSupport = regexp.MustCompile(`(^|/)(test\w*|\w*(test|testing|testutils?)|mocks?|fakes?)(/|$)`)
	exampleDir  = regexp.MustCompile(`(^|/)_?examples?/`)
	unfinished  = regexp.MustCompile(`(?i)not ?(yet )?implemented|unimplemented|implement me|\btodo\b`)
	idleName    = regexp.MustCompile(`(?:^|\.)(?i:no_?op|nop|discard|null|dummy|fake|mock|always|never)(?:[^a-z]|$)|[a-z](Noop|NoOp|Nop)`)
	idleComment = regexp.MustCompile(`(?i)\bno-?op\b|does nothing|\bdeprecated:`)
	zeroLiteral = regexp.MustCompile("^(nil|false|0|0\\.0|\"\"|``)$")

	// The standard library looks for these through interfaces that it may not name.
	customaryMethods = strings.Fields("Close Flush Sync Lock Unlock Timeout Temporary Unwrap Is As String IsBoolFlag")
)

// isStub reports whether the body does nothing. To return a constant is
// something, where there is no input to ignore.
func isStub(f *edit.Function) bool {
	hasInput := f.Func().Type.Params.NumFields() > 0
	return isIdle(f, func(e ast.Expr) bool { return isZero(e) || hasInput && isLiteral(e) || saysUnfinished(f, e) })
}

// isEmpty reports whether emptying the function would change nothing.
func isEmpty(f *edit.Function) bool { return isIdle(f, isZero) }

// isIdle reports whether the body only discards values, panics to say that it
// is unfinished, or returns what trivial accepts.
func isIdle(f *edit.Function, trivial func(ast.Expr) bool) bool {
	var unset []string // variables that still hold their zero value
	if results := f.Func().Type.Results; results != nil {
		for _, field := range results.List {
			unset = appendNames(unset, field.Names)
		}
	}
	return !slices.ContainsFunc(f.Func().Body.List, func(stmt ast.Stmt) bool {
		switch s := stmt.(type) {
		case *ast.DeclStmt:
			return slices.ContainsFunc(s.Decl.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
				v, ok := spec.(*ast.ValueSpec)
				if ok {
					unset = appendNames(unset, v.Names)
				}
				return !ok || len(v.Values) > 0
			})
		case *ast.ReturnStmt:
			return !all(s.Results, func(e ast.Expr) bool { return trivial(e) || slices.Contains(unset, types.ExprString(e)) })
		case *ast.AssignStmt:
			return !all(s.Lhs, isBlank) || !all(s.Rhs, func(e ast.Expr) bool { _, ok := e.(*ast.Ident); return ok })
		case *ast.ExprStmt:
			return !saysUnfinished(f, s.X)
		}
		return true
	})
}

func appendNames(names []string, ids []*ast.Ident) []string {
	for _, id := range ids {
		names = append(names, id.Name)
	}
	return names
}

func saysUnfinished(f *edit.Function, e ast.Expr) bool {
	if id, ok := e.(*ast.Ident); ok {
		return strings.EqualFold(id.Name, "errNotImplemented")
	}
	call, ok := e.(*ast.CallExpr)
	return ok && len(call.Args) == 1 && isLiteral(call.Args[0]) && unfinished.MatchString(f.File.Text(call.Args[0])) &&
		slices.Contains([]string{"panic", "errors.New", "fmt.Errorf"}, f.File.Text(call.Fun))
}

func all(list []ast.Expr, ok func(ast.Expr) bool) bool {
	return !slices.ContainsFunc(list, func(e ast.Expr) bool { return !ok(e) })
}

func isBlank(e ast.Expr) bool { return types.ExprString(e) == "_" }

func isZero(e ast.Expr) bool {
	composite, ok := e.(*ast.CompositeLit)
	return ok && len(composite.Elts) == 0 || zeroLiteral.MatchString(types.ExprString(e))
}

func isLiteral(e ast.Expr) bool {
	if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.SUB {
		e = unary.X
	}
	_, ok := e.(*ast.BasicLit)
	return ok || types.ExprString(e) == "true"
}

// meantToBeIdle reports whether a function has a reason to do nothing: it says
// so, stands in for another platform's, constructs an empty value, or fills out
// an interface.
func meantToBeIdle(f *edit.Function, g *graph.Func, prog *graph.Program) bool {
	stem := strings.TrimSuffix(f.File.Path, ".go")
	if idleName.MatchString(f.Name) || idleComment.MatchString(f.Func().Doc.Text()) || len(f.File.Tags()) > 0 ||
		slices.ContainsFunc([]string{"_linux", "_darwin", "_windows", "_amd64", "_arm64"}, func(s string) bool { return strings.HasSuffix(stem, s) }) {
		return true
	}
	recv := g.Obj.Signature().Recv()
	if recv == nil {
		return f.Func().Type.Params.NumFields() == 0 && strings.HasSuffix(edit.Shape(f.Decl), "{ } } ")
	}
	if slices.Contains(customaryMethods, g.Obj.Name()) {
		return true
	}
	// Methods are matched by name, which also serves for generic types.
	fills := func(t types.Type) bool {
		iface, ok := t.Underlying().(*types.Interface)
		if !ok {
			return false
		}
		wanted := false
		for m := range iface.Methods() {
			if found, _, _ := types.LookupFieldOrMethod(recv.Type(), true, m.Pkg(), m.Name()); found == nil {
				return false
			}
			wanted = wanted || m.Name() == g.Obj.Name()
		}
		return wanted
	}
	return slices.ContainsFunc(typesInSight(prog), fills)
}

// typesInSight returns the interfaces that the program's expressions have, and
// the types that it and its imports declare.
func typesInSight(prog *graph.Program) []types.Type {
	found := []types.Type{types.Universe.Lookup("error").Type()}
	seen := map[*types.Package]bool{nil: true}
	var visit func(*types.Package)
	visit = func(p *types.Package) {
		if seen[p] {
			return
		}
		seen[p] = true
		for _, name := range p.Scope().Names() {
			if declared, ok := p.Scope().Lookup(name).(*types.TypeName); ok {
				found = append(found, declared.Type())
			}
		}
		for _, imported := range p.Imports() {
			visit(imported)
		}
	}
	for _, p := range prog.Packages {
		visit(p.Types)
		for _, value := range p.Info.Types {
			if iface, ok := value.Type.(*types.Interface); ok {
				found = append(found, iface)
			}
		}
	}
	return found
}
