package inputs

import (
	"go/types"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// Vary returns a program that differs from p in one way or a few, or nil.
func (g *Generator) Vary(p Program) Program {
	ways := []func(Program) Program{
		g.varyLiteral, g.varyLiteral, g.varyLiteral, g.varyLiteral, g.varyLiteral, g.varyLiteral,
		g.replaceValue, g.replaceValue, g.resize, g.resize, g.resize, g.reshape, g.reshape,
		g.insertCall, g.insertCall, g.assignField, g.swapCallee, g.dropStep, g.repeatStep,
		g.repeatWithNothing, g.askGetters,
	}
	changes := pick(g, []int{1, 1, 1, 2, 2, 3, 4})
	for try := 0; changes > 0 && try < 20 && len(p) > 0; try++ {
		if varied := pick(g, ways)(p); varied != nil {
			p = varied
			changes--
		}
	}
	if p = p.tidy(); len(p) > maxSteps {
		return nil
	}
	return p
}

// someSite returns a site for which match holds, and whether there is one.
func (g *Generator) someSite(p Program, match func(site) bool) (site, bool) {
	sites := p.sitesWhere(match)
	return pickOr(g, sites, []site{{}}), len(sites) > 0
}

// edit puts at a site what change returns, after the steps that it adds.
func (p Program) edit(at site, change func(*draft) *Expr) Program {
	d := draftOf(p, at.step)
	e := change(d)
	if e == nil || e == at.Expr {
		return nil
	}
	return append(d.steps, p.replace(at, e)[at.step:]...)
}

func (g *Generator) varyLiteral(p Program) Program {
	at, ok := g.someSite(p, func(at site) bool { return at.Op == driver.Literal && !g.isEnumeration(at.Type) })
	if !ok {
		return nil
	}
	var kin []string
	if fn := p[at.step].Callee(); fn != nil && len(g.kin[fn]) > 0 {
		kin = g.kin[fn]
	} else {
		kin = g.kin[pick(g, p).Callee()]
	}
	varied := g.varyScalar(at.Expr, kin)
	if g.chance(8) {
		other, _ := g.someSite(p, func(o site) bool { return o.Op == driver.Literal && o.Type == at.Type })
		varied = literal(at.Type, other.Text)
	}
	if g.chance(85) {
		return p.replace(at, varied)
	}
	return p.rewritten(func(e *Expr) *Expr { // the same name often stands in two places
		if e.Op == driver.Literal && e.Text == at.Text && types.Identical(e.Type, at.Type) {
			return varied
		}
		return e
	})
}

func (g *Generator) replaceValue(p Program) Program {
	at, ok := g.someSite(p, func(at site) bool { return at.slot != nil })
	if !ok {
		return nil
	}
	step := p[at.step]
	return p.edit(at, func(d *draft) *Expr {
		i := slices.Index(step.Args, at.Expr)
		if step.Op != driver.Call || i < 1 {
			return g.valueFor(d, at, step)
		}
		if e := g.argument(d, step.Expr, i-1, 1); e != nil {
			return d.shared(e)
		}
		return nil
	})
}

func (g *Generator) valueFor(d *draft, at site, step Step) *Expr {
	if at.Expr == step.Expr {
		return g.exactly(d, at.Type, 1)
	}
	return g.value(d, at.slot, 2)
}

// optional returns the first child of e that can be left out, and how many go together. Zero means none.
func (e *Expr) optional() (first, width int) {
	switch e.Op {
	case driver.List, driver.Struct:
		return 0, 1
	case driver.Map:
		return 0, 2
	case driver.Call:
		if sig := signatureOf(e.Args[0]); sig.Variadic() && e.N == 0 {
			return sig.Params().Len(), 1
		}
	}
	return 0, 0
}

// resize adds or drops an element, a field or a variadic argument.
func (g *Generator) resize(p Program) Program {
	at, ok := g.someSite(p, func(at site) bool { _, width := at.optional(); return width > 0 })
	if !ok {
		return nil
	}
	e := at.Expr
	first, width := e.optional()
	count := (len(e.Args) - first) / width
	return p.edit(at, func(d *draft) *Expr {
		i := first + width*g.rand.IntN(max(count, 1))
		switch {
		case count > 0 && g.chance(10):
			return e.without(first, len(e.Args))
		case count > 0 && g.chance(35):
			return e.without(i, i+width)
		case e.Op == driver.Struct:
			if fields := exportedFields(e.Type); len(fields) > 0 {
				return g.set(d, e, g.someFieldOf(fields), 1)
			}
		case count > 0 && width == 1 && !is[*types.Array](e.Type) && g.chance(25):
			twin := *e.Args[i]
			return e.withArgs(slices.Insert(slices.Clone(e.Args), i, &twin))
		case e.Op != driver.Call:
			return g.grow(d, e, 1)
		default:
			if arg := g.argument(d, e, i-1, 1); arg != nil {
				return e.withArgs(append(slices.Clip(e.Args), arg))
			}
		}
		return nil
	})
}

// someFieldOf prefers the fields that the changed code names.
func (g *Generator) someFieldOf(fields []field) *types.Var {
	hot := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return !g.words.names[f.Name()] })
	if g.chance(40) {
		return pickOr(g, hot, fields).Var
	}
	return pick(g, fields).Var
}

// insert adds steps somewhere after the first.
func (g *Generator) insert(p Program, add func(*draft)) Program {
	i := 1 + g.rand.IntN(len(p))
	if g.chance(30) {
		i = len(p)
	}
	d := draftOf(p, i)
	if add(d); len(d.steps) == i {
		return nil
	}
	return append(d.steps, p[i:]...)
}

