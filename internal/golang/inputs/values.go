package inputs

import (
	"go/types"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// maxDepth bounds values within values, and calls that serve calls.
const maxDepth = 6

// value returns an expression that is assignable to t, or nil. It adds the steps that it needs.
func (g *Generator) value(d *draft, t types.Type, depth int) *Expr {
	if depth > maxDepth || len(d.steps) > maxSteps {
		return nil
	}
	reuse := 15
	if namedOf(t) != nil && !is[*types.Basic](t) {
		reuse = 60
	}
	if g.chance(reuse) {
		if e := g.existing(d, t); e != nil {
			return e
		}
	}
	if examples, ok := g.examples.At(t).([]*Expr); ok && g.chance(30) {
		return pick(g, examples)
	}
	for range 3 {
		before := len(d.steps)
		if e := g.create(d, t, depth); e != nil {
			return e
		}
		d.steps = d.steps[:before]
		if depth > 2 {
			break
		}
	}
	return g.existing(d, t)
}

// existing returns a variable that fits t, or its address, or nil.
func (g *Generator) existing(d *draft, t types.Type) *Expr {
	var fitting []*Expr
	for _, e := range d.variables() {
		isObject := namedOf(e.Type) != nil && !g.isTestType(pointee(e.Type)) && hasHiddenFields(pointee(e.Type))
		if types.Identical(e.Type, errorType) || isObject && isAny(t) { // nobody hands an object to itself as data
			continue
		}
		if types.AssignableTo(e.Type, t) {
			fitting = append(fitting, e)
		} else if is[*types.Pointer](t) && types.Identical(e.Type, pointee(t)) {
			fitting = append(fitting, addressOf(e))
		}
	}
	return pickOr(g, fitting, []*Expr{nil})
}

func (g *Generator) create(d *draft, t types.Type, depth int) *Expr {
	s := g.sourcesOf(t)
	var ways []func() *Expr
	add := func(weight int, way func() *Expr) { ways = append(ways, slices.Repeat([]func() *Expr{way}, weight)...) }
	if len(s.values) > 0 {
		add(2, func() *Expr { return pick(g, s.values) })
	}
	if len(s.constructors) > 0 {
		add(4, func() *Expr { return g.result(d, pick(g, s.constructors), t, depth) })
	}
	if len(s.derivers) > 0 && !g.isEnumeration(t) {
		add(1, func() *Expr { return g.result(d, pick(g, s.derivers), t, depth+1) })
	}
	if len(s.implementers) > 0 {
		add(3, func() *Expr { return g.value(d, pick(g, s.implementers), depth+1) })
	}
	if g.maySpell(t) {
		add(4, func() *Expr { return g.spell(d, t, depth) })
	}
	if len(ways) == 0 {
		return nil
	}
	return pick(g, ways)()
}

// result calls a function for a value of t, which may be a pointer to its result or the reverse.
func (g *Generator) result(d *draft, c *callable, t types.Type, depth int) *Expr {
	step := g.invoke(d, c, depth+1)
	if step == nil {
		return nil
	}
	switch e := step.results()[0]; {
	case types.AssignableTo(e.Type, t):
		return e
	case is[*types.Pointer](t):
		return addressOf(e)
	default:
		return &Expr{Op: driver.Deref, Type: t, Args: []*Expr{e}}
	}
}

func (g *Generator) spell(d *draft, t types.Type, depth int) *Expr {
	if isNamed(t, "time", "Duration") {
		return integer(t, int64(pick(g, durations)))
	}
	if e := g.scalar(t); e != nil {
		return e
	}
	switch under := t.Underlying().(type) {
	case *types.Pointer:
		if is[*types.Struct](under.Elem()) {
			return addressOf(g.structure(d, under.Elem(), depth))
		} else if e := g.exactly(d, under.Elem(), depth); e != nil {
			return d.pointerTo(e)
		}
	case *types.Struct:
		return g.structure(d, t, depth)
	case *types.Slice, *types.Array, *types.Map:
		e := &Expr{Op: driver.List, Type: t}
		if is[*types.Map](t) {
			e.Op = driver.Map
		}
		for range pick(g, []int{0, 1, 1, 1, 2, 2, 3, 5}) / max(1, depth/2) {
			e = g.grow(d, e, depth)
		}
		return e
	case *types.Signature:
		return g.stub(t, under)
	case *types.Interface:
		return g.anything(d, depth)
	}
	return nil
}

var durations = []time.Duration{
	0, 1, time.Millisecond, 1500 * time.Microsecond, time.Second, 90 * time.Second, time.Hour,
}

// exactly is value for a variable that must have just the type t.
func (g *Generator) exactly(d *draft, t types.Type, depth int) *Expr {
	if !isReference(t) && g.maySpell(t) && g.chance(30) || isAny(t) {
		return zero(t)
	}
	e := g.value(d, t, depth+1)
	if e != nil && !types.Identical(e.Type, t) {
		return &Expr{Op: driver.Convert, Type: t, Args: []*Expr{e}}
	}
	return e
}

func (g *Generator) structure(d *draft, t types.Type, depth int) *Expr {
	e := &Expr{Op: driver.Struct, Type: t}
	fields := t.Underlying().(*types.Struct)
	share := pick(g, []int{0, 150, 300, 1000}) / max(3, fields.NumFields())
	for f := range fields.Fields() {
		isNil := isReference(f.Type()) || is[*types.Map](f.Type())
		isNeeded := isNil && !g.isMereData(t) && !g.Optional[f.Name()] && fields.NumFields() < 8
		if f.Exported() && (isNeeded || g.chance(share)) {
			e = g.set(d, e, f, depth)
		}
	}
	return e
}

// set returns a struct with a new value in a field, if it finds one.
func (g *Generator) set(d *draft, e *Expr, f *types.Var, depth int) *Expr {
	value := g.value(d, f.Type(), depth+1)
	if value == nil {
		return e
	}
	if types.IsInterface(f.Type()) { // such as a writer, which is then observed
		value = d.shared(value)
	}
	if i := slices.Index(e.Keys, g.fieldName(f)); i >= 0 {
		e = e.without(i, i+1)
	}
	changed := e.withArgs(append(slices.Clip(e.Args), value))
	changed.Keys = append(slices.Clip(e.Keys), g.fieldName(f))
	return changed
}

// grow returns a list or a map with one more element, if it can.
func (g *Generator) grow(d *draft, e *Expr, depth int) *Expr {
	if array, ok := e.Type.Underlying().(*types.Array); ok && len(e.Args) >= int(array.Len()) {
		return e
	}
	element := g.value(d, elementOf(e.Type), depth+1)
	if element == nil {
		return e
	}
	if e.Op == driver.List {
		return e.withArgs(slices.Insert(slices.Clone(e.Args), g.rand.IntN(len(e.Args)+1), element))
	}
	keyType := e.slot(0)
	if isAny(keyType) {
		keyType = stringType
	}
	if key := g.value(d, keyType, depth+1); key != nil {
		return e.withArgs(append(slices.Clip(e.Args), key, element))
	}
	return e
}

// stub returns a function that returns a parameter or a constant for each result.
func (g *Generator) stub(t types.Type, sig *types.Signature) *Expr {
	e := &Expr{Op: driver.Stub, Type: t}
	for result := range sig.Results().Variables() {
		var choices []*Expr
		for i := range sig.Params().Len() {
			if param := sig.Params().At(i).Type(); types.Identical(param, result.Type()) {
				choices = append(choices, &Expr{Op: driver.Param, Type: param, N: i})
			}
		}
		if constant := g.scalar(result.Type()); constant != nil && !g.isEnumeration(result.Type()) {
			choices = append(choices, constant)
		} else if !isReference(result.Type()) || types.Identical(result.Type(), errorType) {
			choices = append(choices, zero(result.Type()))
		}
		if len(choices) == 0 {
			return nil
		}
		e.Args = append(e.Args, pick(g, choices))
	}
	return e
}
