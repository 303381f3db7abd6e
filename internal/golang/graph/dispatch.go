package graph

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A dispatch stands for all indirect calls of one kind: of function values of
// one type, or of one method of one interface.
type dispatch struct {
	sig    *types.Signature // nil matches any function
	iface  *types.Interface
	method *types.Func
	by     edge
	sites  []token.Pos
}

// A value is a function that live code uses as a value.
type value struct {
	n   *node
	sig *types.Signature
	by  edge
}

// A box is a concrete type that live code puts into an interface.
type box struct {
	t  types.Type
	by edge
}

func (s *solver) addValue(v value) {
	if s.answer == Called {
		v.n.mentions = append(v.n.mentions, v.by.pos)
	}
	s.values = append(s.values, v)
	for _, d := range s.funcCalls {
		s.matchValue(d, v)
	}
}

func (s *solver) callValue(sig *types.Signature, by edge) {
	i := slices.IndexFunc(s.funcCalls, func(d *dispatch) bool {
		return d.sig == sig || d.sig != nil && sig != nil && types.Identical(d.sig, sig)
	})
	if i < 0 {
		i = len(s.funcCalls)
		s.funcCalls = append(s.funcCalls, &dispatch{sig: sig, by: by})
		for _, v := range s.values {
			s.matchValue(s.funcCalls[i], v)
		}
	}
	s.noteSite(s.funcCalls[i], by)
}

func (s *solver) matchValue(d *dispatch, v value) {
	if d.sig == nil || compatible(d.sig, v.sig) {
		s.land(d, v.n)
	}
}

func (s *solver) addBox(t types.Type, by edge) {
	if t == nil || types.IsInterface(t) || !s.boxed.add(t) {
		return
	}
	b := &box{t, by}
	s.boxes = append(s.boxes, b)
	for _, d := range s.ifaceCalls {
		s.matchBox(d, b)
	}
}

func (s *solver) callMethod(iface *types.Interface, method *types.Func, by edge) {
	i := slices.IndexFunc(s.ifaceCalls, func(d *dispatch) bool { return d.iface == iface && d.method == method })
	if i < 0 {
		i = len(s.ifaceCalls)
		s.ifaceCalls = append(s.ifaceCalls, &dispatch{iface: iface, method: method, by: by})
		for _, b := range s.boxes {
			s.matchBox(s.ifaceCalls[i], b)
		}
	}
	s.noteSite(s.ifaceCalls[i], by)
}

func (s *solver) matchBox(d *dispatch, b *box) {
	target := lookup(b.t, d.method)
	if target == nil || !implements(b.t, d.iface) {
		return
	}
	if n := s.declared(target); n != nil {
		s.land(d, n)
	} else {
		s.invoke(target, d.by)
	}
}

// invoke calls a method that may have been promoted from an embedded interface.
func (s *solver) invoke(method *types.Func, by edge) {
	if n := s.declared(method); n != nil {
		s.call(n, by)
	} else if iface := interfaceOf(method); iface != nil {
		s.callMethod(iface, method, by)
	}
}

func (s *solver) land(d *dispatch, n *node) {
	if s.answer == Called {
		n.dispatches = append(n.dispatches, d)
	}
	s.reach(n, d.by)
}

func (s *solver) noteSite(d *dispatch, by edge) {
	if s.answer == Called {
		d.sites = append(d.sites, by.pos)
	}
}

// handOver calls what the receiver of a value of type t is meant to call: its
// functions, or the methods of its interface.
func (s *solver) handOver(t types.Type, by edge) {
	switch t := element(t).(type) {
	case *types.Signature:
		s.callValue(t, by)
	case *types.Interface:
		for method := range t.Methods() {
			s.callMethod(t, method, by)
		}
	}
}

// element returns the underlying type inside any pointers and collections.
func element(t types.Type) types.Type {
	for range 8 { // a type may contain itself
		container, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = container.Elem()
	}
	return t.Underlying()
}

func interfaceOf(method *types.Func) *types.Interface {
	recv := method.Signature().Recv()
	if recv == nil {
		return nil
	}
	iface, _ := recv.Type().Underlying().(*types.Interface)
	return iface
}

// lookup returns t's method that has the name of method, or nil.
func lookup(t types.Type, method *types.Func) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, false, method.Pkg(), method.Name())
	found, _ := obj.(*types.Func)
	return found
}

// implements is types.Implements, but lets a type parameter stand for any type.
func implements(t types.Type, iface *types.Interface) bool {
	for method := range iface.Methods() {
		if found := lookup(t, method); found == nil || !compatible(found.Signature(), method.Signature()) {
			return false
		}
	}
	return true
}

// compatible reports whether some instantiation could make a and b identical.
func compatible(a, b *types.Signature) bool {
	return compatibleTuples(a.Params(), b.Params()) && compatibleTuples(a.Results(), b.Results())
}

func compatibleTuples(a, b *types.Tuple) bool {
	if a.Len() != b.Len() {
		return false
	}
	for i := range a.Len() {
		if x, y := a.At(i).Type(), b.At(i).Type(); !types.Identical(x, y) && !generic(x) && !generic(y) {
			return false
		}
	}
	return true
}

// generic reports whether t mentions a type parameter.
func generic(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), generic)
	case *types.Map:
		return generic(t.Key()) || generic(t.Elem())
	case *types.Signature:
		return generic(t.Params()) || generic(t.Results())
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return generic(v.Type()) })
	case interface{ Elem() types.Type }:
		return generic(t.Elem())
	}
	return false
}

// A typeSet is a set of types, by identity in the language's sense.
type typeSet struct{ members typeutil.Map }

// add reports whether t is new.
func (set *typeSet) add(t types.Type) bool { return !isBasic(t) && set.members.Set(t, true) == nil }
