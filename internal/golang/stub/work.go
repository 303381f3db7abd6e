package stub

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A search looks for any sign of work in a function and in those that it calls.
type search struct {
	prog         *graph.Program
	works        map[*graph.Func]bool // it has every function that was entered
	outputIsWork bool
}

func (s *search) doesWork(f *graph.Func) bool {
	if works, seen := s.works[f]; seen || f.Decl.Body == nil || f.Obj == nil {
		return works || !seen
	}
	s.works[f] = false
	s.works[f] = s.within(f, f.Decl.Body)
	return s.works[f]
}

// within reports whether there is work in a part of f.
func (s *search) within(f *graph.Func, part ast.Node) (found bool) {
	ast.Inspect(part, func(n ast.Node) bool {
		works, descend := s.inspect(f, n)
		found = found || works
		return descend && !found
	})
	return found
}

// inspect says whether n is work, and whether its parts can be.
func (s *search) inspect(f *graph.Func, n ast.Node) (works, descend bool) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return false, !onlyQuiets(f, n)
	case *ast.Ident:
		return isInput(f.Pkg.Info.Uses[n]), false
	case *ast.CallExpr:
		if fn, ok := f.Pkg.Callee(n).(*types.Func); ok && fn.Pkg() != nil {
			return s.inCall(f, n, fn), false
		}
		return isBuiltin(f, n, "panic") || isBuiltin(f, n, "recover") || isOpaque(f, n), true
	case *ast.SendStmt, *ast.SelectStmt, *ast.GoStmt:
		return true, false
	case *ast.UnaryExpr:
		return n.Op == token.ARROW, true
	}
	return false, true
}

// isOpaque reports whether nothing is known of what is called, as with cgo.
func isOpaque(f *graph.Func, call *ast.CallExpr) bool {
	return f.Pkg.Callee(call) == nil && !f.Pkg.Info.Types[call.Fun].IsType()
}

// isInput reports whether obj brings something into a function from outside it.
func isInput(obj types.Object) bool {
	if v, ok := obj.(*types.Var); ok {
		isState := v.Kind() == types.PackageVar && !isErrorVar(v)
		return isState || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar
	}
	_, usedAsValue := obj.(*types.Func) // a call does not descend to its callee
	return usedAsValue
}

func isErrorVar(obj types.Object) bool {
	_, ok := obj.(*types.Var)
	return ok && obj.Type().String() == "error"
}

func (s *search) inCall(f *graph.Func, call *ast.CallExpr, fn *types.Func) bool {
	works := func(e ast.Expr) bool { return s.within(f, e) }
	callWorks := func(e ast.Expr) bool {
		_, isCall := e.(*ast.CallExpr)
		return isCall && works(e)
	}
	sig := f.Obj.Signature()
	logs := fn.Pkg().Path() == "log" || fn.Pkg().Path() == "log/slog"
	stops := strings.HasPrefix(fn.Name(), "Fatal") || strings.HasPrefix(fn.Name(), "Panic")
	onlyLogs := logs && !stops && isLogCall(fn) && !s.outputIsWork
	prints := strings.HasPrefix(fn.FullName(), "fmt.Print")
	switch callee := s.prog.FuncOf(fn); {
	case callee != nil && s.doesWork(callee):
		return true
	case callee != nil && len(call.Args) > 0: // what a stub is given, it drops
		return slices.ContainsFunc(call.Args, callWorks)
	case callee != nil:
		method, ok := call.Fun.(*ast.SelectorExpr)
		return ok && works(method.X)
	case onlyLogs && sig.Results().Len() > 0:
		return slices.ContainsFunc(call.Args, callWorks)
	case isPure(fn), onlyLogs && hasPlaceholder(f, call), prints && sig.Params().Len() > 0 && !s.outputIsWork:
		return slices.ContainsFunc(call.Args, works)
	}
	return true
}

// isLogCall tells a function that writes a line from one that makes or sets up a logger.
func isLogCall(fn *types.Func) bool {
	return fn.Signature().Results().Len() == 0 && !strings.HasPrefix(fn.Name(), "Set")
}

// onlyQuiets reports whether an assignment, such as "_ = len(x)", is there only
// to keep the compiler or a linter quiet.
func onlyQuiets(f *graph.Func, assign *ast.AssignStmt) bool {
	quiets := !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return types.ExprString(e) != "_" })
	for n := range ast.Preorder(assign) {
		switch n := n.(type) {
		case *ast.CallExpr:
			converts := f.Pkg.Info.Types[n.Fun].IsType()
			quiets = quiets && (converts || isBuiltin(f, n, "len") || isPure(f.Pkg.Callee(n)))
		case *ast.UnaryExpr:
			quiets = quiets && n.Op != token.ARROW
		}
	}
	return quiets
}

// isPure reports whether callee is a standard function that only computes a value.
func isPure(callee types.Object) bool {
	fn, ok := callee.(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return false
	}
	return slices.Contains([]string{"errors", "strings", "strconv", "math"}, fn.Pkg().Path()) ||
		fn.FullName() == "fmt.Errorf" || fn.FullName() == "fmt.Sprintf"
}
