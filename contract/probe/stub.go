package probe

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract/internal/effect"
	"github.com/crossexam/crossexam/internal/golang/graph"
)

var placeholder = regexp.MustCompile(`(?i:not[ _]?(yet[ _]?)?implemented|unimplemented|implement me)|^\W*(TODO|FIXME)\b|^(todo|stub)$`)

// stub says why f is a stub, or returns "". A stub can give the right answer
// to every input of a contract, so this is read from the source.
func (t *trial) stub(f *graph.Func) string {
	if f.Decl.Body == nil || f.Obj == nil {
		return ""
	}
	if len(f.Decl.Body.List) == 0 {
		return "its body is empty"
	}
	if admitsIt(f) {
		return "it says that it is not implemented"
	}
	s := &stubSearch{prog: t.prog, works: map[*graph.Func]bool{}, printing: t.requires(effect.Stdout, effect.Stderr)}
	switch {
	case s.doesWork(f):
		return ""
	case f.Obj.Signature().Params().Len() > 0:
		return "it ignores its inputs and does nothing"
	case !returnsSomething(f):
		return "it does nothing, and returns only zero values"
	}
	return "" // with no input, a constant can be the right answer
}

// admitsIt reports whether f always ends in a panic or a return such as "not implemented".
func admitsIt(f *graph.Func) bool {
	for _, stmt := range f.Decl.Body.List {
		_, returns := stmt.(*ast.ReturnStmt)
		if _, calls := stmt.(*ast.ExprStmt); !returns && !calls {
			continue
		}
		if !returns && !isBuiltin(f, stmt.(*ast.ExprStmt).X, "panic") || returnsElsewhere(f, stmt) {
			continue
		}
		for n := range ast.Preorder(stmt) {
			if _, closure := n.(*ast.FuncLit); closure {
				break
			}
			e, _ := n.(ast.Expr)
			if v := f.Pkg.Info.Types[e].Value; v != nil && v.Kind() == constant.String && placeholder.MatchString(constant.StringVal(v)) && (!returns || returnsError(f)) {
				return true
			}
			if id, ok := n.(*ast.Ident); ok && (id.Name == "ErrNotImplemented" || id.Name == "errNotImplemented") {
				return true
			}
		}
	}
	return false
}

func returnsError(f *graph.Func) bool {
	results := f.Obj.Signature().Results()
	return results.Len() > 0 && isError(results.At(results.Len()-1).Type())
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// returnsElsewhere reports whether f has a return, other than last, that can
// report success. Returns that only pass on an error are the guards of a stub.
func returnsElsewhere(f *graph.Func, last ast.Stmt) bool {
	for n := range ast.Preorder(f.Decl.Body) {
		if ret, ok := n.(*ast.ReturnStmt); ok && ret != last {
			if len(ret.Results) == 0 || !returnsError(f) || !makesError(f, ret.Results[len(ret.Results)-1]) {
				return true
			}
		}
	}
	return false
}

func makesError(f *graph.Func, e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		fn, ok := f.Pkg.Callee(call).(*types.Func)
		return ok && (fn.FullName() == "errors.New" || fn.FullName() == "fmt.Errorf")
	}
	return !f.Pkg.Info.Types[e].IsNil()
}

func isBuiltin(f *graph.Func, e ast.Expr, name string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && f.Pkg.Callee(call) == types.Universe.Lookup(name)
}

// returnsSomething reports whether f has a result that is not plainly a zero value.
func returnsSomething(f *graph.Func) bool {
	for n := range ast.Preorder(f.Decl.Body) {
		if ret, ok := n.(*ast.ReturnStmt); ok && slices.ContainsFunc(ret.Results, func(e ast.Expr) bool {
			tv := f.Pkg.Info.Types[e]
			return !tv.IsNil() && (tv.Value == nil || !slices.Contains([]string{"0", `""`, "false"}, tv.Value.String()))
		}) {
			return true
		}
	}
	return false
}

