package inputs

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// harvest reads the calls within an expression whose value is of no use.
func (r *reader) harvest(e ast.Expr) {
	if e == nil {
		return
	}
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			r.call(n)
		case *ast.FuncLit:
			r.inline(n.Type, n.Body, &ast.CallExpr{Fun: n})
		default:
			return true
		}
		return false
	})
}

// values reads a list of expressions, which may be one call with several results.
func (r *reader) values(sources []ast.Expr) (values []*Expr) {
	for _, source := range sources {
		if call, ok := ast.Unparen(source).(*ast.CallExpr); ok && len(sources) == 1 {
			return r.call(call)
		}
		values = append(values, r.value(source, nil))
	}
	return values
}

func (r *reader) orHole(e *Expr, want types.Type) *Expr {
	if e == nil || !types.AssignableTo(e.Type, want) {
		return &Expr{Op: hole, Type: want}
	}
	return e
}

// value reads an expression, or returns nil. Want is the type that a nil would have.
func (r *reader) value(source ast.Expr, want types.Type) *Expr {
	e := r.resolve(source)
	known := r.info.Types[e]
	switch {
	case e == nil:
		return r.typed(zero(r.info.TypeOf(source)))
	case known.IsNil():
		if e != source {
			want = r.info.TypeOf(source)
		}
		return r.typed(zero(want))
	case known.Value != nil:
		return r.constant(e, known)
	case r.made[e] != nil:
		return r.made[e]
	}
	if r.reading[e] { // variables name each other in a circle
		return nil
	}
	r.reading[e] = true
	value := r.compute(e, known.Type)
	delete(r.reading, e)
	_, isLiteral := withoutAddress(e).(*ast.CompositeLit)
	if value != nil && isLiteral && e != ast.Unparen(source) {
		value = r.variable(value)
		r.made[e] = value
	}
	return value
}

// typed returns e, or nil if programs cannot name its type.
func (r *reader) typed(e *Expr) *Expr {
	if e.Type == nil || r.v.spellType(e.Type) == nil {
		return nil
	}
	return e
}

func (r *reader) constant(e ast.Expr, known types.TypeAndValue) *Expr {
	t := types.Default(known.Type)
	if obj := r.objectOf(e); obj != nil && namedOf(obj.Type()) != nil && !r.v.inTest(obj) {
		return r.v.symbol(obj, obj.Type(), nil)
	}
	switch {
	case has(t, types.IsString):
		return r.typed(literal(t, constant.StringVal(known.Value)))
	case has(t, types.IsFloat):
		f, _ := constant.Float64Val(known.Value)
		return r.typed(literal(t, strconv.FormatFloat(f, 'g', -1, 64)))
	case has(t, types.IsInteger|types.IsBoolean):
		return r.typed(literal(t, known.Value.ExactString()))
	}
	return nil
}

// nameIn returns the identifier that ends a name, with or without type arguments.
func nameIn(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return nameIn(e.X)
	case *ast.IndexListExpr:
		return nameIn(e.X)
	}
	return nil
}

func (r *reader) objectOf(e ast.Expr) types.Object { return r.info.Uses[nameIn(e)] }

func (r *reader) compute(e ast.Expr, t types.Type) *Expr {
	if instance, ok := r.info.Instances[nameIn(e)]; ok {
		return r.v.symbol(r.objectOf(e), instance.Type, slices.Collect(instance.TypeArgs.Types()))
	}
	switch e := e.(type) {
	case *ast.Ident:
		return r.named(r.info.Uses[e])
	case *ast.SelectorExpr:
		return r.selected(e, t)
	case *ast.CompositeLit:
		return r.composite(e, t)
	case *ast.FuncLit:
		s := r.v.newSnippet()
		s.text = s.source(e)
		return r.v.intern(s, t, nil)
	case *ast.CallExpr:
		if results := r.call(e); len(results) > 0 {
			return results[0]
		}
	case *ast.UnaryExpr:
		if operand := r.place(e.X); operand != nil && e.Op == token.AND {
			return r.pointerTo(operand)
		}
	case *ast.StarExpr:
		return r.over(driver.Deref, t, e.X)
	case *ast.IndexExpr:
		return r.over(driver.Index, t, e.X, e.Index)
	case *ast.TypeAssertExpr:
		if asserted := r.over(driver.Assert, r.info.TypeOf(e.Type), e.X); asserted != nil {
			return r.typed(asserted)
		}
	case *ast.BinaryExpr:
		x, y := r.value(e.X, nil), r.value(e.Y, nil)
		if e.Op == token.ADD && isTextLiteral(x) && isTextLiteral(y) {
			return literal(x.Type, x.Text+y.Text)
		}
	}
	return nil
}

