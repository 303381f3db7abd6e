package inputs

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// Oddities are the ways in which the input of a program may be one that no caller passes.
type Oddities struct {
	Negative bool // a number below zero
	Huge     bool // a number that does not fit 31 bits
	Unset    bool // a nil, or a struct that lacks a pointer, which neither tests nor code provide for
	Circular bool // an object is handed to itself, or to one that it is already tied to
}

// Within reports whether other has all of these oddities.
func (odd Oddities) Within(other Oddities) bool {
	numbers := (other.Negative || !odd.Negative) && (other.Huge || !odd.Huge)
	return numbers && (other.Unset || !odd.Unset) && (other.Circular || !odd.Circular)
}

// Oddities examines the input of a program.
func (g *Generator) Oddities(p Program) (odd Oddities) {
	for _, at := range p.sites() {
		switch {
		case at.Op == driver.Literal && has(at.Type, types.IsNumeric):
			n, _ := strconv.ParseFloat(at.Text, 64)
			odd.Negative = odd.Negative || n < 0
			odd.Huge = odd.Huge || max(n, -n) >= 1<<31-1 && !isNamed(at.Type, "time", "Duration")
		case at.Op == driver.Struct || at.Op == driver.Zero && is[*types.Struct](at.Type):
			odd.Unset = odd.Unset || g.lacksReference(at.Type, at.Keys)
		case at.Op == driver.List && is[*types.Array](at.Type):
			odd.Unset = odd.Unset || isReference(elementOf(at.Type))
		}
	}
	odd.Circular = g.isCircular(p)
	return odd
}

// isCircular reports whether a step ties two of the module's objects that are one, or are tied already.
func (g *Generator) isCircular(p Program) (found bool) {
	tied := sets{}
	for _, s := range p {
		s.each(func(e *Expr) {
			if e.Op == driver.Var && g.isObject(e.Type) && !tied.join(e.stepID(), s.ID) {
				found = true
			}
		})
	}
	return found
}

// lacksReference reports whether a literal of the module's struct type t, which
// sets the given fields, leaves nil one that the changed code uses, and that its
// users can be expected to set.
func (g *Generator) lacksReference(t types.Type, set []string) bool {
	if g.isMereData(t) {
		return false
	}
	for f := range t.Underlying().(*types.Struct).Fields() {
		isUsed := g.words.names[f.Name()] || f.Embedded() || g.isTestType(t)
		switch {
		case slices.Contains(set, f.Name()) || g.Optional[f.Name()]:
		case is[*types.Struct](f.Type()) && g.lacksReference(f.Type(), nil):
			return true
		case (isReference(f.Type()) || is[*types.Map](f.Type())) && isUsed:
			return true
		}
	}
	return false
}

// isMereData reports whether t is a test's type with no methods, which any of its values will do for.
func (v *Vocabulary) isMereData(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return !ok || v.inTest(named.Obj()) && named.NumMethods() == 0
}

func (v *Vocabulary) isObject(t types.Type) bool {
	named := namedOf(t)
	return isReference(t) && named != nil && v.own[named.Obj().Pkg()] != nil
}
