package graph

import (
	"go/ast"
	"go/types"
)

// callExpr walks a call or a conversion whose result goes to a slot.
func (w walker) callExpr(call *ast.CallExpr, to slot) {
	fun := ast.Unparen(call.Fun)
	switch tv := w.info.Types[fun]; {
	case tv.IsType():
		w.storeAll(call.Args, []slot{w.conversion(tv.Type, to)})
		return
	case tv.IsBuiltin():
		w.builtin(call, to)
		return
	}
	sig, _ := w.typeOf(fun).Underlying().(*types.Signature)
	slots := parameters(call, sig, w.arity(call))
	if lit, ok := fun.(*ast.FuncLit); ok {
		w.call(w.closure(lit), w.at(call, ""))
	} else if fn := w.named(fun, nil); fn == nil {
		w.eval(fun)
		if sig != nil || generic(w.typeOf(fun)) {
			w.callValue(sig, w.at(call, "as a function value"))
		}
	} else if n := w.declared(fn); n != nil {
		w.call(n, w.at(nameOf(fun), ""))
		if params := n.sig.Params(); n.body != nil && params.Len() > 0 && !w.isMethodExpr(fun) {
			for i := range slots {
				slots[i].holder = &holder{v: params.At(min(i, params.Len()-1))}
			}
		}
	} else {
		w.callOutside(fun, fn)
		if w.prog.outside(fn) {
			for i := range slots {
				slots[i].foreign = fn
			}
		}
	}
	w.storeAll(call.Args, slots)
}

// callOutside notes a call of fn, which e names and which has no body here:
// it is a dependency's, or an interface's.
func (w walker) callOutside(e ast.Expr, fn *types.Func) {
	w.doubts.reflective = w.doubts.reflective || callsByName(fn)
	iface := interfaceOf(fn)
	if iface == nil {
		return
	}
	// The receiver's own interface may be narrower than the one that declares fn.
	if selector, ok := e.(*ast.SelectorExpr); ok {
		if narrower, ok := w.typeOf(selector.X).Underlying().(*types.Interface); ok {
			iface = narrower
		}
	}
	w.callMethod(iface, fn, w.at(nameOf(e), "through an interface"))
}

func (w walker) isMethodExpr(e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && w.info.Types[selector.X].IsType()
}

// conversion returns the slot for the operand of a conversion to t. A
// dependency's function type with methods, such as http.HandlerFunc, is there
// to call its operand.
func (w walker) conversion(t types.Type, to slot) slot {
	operand := slot{t: t, holder: to.holder}
	if _, isFunc := t.Underlying().(*types.Signature); !isFunc {
		return operand
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && w.prog.outside(named.Obj()) && named.NumMethods() > 0 {
		operand.foreign = named.Obj()
	}
	return operand
}

func (w walker) builtin(call *ast.CallExpr, to slot) {
	sig, _ := w.typeOf(call.Fun).(*types.Signature)
	slots := parameters(call, sig, w.arity(call))
	for i := range slots {
		switch nameOf(call.Fun).Name {
		case "append":
			slots[i].holder = to.holder
		case "len", "cap":
			slots[i] = discard
		}
	}
	w.storeAll(call.Args, slots)
}

// arity returns the number of arguments, which may be the results of one call.
func (w walker) arity(call *ast.CallExpr) int {
	if len(call.Args) == 1 {
		if results, ok := w.typeOf(call.Args[0]).(*types.Tuple); ok {
			return results.Len()
		}
	}
	return len(call.Args)
}

// parameters returns a slot for each of the n arguments of a call.
func parameters(call *ast.CallExpr, sig *types.Signature, n int) []slot {
	slots := make([]slot, n)
	if sig == nil || sig.Params().Len() == 0 {
		return slots
	}
	last := sig.Params().Len() - 1
	for i := range slots {
		slots[i].t = sig.Params().At(min(i, last)).Type()
		if i >= last && sig.Variadic() && !call.Ellipsis.IsValid() {
			slots[i].t = elemOf(slots[i].t)
		}
	}
	return slots
}
