package inputs

import (
	"go/ast"
	"go/types"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// call reads a call, and returns those of its results that are known.
func (r *reader) call(e *ast.CallExpr) []*Expr {
	switch known := r.info.Types[e.Fun]; {
	case r.info.Types[e].Value != nil:
		return []*Expr{r.value(e, nil)}
	case known.IsType() && len(e.Args) == 1:
		return []*Expr{r.conversion(e.Args[0], known.Type)}
	case known.IsBuiltin():
		return []*Expr{r.builtin(e)}
	}
	if fn, body := r.helper(e.Fun); body != nil {
		return r.inline(fn, body, e)
	}
	fn := r.callee(e)
	if fn == nil || !is[*types.Signature](fn.Type) || !fits(signatureOf(fn), e) || r.onlyCompares(fn) {
		for _, arg := range e.Args {
			r.harvest(arg)
		}
		return nil
	}
	made := call(fn)
	if e.Ellipsis.IsValid() {
		made.N = 1
	}
	for i, arg := range e.Args {
		made.Args = append(made.Args, r.argument(arg, made.slot(i+1)))
	}
	return r.add(made)
}

// onlyCompares reports whether a function serves a test's assertions, as reflect.DeepEqual does.
func (r *reader) onlyCompares(fn *Expr) bool {
	results := signatureOf(fn).Results()
	isStandard := fn.Op == driver.Symbol && fn.Obj != nil && r.v.isStandard(fn.Obj.Pkg())
	return isStandard && results.Len() == 1 && has(results.At(0).Type(), types.IsBoolean)
}

func fits(sig *types.Signature, e *ast.CallExpr) bool {
	n := sig.Params().Len()
	loose := sig.Variadic() && !e.Ellipsis.IsValid()
	return sig.Results().Len() <= driver.MaxResults && (len(e.Args) == n || loose && len(e.Args) >= n-1)
}

func (r *reader) callee(e *ast.CallExpr) *Expr {
	if name := nameIn(e.Fun); name != nil && name.Name == "Setenv" && r.info.Uses[name] == nil { // of a test
		if os, err := r.v.Program.Import("os"); err == nil {
			return r.named(os.Scope().Lookup("Setenv"))
		}
	}
	return r.value(e.Fun, nil)
}

// helper returns the function of a test that a call names, if it is to be
// inlined. One that can be copied, and leaves the module alone, is not.
func (r *reader) helper(fun ast.Expr) (*ast.FuncType, *ast.BlockStmt) {
	if literal, ok := r.resolve(fun).(*ast.FuncLit); ok {
		return literal.Type, literal.Body
	}
	obj, ok := r.objectOf(fun).(*types.Func)
	if !ok || !r.v.inTest(obj) || obj.Signature().Recv() != nil || obj.Signature().TypeParams().Len() > 0 {
		return nil, nil
	}
	decl, ok := r.v.declarationOf(obj).(*ast.FuncDecl)
	if !ok || !r.v.copy(obj).failed && !r.usesModule(decl) && len(decl.Body.List) > maxUnrolled {
		return nil, nil
	}
	return decl.Type, decl.Body
}

func (r *reader) usesModule(node ast.Node) bool {
	for n := range ast.Preorder(node) {
		name, _ := n.(*ast.Ident)
		if fn, ok := r.info.Uses[name].(*types.Func); ok && r.v.own[fn.Pkg()] != nil {
			return true
		}
	}
	return false
}

func (r *reader) conversion(source ast.Expr, t types.Type) *Expr {
	operand := r.value(source, t)
	switch {
	case operand == nil:
		return nil
	case isTextLiteral(operand) && isText(t):
		return r.typed(literal(t, operand.Text))
	case types.Identical(operand.Type, t):
		return operand
	}
	return r.typed(&Expr{Op: driver.Convert, Type: t, Args: []*Expr{operand}})
}

func (r *reader) builtin(e *ast.CallExpr) *Expr {
	t := r.info.TypeOf(e)
	switch name := nameIn(e.Fun).Name; {
	case t == nil || r.v.spellType(t) == nil:
	case name == "new" && is[*types.Struct](pointee(t)):
		return r.variable(addressOf(&Expr{Op: driver.Struct, Type: pointee(t)}))
	case name == "new":
		return r.pointerTo(zero(pointee(t)))
	case name == "make" && is[*types.Map](t):
		return r.variable(&Expr{Op: driver.Map, Type: t})
	case name == "make" && is[*types.Slice](t):
		return &Expr{Op: driver.List, Type: t}
	}
	for _, arg := range e.Args {
		r.harvest(arg)
	}
	return nil
}

// inline reads the body of a helper in the place of a call, and returns its results.
func (r *reader) inline(fn *ast.FuncType, body *ast.BlockStmt, call *ast.CallExpr) (results []*Expr) {
	if r.depth >= maxInlined {
		return nil
	}
	var params []types.Object
	for _, field := range fn.Params.List {
		for _, name := range field.Names {
			params = append(params, r.info.Defs[name])
		}
	}
	bindings := make([]binding, len(params))
	sig, _ := r.info.TypeOf(call.Fun).(*types.Signature)
	for i := range params {
		if sig != nil && sig.Variadic() && i == len(params)-1 && !call.Ellipsis.IsValid() {
			bindings[i].value = r.list(params[i].Type(), call.Args[min(i, len(call.Args)):])
		} else if i < len(call.Args) {
			bindings[i] = r.bind(call.Args[i])
		}
	}
	for i, param := range params {
		r.bound[param] = bindings[i]
	}
	r.forget(body)
	r.depth++
	r.returned = nil
	r.block(body.List)
	r.depth--
	results, r.returned = r.returned, nil
	return results
}
