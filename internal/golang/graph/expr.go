package graph

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A slot is the place that a value goes to.
type slot struct {
	t       types.Type // nil where the value keeps its type
	holder  *holder
	foreign types.Object // the dependency's function, field or type that receives it, if any
}

var discard = slot{holder: &holder{}}

// into returns the slot of type t in the variable or field v, itself within outer.
func (w walker) into(v *types.Var, t types.Type, outer *holder) slot {
	switch {
	case w.prog.outside(v):
		return slot{t, outer, v}
	case v.Embedded(), v.Kind() == types.ResultVar: // read without being named
		return slot{t: t, holder: outer}
	}
	return slot{t: t, holder: &holder{v, outer}}
}

func (w walker) at(n ast.Node, how string) edge { return edge{w.in, n.Pos(), how} }

func (w walker) typeOf(e ast.Expr) types.Type {
	if t := w.info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

// eval walks an expression whose value is used.
func (w walker) eval(e ast.Expr) { w.store(e, slot{}) }

// storeAll walks values that go to slots one by one, or one call whose results do.
func (w walker) storeAll(values []ast.Expr, slots []slot) {
	for i, e := range values {
		if results, ok := w.typeOf(e).(*types.Tuple); ok {
			if _, isCall := ast.Unparen(e).(*ast.CallExpr); isCall || len(slots) == 0 {
				w.eval(e)
			} else { // v, ok = ...
				w.store(e, slot{holder: slots[0].holder})
			}
			for j := range min(results.Len(), len(slots)) {
				w.convert(results.At(j).Type(), slots[j], e, false)
			}
		} else if i < len(slots) {
			w.store(e, slots[i])
		} else {
			w.eval(e)
		}
	}
}

// store walks an expression whose value goes to a slot.
func (w walker) store(e ast.Expr, to slot) {
	e = ast.Unparen(e)
	tv := w.info.Types[e]
	if e == nil || tv.IsType() || tv.Value != nil && isBasic(tv.Type) {
		return
	}
	t := tv.Type
	if t == nil {
		t = w.typeOf(e)
	}
	_, isFunc := t.Underlying().(*types.Signature)
	known := isFunc && w.function(e, to)
	if w.convert(t, to, e, known); known {
		return
	}
	within := slot{holder: to.holder}
	switch e := e.(type) {
	case *ast.Ident:
		w.read(e, to.holder)
	case *ast.SelectorExpr:
		w.read(e.Sel, to.holder)
		w.store(e.X, within)
	case *ast.CallExpr:
		w.callExpr(e, to)
	case *ast.CompositeLit:
		w.composite(e, to)
	case *ast.IndexExpr:
		w.store(e.X, within)
		w.store(e.Index, slot{t: keyOf(w.typeOf(e.X))})
	case *ast.SliceExpr:
		w.store(e.X, within)
		w.storeAll([]ast.Expr{e.Low, e.High, e.Max}, nil)
	case *ast.StarExpr:
		w.store(e.X, within)
	case *ast.UnaryExpr:
		w.store(e.X, within)
	case *ast.TypeAssertExpr:
		w.store(e.X, within)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			w.condition(e)
		} else { // comparing a function or an interface calls nothing
			w.store(e.X, discard)
			w.store(e.Y, discard)
		}
	}
}

func (w walker) read(name *ast.Ident, h *holder) {
	if v, ok := w.info.Uses[name].(*types.Var); ok && !isBasic(v.Type()) {
		w.when(h, func() { w.use(v) })
	}
}

// convert notes what follows from a value of type from arriving in a slot.
// A function that is named on the spot is known, and need not be matched by type.
func (w walker) convert(from types.Type, to slot, e ast.Expr, known bool) {
	if isBasic(from) || to.t == nil {
		return
	}
	iface, boxing := to.t.Underlying().(*types.Interface)
	if !boxing && to.foreign == nil {
		return
	}
	w.when(to.holder, func() {
		by := w.at(e, "")
		if boxing && iface.Empty() && onlyPrints(to.foreign) {
			w.doubts.printed = append(w.doubts.printed, &box{from, by})
		} else if boxing {
			w.addBox(from, by)
		}
		if to.foreign == nil || known && !boxing {
			return
		}
		by = by.as(handedTo(to.foreign))
		w.doubts.reflective = w.doubts.reflective || mayRender(to.foreign, from)
		if !boxing || types.IsInterface(from) {
			w.handOver(to.t, by)
			return
		}
		for method := range iface.Methods() {
			if target := lookup(from, method); target != nil {
				w.invoke(target, by)
			}
		}
		if thirdParty(to.foreign.Pkg()) {
			w.doubts.exposed = append(w.doubts.exposed, &box{from, by})
		}
	})
}

