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

func withoutAddress(e ast.Expr) ast.Expr {
	if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return ast.Unparen(unary.X)
	}
	return e
}

// resolve follows variables and the fields of tables to the source of a value.
// It returns nil for a field that its row leaves out.
func (r *reader) resolve(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if source := r.sourceOf(r.info.Uses[e]); source != nil && !r.reading[e] {
			r.reading[e] = true
			defer delete(r.reading, e)
			return r.resolve(source)
		}
	case *ast.SelectorExpr:
		whole := r.resolve(e.X)
		if row, ok := withoutAddress(whole).(*ast.CompositeLit); ok && r.made[whole] == nil {
			if value, isField := r.fieldIn(row, r.info.Uses[e.Sel]); isField {
				return r.resolve(value)
			}
		}
	case *ast.IndexExpr:
		if table, ok := r.resolve(e.X).(*ast.CompositeLit); ok && r.made[table] == nil && len(table.Elts) > 0 {
			if _, isPair := table.Elts[0].(*ast.KeyValueExpr); !isPair && r.info.Types[e.Index].Value == nil {
				r.rows = max(r.rows, len(table.Elts))
				return table.Elts[r.row%len(table.Elts)]
			}
		}
	}
	return ast.Unparen(e)
}

// sourceOf returns what a variable of a test was given, if that has not been read yet.
func (r *reader) sourceOf(obj types.Object) ast.Expr {
	if _, isVar := obj.(*types.Var); !isVar {
		return nil
	}
	if _, known := r.bound[obj]; !known && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() && r.v.inTest(obj) {
		r.bound[obj] = binding{}
		if spec, ok := r.v.declarationOf(obj).(*ast.ValueSpec); ok && len(spec.Values) > 0 {
			r.bound[obj] = binding{source: spec.Values[0]}
		}
	}
	return r.bound[obj].source
}

func (r *reader) fieldIn(row *ast.CompositeLit, field types.Object) (value ast.Expr, isField bool) {
	t := r.info.TypeOf(row)
	if t == nil || field == nil || fieldOf(pointee(t), field.Name()) != field {
		return nil, false
	}
	for i, element := range row.Elts {
		if f, value := r.element(pointee(t), i, element); f == field {
			return value, true
		}
	}
	return nil, true
}

// element returns the field that element i of a struct literal sets, and its value.
func (r *reader) element(t types.Type, i int, element ast.Expr) (*types.Var, ast.Expr) {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return fieldOf(t, types.ExprString(pair.Key)), pair.Value
	}
	if fields := t.Underlying().(*types.Struct); i < fields.NumFields() {
		return fields.Field(i), element
	}
	return nil, nil
}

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
	if member == nil || !obj.Exported() || !r.v.visible(obj) {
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