func isTextLiteral(e *Expr) bool { return e != nil && e.Op == driver.Literal && isText(e.Type) }

// place reads an expression that is assigned to, or whose address is taken.
func (r *reader) place(e ast.Expr) *Expr {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		obj := r.info.Uses[name]
		if value := r.bound[obj].value; value != nil {
			r.bound[obj] = binding{value: r.variable(value)}
		}
	} else if selector, ok := e.(*ast.SelectorExpr); ok && r.resolve(selector) != e {
		r.value(selector.X, nil) // a struct that can be made becomes a variable
	}
	return r.value(e, nil)
}

// over applies an operation to operands.
func (r *reader) over(op driver.Op, t types.Type, operands ...ast.Expr) *Expr {
	args := make([]*Expr, len(operands))
	for i, operand := range operands {
		args[i] = r.value(operand, nil)
	}
	if t == nil || slices.Contains(args, nil) || is[*types.Tuple](t) {
		return nil
	}
	return &Expr{Op: op, Type: t, Args: args}
}

func (r *reader) named(obj types.Object) *Expr {
	_, isVar := obj.(*types.Var)
	if obj == nil || obj.Pkg() == nil {
		return nil
	} else if isVar && r.v.inTest(obj) {
		return r.bound[obj].value
	}
	return r.v.symbol(obj, obj.Type(), nil)
}

func (r *reader) selected(e *ast.SelectorExpr, t types.Type) *Expr {
	obj := r.info.Uses[e.Sel]
	if obj == nil || obj.Parent() != nil {
		r.harvest(e.X)
		return r.named(obj)
	}
	member := r.over(driver.Field, t, e.X)
	if member == nil || !obj.Exported() || !r.v.visible(obj) || WordsAnError(obj) {
		return nil
	}
	if field, ok := obj.(*types.Var); ok {
		member.Text = r.v.fieldName(field)
		return member
	}
	if concrete, _, _ := types.LookupFieldOrMethod(member.Args[0].Type, true, nil, obj.Name()); concrete != nil {
		obj = concrete // a helper may know it only by an interface
	}
	member.Op, member.Text = driver.Method, obj.Name()
	member.Obj = obj.(*types.Func).Origin()
	if receiver := member.Args[0]; receiver.Op != driver.Field && receiver.Op != driver.Deref {
		member.Args[0] = r.variable(receiver)
	}
	return member
}

func (r *reader) composite(e *ast.CompositeLit, t types.Type) *Expr {
	if t == nil || r.v.spellType(t) == nil {
		return nil
	}
	made := &Expr{Type: t}
	switch under := t.Underlying().(type) {
	case *types.Pointer: // &T is left out within a list
		if value := r.composite(e, under.Elem()); value != nil {
			return addressOf(value)
		}
		return nil
	case *types.Struct:
		return r.structure(e, t)
	case *types.Map:
		made.Op = driver.Map
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				made.Args = append(made.Args, r.argument(pair.Key, under.Key()), r.argument(pair.Value, under.Elem()))
			}
		}
		return made
	case *types.Slice, *types.Array:
		return r.list(t, e.Elts)
	}
	return nil
}

func (r *reader) structure(e *ast.CompositeLit, t types.Type) *Expr {
	made := &Expr{Op: driver.Struct, Type: t}
	for i, element := range e.Elts {
		f, source := r.element(t, i, element)
		if f != nil && f.Exported() {
			made.Keys = append(made.Keys, r.v.fieldName(f))
			made.Args = append(made.Args, r.argument(source, f.Type()))
		} else if f == nil || !r.v.inTest(f) {
			return nil // no user of the package could make this value
		}
	}
	return made
}

func (r *reader) list(t types.Type, elements []ast.Expr) *Expr {
	made := &Expr{Op: driver.List, Type: t}
	for _, element := range elements {
		made.Args = append(made.Args, r.argument(element, elementOf(t)))
	}
	return r.typed(made)
}

func (r *reader) argument(source ast.Expr, want types.Type) *Expr {
	return r.orHole(r.value(source, want), want)
}