func handedTo(obj types.Object) string {
	if obj.Pkg() == nil {
		return "handed to " + obj.Name()
	}
	return "handed to " + obj.Pkg().Name() + "." + obj.Name()
}

// function reports whether e is a closure or names a function, and if so
// notes its use as a value.
func (w walker) function(e ast.Expr, to slot) bool {
	var n *node
	if lit, ok := e.(*ast.FuncLit); ok {
		n = w.closure(lit)
	} else if fn := w.named(e, to.holder); fn == nil {
		return false
	} else if n = w.declared(fn); n == nil {
		w.when(to.holder, func() { w.callOutside(e, fn) })
		return true
	}
	if sig, ok := w.typeOf(e).Underlying().(*types.Signature); ok {
		w.when(to.holder, func() {
			if to.foreign != nil && to.t != nil && !types.IsInterface(to.t) {
				by := w.at(e, handedTo(to.foreign))
				w.call(n, by)
				for result := range sig.Results().Variables() {
					w.handOver(result.Type(), by)
				}
			} else {
				w.addValue(value{n, sig, w.at(e, "")})
			}
		})
	}
	return true
}

func (w walker) closure(lit *ast.FuncLit) *node {
	const prefix = "a closure in "
	sig, _ := w.typeOf(lit).(*types.Signature)
	return &node{name: prefix + strings.TrimPrefix(w.in.name, prefix), pkg: w.in.pkg, sig: sig, body: lit.Body}
}

// named returns the function or method that e names, if any, and then walks
// its receiver and type arguments.
func (w walker) named(e ast.Expr, h *holder) *types.Func {
	name := nameOf(e)
	fn, ok := w.info.Uses[name].(*types.Func)
	if !ok {
		return nil
	}
	if selector, ok := e.(*ast.SelectorExpr); ok {
		w.store(selector.X, slot{holder: h})
		if fn.Signature().Recv() != nil {
			w.when(h, func() { w.instantiate(w.typeOf(selector.X), e) })
		}
	}
	// Generic code calls the methods of its type arguments as those of an interface.
	if params := fn.Signature().TypeParams(); params.Len() > 0 {
		args := w.info.Instances[name].TypeArgs
		for i := range min(args.Len(), params.Len()) {
			w.typeArgument(args.At(i), params.At(i), fn, slot{holder: h}, e)
		}
	}
	return fn
}

// instantiate notes the type arguments of t, or of what it points to.
func (w walker) instantiate(t types.Type, e ast.Expr) {
	if named, ok := types.Unalias(deref(t)).(*types.Named); ok {
		for i := range min(named.TypeArgs().Len(), named.TypeParams().Len()) {
			w.typeArgument(named.TypeArgs().At(i), named.TypeParams().At(i), named.Obj(), slot{}, e)
		}
	}
}

func (w walker) typeArgument(arg types.Type, param *types.TypeParam, of types.Object, to slot, e ast.Expr) {
	to.t = param
	if w.prog.outside(of) {
		if iface, ok := param.Underlying().(*types.Interface); !ok || iface.NumMethods() == 0 {
			return
		}
		to.foreign = of
	}
	w.convert(arg, to, e, false)
}

func (w walker) composite(lit *ast.CompositeLit, to slot) {
	t := deref(w.typeOf(lit))
	w.when(to.holder, func() { w.instantiate(t, lit) })
	fields, isStruct := t.Underlying().(*types.Struct)
	for i, e := range lit.Elts {
		var key ast.Expr
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			key, e = pair.Key, pair.Value
		}
		if !isStruct {
			w.store(key, slot{t: keyOf(t), holder: to.holder})
			w.store(e, slot{elemOf(t), to.holder, to.foreign})
			continue
		}
		field, _ := w.info.Uses[nameOf(key)].(*types.Var)
		if key == nil && i < fields.NumFields() {
			field = fields.Field(i)
		}
		if field == nil {
			w.eval(e)
		} else {
			w.store(e, w.into(field, field.Type(), to.holder))
		}
	}
}

// nameOf returns the last name in f, x.f or f[T], and nil for other expressions.
func nameOf(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return nameOf(e.X)
	case *ast.IndexListExpr:
		return nameOf(e.X)
	}
	return nil
}

func deref(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func elemOf(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

func keyOf(t types.Type) types.Type {
	if m, ok := t.Underlying().(*types.Map); ok {
		return m.Key()
	}
	return nil
}