// A stubSearch looks for any sign of work in a function and in those it calls.
type stubSearch struct {
	prog     *graph.Program
	works    map[*graph.Func]bool
	printing bool // the contract asks for output, so logging is work
}

func (s *stubSearch) doesWork(f *graph.Func) bool {
	if works, seen := s.works[f]; seen || f.Decl.Body == nil || f.Obj == nil {
		return works || !seen
	}
	s.works[f] = false
	ast.Inspect(f.Decl.Body, func(n ast.Node) bool {
		works, descend := s.inspect(f, n)
		s.works[f] = s.works[f] || works
		return descend && !s.works[f]
	})
	return s.works[f]
}

// inspect says whether n is work, and whether its parts can be.
func (s *stubSearch) inspect(f *graph.Func, n ast.Node) (works, descend bool) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return false, !onlyQuiets(f, n)
	case *ast.Ident:
		switch obj := f.Pkg.Info.Uses[n].(type) {
		case *types.Var:
			kind := obj.Kind()
			return kind == types.ParamVar || kind == types.RecvVar || kind == types.PackageVar && !isError(obj.Type()), false
		case *types.Func: // used as a value, since calls do not descend to their callee
			return true, false
		}
	case *ast.CallExpr:
		return s.inspectCall(f, n)
	case *ast.SendStmt, *ast.SelectStmt, *ast.GoStmt:
		return true, false
	case *ast.UnaryExpr:
		return n.Op == token.ARROW, true
	}
	return false, true
}

// onlyQuiets reports whether an assignment, such as "_ = len(x)", is there only
// to keep the compiler or a linter quiet.
func onlyQuiets(f *graph.Func, assign *ast.AssignStmt) bool {
	if slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return types.ExprString(e) != "_" }) {
		return false
	}
	for n := range ast.Preorder(assign) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if !isBuiltin(f, n, "len") && !f.Pkg.Info.Types[n.Fun].IsType() && !isPure(f.Pkg.Callee(n)) {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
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

func (s *stubSearch) inspectCall(f *graph.Func, call *ast.CallExpr) (works, descend bool) {
	fn, ok := f.Pkg.Callee(call).(*types.Func)
	if !ok || fn.Pkg() == nil {
		return false, true
	}
	sig := f.Obj.Signature()
	switch callee := s.prog.FuncOf(fn); {
	case callee != nil && callee.Obj.Signature().Params().Len() > 0 && !s.doesWork(callee):
		return s.callsIn(f, call.Args), false // what a stub is given, it drops
	case callee != nil:
		return s.doesWork(callee) || s.anyWork(f, call.Args) || s.anyWork(f, receiver(call)), false
	case slices.Contains([]string{"log", "log/slog"}, fn.Pkg().Path()) && sig.Results().Len() > 0 && !s.printing:
		return s.callsIn(f, call.Args), false
	case isPure(fn), fn.Pkg().Path() == "fmt" && strings.HasPrefix(fn.Name(), "Print") && sig.Params().Len() > 0 && !s.printing:
		return s.anyWork(f, call.Args), false
	}
	return true, false
}

func receiver(call *ast.CallExpr) []ast.Expr {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return []ast.Expr{selector.X}
	}
	return nil
}

func (s *stubSearch) anyWork(f *graph.Func, exprs []ast.Expr) (found bool) {
	for _, e := range exprs {
		ast.Inspect(e, func(n ast.Node) bool {
			works, descend := s.inspect(f, n)
			found = found || works
			return descend && !found
		})
	}
	return found
}

// callsIn is anyWork for those of exprs that are calls.
func (s *stubSearch) callsIn(f *graph.Func, exprs []ast.Expr) bool {
	return s.anyWork(f, slices.DeleteFunc(slices.Clone(exprs), func(e ast.Expr) bool {
		_, call := e.(*ast.CallExpr)
		return !call
	}))
}