func (g *Generator) insertCall(p Program) Program { return g.insert(p, g.goOn) }

func (g *Generator) assignField(p Program) Program {
	return g.insert(p, func(d *draft) {
		holders := slices.DeleteFunc(d.variables(), func(e *Expr) bool {
			named := namedOf(e.Type)
			return named == nil || !is[*types.Struct](named) || g.own[named.Obj().Pkg()] == nil || !g.maySpell(named)
		})
		if len(holders) == 0 {
			return
		}
		holder := pick(g, holders)
		fields := exportedFields(pointee(holder.Type))
		if len(fields) == 0 {
			return
		}
		f := g.someFieldOf(fields)
		isHolder := func(e *Expr) bool { return e.Op == driver.Var && e.N == holder.N }
		if value := g.value(d, f.Type(), 2); value != nil && !value.contains(isHolder) {
			target := &Expr{Op: driver.Field, Type: f.Type(), Text: g.fieldName(f), Args: []*Expr{holder}}
			d.add(&Expr{Op: driver.Assign, Args: []*Expr{target, value}})
		}
	})
}

// swapCallee gives the arguments of a call to an entry point that takes them too.
func (g *Generator) swapCallee(p Program) Program {
	i := g.rand.IntN(len(p))
	old := p[i]
	if old.Callee() == nil || old.N == 1 || len(g.entries) == 0 {
		return nil
	}
	for range 8 {
		c := g.someEntry()
		fn := c.symbol
		if isMethod := old.Args[0].Op == driver.Method; isMethod != (fn == nil) {
			continue
		} else if isMethod && namedOf(old.Args[0].Args[0].Type) == namedOf(c.receiver) {
			fn = &Expr{Op: driver.Method, Type: c.signature, Text: c.obj.Name(), Args: old.Args[0].Args, Obj: c.obj}
		}
		takesThem := types.Identical(c.signature.Params(), signatureOf(old.Args[0]).Params())
		if fn != nil && c.obj != old.Callee() && takesThem {
			d := draftOf(p, i)
			d.add(call(fn, old.Args[1:]...))
			return append(d.steps, p[i+1:]...)
		}
	}
	return nil
}

func (g *Generator) dropStep(p Program) Program {
	if len(p) < 2 {
		return nil
	}
	i := g.rand.IntN(len(p))
	return p.withoutSteps(i, i+1)
}

// withoutSteps drops some steps. Where one returns its own receiver, as a link
// of a chain does, the later steps use that.
func (p Program) withoutSteps(from, to int) Program {
	rest := slices.Delete(slices.Clone(p), from, to)
	for _, s := range slices.Backward(p[from:to]) {
		if s.Op != driver.Call || s.Args[0].Op != driver.Method {
			continue
		}
		receiver := s.Args[0].Args[0]
		rest = rest.rewritten(func(e *Expr) *Expr {
			if e.Op == driver.Var && e.stepID() == s.ID && types.Identical(e.Type, receiver.Type) {
				return receiver
			}
			return e
		})
	}
	return rest.tidy()
}

// repeatStep makes a call again, later, with a literal of it varied or as it was.
func (g *Generator) repeatStep(p Program) Program {
	i := g.rand.IntN(len(p))
	if p[i].Op != driver.Call {
		return nil
	}
	again := Program{p[i]}
	if varied := g.varyLiteral(again); varied != nil && g.chance(70) {
		again = varied
	}
	at := i + 1 + g.rand.IntN(len(p)-i)
	d := draftOf(p, at)
	d.add(again[0].Expr)
	return append(d.steps, p[at:]...)
}

// repeatWithNothing makes the last call that takes a list or a text again, with that empty,
// and looks at what is left: state that outlives a call is often cleared too late.
func (g *Generator) repeatWithNothing(p Program) Program {
	for _, s := range slices.Backward(p) {
		if s.Op != driver.Call || !g.isEntry[s.Callee()] {
			continue
		}
		args := slice.Map(s.Args[1:], emptied)
		if slices.Equal(args, s.Args[1:]) {
			continue
		}
		d := draftOf(p, len(p))
		d.add(s.withArgs(slices.Insert(args, 0, s.Args[0])))
		if asked := g.askGetters(d.steps); asked != nil {
			return asked
		}
		return d.steps
	}
	return nil
}

// emptied returns an empty list or text in the place of one, and anything else as it is.
func emptied(e *Expr) *Expr {
	switch {
	case isTextLiteral(e):
		return literal(e.Type, "")
	case is[*types.Slice](e.Type):
		return &Expr{Op: driver.List, Type: e.Type}
	}
	return e
}

// askGetters ends a program by calling methods of one variable that take nothing and
// give something. Only they show what a change does to unexported fields.
func (g *Generator) askGetters(p Program) Program {
	const most = 6
	isGetter := func(c *callable) bool { return c.signature.Params().Len() == 0 && c.signature.Results().Len() > 0 }
	hasGetter := func(e *Expr) bool { return slices.ContainsFunc(g.methodsOf(e.Type), isGetter) }
	d := draftOf(p, len(p))
	holders := slice.Filter(d.variables(), hasGetter)
	if len(holders) == 0 {
		return nil
	}
	holder := pick(g, holders)
	getters := slice.Filter(g.methodsOf(holder.Type), isGetter)
	for _, i := range g.rand.Perm(len(getters))[:min(len(getters), most)] {
		g.callOn(d, getters[i], holder, 0)
	}
	return d.steps
}
