package inputs

import (
	"go/types"
	"slices"
	"strings"
)

// sources are the ways to a value of one type, other than to spell it out.
type sources struct {
	values       []*Expr
	constructors []*callable // functions that do not need such a value themselves
	derivers     []*callable // the other functions and methods that return one
	implementers []types.Type
}

func (g *Generator) sourcesOf(t types.Type) *sources {
	if namedOf(t) == nil {
		return &sources{}
	} else if s, ok := g.sources.At(t).(*sources); ok {
		return s
	}
	s := &sources{}
	g.sources.Set(t, s)
	gives := func(given types.Type) bool {
		if types.IsInterface(t) && !isAny(t) {
			return types.AssignableTo(given, t)
		}
		return types.Identical(pointee(given), pointee(t))
	}
	for _, e := range g.values {
		if gives(e.Type) && types.AssignableTo(e.Type, t) {
			s.values = append(s.values, e)
		}
	}
	for _, c := range g.callables {
		results := c.signature.Results()
		isError := types.Identical(t, errorType)
		if results.Len() == 0 || !gives(results.At(0).Type()) || isError && g.own[c.obj.Pkg()] != nil {
			continue
		}
		if c.receiver == nil && !slices.ContainsFunc(partsOf(c.signature.Params()), gives) {
			s.constructors = append(s.constructors, c)
		} else {
			s.derivers = append(s.derivers, c)
		}
	}
	for _, candidate := range g.types {
		named := namedOf(candidate)
		if !types.IsInterface(t) || isAny(t) || named == nil || types.IsInterface(named) {
			continue
		}
		isOurs := g.own[named.Obj().Pkg()] != nil || g.inTest(named.Obj()) || isNamed(named, "bytes", "Buffer")
		if pointer := types.NewPointer(named); isOurs && gives(named) {
			s.implementers = append(s.implementers, named)
		} else if isOurs && gives(pointer) {
			s.implementers = append(s.implementers, pointer)
		}
	}
	return s
}

// isEnumeration reports whether callers pass only the constants of t.
func (g *Generator) isEnumeration(t types.Type) bool {
	return is[*types.Basic](t) && len(g.sourcesOf(t).values) > 1
}

// maySpell reports whether a caller would write a value of t as a literal.
func (g *Generator) maySpell(t types.Type) bool {
	named := namedOf(t)
	switch {
	case !g.knows(t) || g.isEnumeration(t) || types.IsInterface(t) && !isAny(t):
		return false
	case named == nil || named.Obj().Pkg() == nil || !is[*types.Struct](named) || g.inTest(named.Obj()):
		return true
	case g.own[named.Obj().Pkg()] == nil:
		isBuffer := isNamed(named, "bytes", "Buffer") || isNamed(named, "strings", "Builder")
		return isBuffer || !hasHiddenFields(named) && len(g.sourcesOf(t).constructors) == 0
	case g.written.At(named) != nil:
		return true
	}
	s := g.sourcesOf(t)
	if !hasHiddenFields(named) {
		isNew := func(c *callable) bool { return strings.HasPrefix(strings.ToLower(c.obj.Name()), "new") }
		return !slices.ContainsFunc(s.constructors, isNew)
	}
	ofAnotherType := func(c *callable) bool { return c.receiver != nil && namedOf(c.receiver) != named }
	return len(s.constructors) == 0 && !slices.ContainsFunc(s.derivers, ofAnotherType)
}
