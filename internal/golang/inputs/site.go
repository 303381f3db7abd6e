package inputs

import (
	"go/types"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A site is a place in a program where another value could stand.
type site struct {
	step int // its index
	*Expr
	slot types.Type // what the value must be assignable to
}

func (p Program) sites() []site { return p.sitesWhere(func(site) bool { return true }) }

func (p Program) sitesWhere(match func(site) bool) (all []site) {
	var visit func(step int, e *Expr, slot types.Type)
	visit = func(step int, e *Expr, slot types.Type) {
		if at := (site{step, e, slot}); match(at) {
			all = append(all, at)
		}
		for i, arg := range e.Args {
			visit(step, arg, e.slot(i))
		}
	}
	for i, s := range p {
		if s.Op == driver.Call || s.Op == driver.Assign {
			visit(i, s.Expr, nil)
		} else {
			visit(i, s.Expr, s.Type)
		}
	}
	return all
}

// slot returns the type that child i must have, or nil if no other value can take its place.
func (e *Expr) slot(i int) types.Type {
	switch e.Op {
	case driver.Call:
		if i > 0 {
			return paramType(signatureOf(e.Args[0]), i-1, e.N == 1)
		}
	case driver.List:
		return elementOf(e.Type)
	case driver.Map:
		if i%2 == 0 {
			return e.Type.Underlying().(*types.Map).Key()
		}
		return elementOf(e.Type)
	case driver.Struct:
		if f := fieldOf(e.Type, e.Keys[i]); f != nil {
			return f.Type()
		}
	case driver.Assign:
		if i == 1 {
			return e.Args[0].Type
		}
	}
	return nil
}

// replace returns p with e at a site.
func (p Program) replace(at site, e *Expr) Program {
	changed := slices.Clone(p)
	changed[at.step].Expr = p[at.step].replaced(at.Expr, e)
	return changed
}

func (e *Expr) replaced(old, replacement *Expr) *Expr {
	if e == old {
		return replacement
	}
	for i, arg := range e.Args {
		if changed := arg.replaced(old, replacement); changed != arg {
			args := slices.Clone(e.Args)
			args[i] = changed
			return e.withArgs(args)
		}
	}
	return e
}
