// Package stub recognises functions that only seem to work.
//
// A stub can give the right answer to every input that is tried, so [Of] reads
// the source. Whether a function has a reason to be one is another question,
// which [Declared] and [Dictated] answer.
package stub

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A Kind is a way to be a stub.
type Kind int

// The kinds.
const (
	None    Kind = iota
	Empty        // its body has no statement
	Zero         // it has no input, does nothing, and returns zero values
	Idle         // it ignores its inputs, at most logs, and returns zero values or literals
	Canned       // it ignores its inputs, and builds a fixed answer or calls other stubs
	Refuses      // it always ends in an error such as "not implemented"
	Panics       // it always ends in such a panic
)

// String says what a function of this kind does.
func (k Kind) String() string {
	return [...]string{
		None:    "it does some work",
		Empty:   "its body is empty",
		Zero:    "it does nothing, and returns only zero values",
		Idle:    "it ignores its inputs and does nothing",
		Canned:  "it ignores its inputs and gives a fixed answer",
		Refuses: "it says that it is not implemented",
		Panics:  "it panics to say that it is not implemented",
	}[k]
}

var (
	placeholder = regexp.MustCompile(`(?i:not[ _]?(yet[ _]?)?implemented|unimplemented|implement me)` +
		`|^\W*(TODO|FIXME)\b|^(todo|stub)$`)
	printerName = regexp.MustCompile(`(?i:log|print|trace|debug|warn|report)([^a-z]|$)`)
	zeroLiteral = regexp.MustCompile("^(nil|false|0|0\\.0|\"\"|``)$")
)

// Of says what kind of stub f is. Printing and logging count as its work if its
// name says so, or if outputWanted.
func Of(prog *graph.Program, f *graph.Func, outputWanted bool) Kind {
	if f.Decl.Body == nil || f.Obj == nil {
		return None
	}
	if kind := admission(f); kind != None {
		return kind
	}
	s := &search{prog, map[*graph.Func]bool{}, outputWanted || printerName.MatchString(f.Obj.Name())}
	hasInput := f.Obj.Signature().Params().Len() > 0
	switch {
	case len(f.Decl.Body.List) == 0:
		return Empty
	case s.doesWork(f):
		return None
	case hasInput && len(s.works) == 1 && returnsOnly(f.Decl, isPlain):
		return Idle
	case hasInput, len(s.works) > 1 && returnsOnly(f.Decl, isZero):
		return Canned
	case returnsOnly(f.Decl, isZero):
		return Zero
	}
	return None // with no input, a constant can be the right answer
}

// IsEmpty reports whether making fn return zero values at once would change nothing.
func IsEmpty(fn *ast.FuncDecl) bool {
	return returnsOnly(fn, isZero) && !slices.ContainsFunc(fn.Body.List, func(stmt ast.Stmt) bool {
		_, returns := stmt.(*ast.ReturnStmt)
		return !returns
	})
}

// returnsOnly reports whether all that fn returns is of one sort.
func returnsOnly(fn *ast.FuncDecl, is func(ast.Expr) bool) bool {
	isOther := func(e ast.Expr) bool { return !is(e) }
	for n := range ast.Preorder(fn.Body) {
		if ret, ok := n.(*ast.ReturnStmt); ok && slices.ContainsFunc(ret.Results, isOther) {
			return false
		}
	}
	return true
}

func isZero(e ast.Expr) bool { return zeroLiteral.MatchString(types.ExprString(e)) }

var plainValue = regexp.MustCompile("^(-?[\\d.]+|\"[^\"]*\"|``|[a-z]\\w*|\\*new\\(.*\\))$")

// isPlain reports whether e is a literal, an empty value, or a local name.
func isPlain(e ast.Expr) bool {
	composite, ok := e.(*ast.CompositeLit)
	return ok && len(composite.Elts) == 0 || plainValue.MatchString(types.ExprString(e))
}

// admission says whether f always ends by saying that it is not implemented.
func admission(f *graph.Func) Kind {
	for _, stmt := range f.Decl.Body.List {
		kind := None
		if call, ok := stmt.(*ast.ExprStmt); ok && isBuiltin(f, call.X, "panic") {
			kind = Panics
		} else if _, ok := stmt.(*ast.ReturnStmt); ok && f.ReturnsError() {
			kind = Refuses
		}
		if kind != None && hasPlaceholder(f, stmt) && !succeedsElsewhere(f, stmt) {
			return kind
		}
	}
	return None
}

func hasPlaceholder(f *graph.Func, part ast.Node) bool {
	for n := range ast.Preorder(part) {
		e, _ := n.(ast.Expr)
		value := f.Pkg.Info.Types[e].Value
		text := ""
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.Ident:
			if isErrorVar(f.Pkg.Info.Uses[n]) {
				text = n.Name // such as ErrNotImplemented
			}
		}
		if value != nil && value.Kind() == constant.String {
			text = constant.StringVal(value)
		}
		if placeholder.MatchString(text) {
			return true
		}
	}
	return false
}

// succeedsElsewhere reports whether f has a return, other than last, that can
// report success. Returns that only pass on an error are the guards of a stub.
func succeedsElsewhere(f *graph.Func, last ast.Stmt) bool {
	succeeds := false
	ast.PreorderStack(f.Decl.Body, nil, func(n ast.Node, around []ast.Node) bool {
		ret, ok := n.(*ast.ReturnStmt)
		succeeds = succeeds || ok && ret != last && !reportsError(f, ret, around)
		return !succeeds
	})
	return succeeds
}

func reportsError(f *graph.Func, ret *ast.ReturnStmt, around []ast.Node) bool {
	if len(ret.Results) == 0 || !f.ReturnsError() {
		return false
	}
	last := ret.Results[len(ret.Results)-1]
	if call, ok := last.(*ast.CallExpr); ok {
		return isPure(f.Pkg.Callee(call))
	}
	name, _ := last.(*ast.Ident)
	if v, ok := f.Pkg.Info.Uses[name].(*types.Var); ok && v.Kind() != types.PackageVar {
		return slices.ContainsFunc(around, func(n ast.Node) bool {
			guard, ok := n.(*ast.IfStmt)
			return ok && strings.Contains(types.ExprString(guard.Cond), name.Name+" != nil")
		})
	}
	return !f.Pkg.Info.Types[last].IsNil()
}

func isBuiltin(f *graph.Func, e ast.Expr, name string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && f.Pkg.Callee(call) == types.Universe.Lookup(name)
}
