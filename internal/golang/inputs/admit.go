package inputs

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// admitPackage admits what a package of the module offers its users.
func (v *Vocabulary) admitPackage(pkg *types.Package) {
	if v.opened[pkg] || v.own[pkg] == nil {
		return
	}
	v.opened[pkg] = true
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !v.inTest(obj) && v.visible(obj) && name != "main" {
			v.admitObject(obj)
		}
	}
}

func (v *Vocabulary) admitObject(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Func:
		v.admitFunc(obj)
	case *types.TypeName:
		if named, ok := obj.Type().(*types.Named); ok {
			for _, t := range instances(named, named.TypeParams()) {
				v.admitType(t.Type)
			}
		}
	default:
		if e := v.symbol(obj, obj.Type(), nil); e != nil && namedOf(obj.Type()) != nil {
			v.admit(e)
			v.values = append(v.values, e)
		}
	}
}

func (v *Vocabulary) admitFunc(fn *types.Func) {
	sig := fn.Signature()
	makesNamed := sig.Results().Len() > 0 && namedOf(sig.Results().At(0).Type()) != nil
	isHelper := fn.Pkg() == v.command || sig.TypeParams().Len() > 0
	mayHelp := len(v.callables) < maxCallables && (makesNamed || !isHelper)
	if !v.isEntry[fn] && !mayHelp || sig.Results().Len() > driver.MaxResults {
		return
	}
	for _, t := range instances(sig, sig.TypeParams()) {
		if e := v.symbol(fn, t.Type, t.args); e != nil {
			v.callables = append(v.callables, &callable{obj: fn, signature: signatureOf(e), symbol: e})
			v.admit(e)
		}
	}
}

func (v *Vocabulary) admitMakers() {
	for _, maker := range makers {
		if !slices.Contains(v.Standard, maker.path) {
			continue
		}
		if pkg, err := v.Program.Import(maker.path); err == nil {
			for name := range strings.FieldsSeq(maker.names) {
				v.admitObject(pkg.Scope().Lookup(name))
			}
		}
	}
}

// admit puts all that an expression names into the registry.
func (v *Vocabulary) admit(e *Expr) {
	e.each(func(part *Expr) {
		if part.Op == driver.Symbol {
			v.symbols[part.N].admitted = true
		}
		if part.Type != nil {
			v.admitType(part.Type)
		}
	})
}

// admitType registers t, the types that a caller meets in using it, and its methods.
func (v *Vocabulary) admitType(t types.Type) {
	t = types.Unalias(t)
	if v.visited.Set(t, true) != nil {
		return
	}
	switch t.(type) {
	case *types.Pointer, *types.Slice, *types.Array, *types.Map, *types.Tuple: // the driver composes these
	default:
		if v.spellType(t) != nil {
			v.typeKey.Set(t, len(v.types))
			v.types = append(v.types, t)
		}
	}
	named, isNamed := t.(*types.Named)
	if isNamed && named.Obj().Pkg() != nil {
		pkg := named.Obj().Pkg()
		if v.isStandard(pkg) && !is[*types.Signature](t) && !is[*types.Map](t) {
			return
		}
		v.admitPackage(pkg)
		if v.own[pkg] != nil && !v.inTest(named.Obj()) {
			v.admitMethods(named)
		}
	}
	for _, part := range partsOf(t.Underlying()) {
		v.admitType(part)
	}
}

func partsOf(t types.Type) (parts []types.Type) {
	switch t := t.(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				parts = append(parts, f.Type())
			}
		}
	}
	return parts
}

func (v *Vocabulary) admitMethods(named *types.Named) {
	var receiver types.Type = types.NewPointer(named)
	if types.IsInterface(named) {
		receiver = named
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		fn := method.Obj().(*types.Func).Origin()
		sig := method.Type().(*types.Signature)
		isWanted := v.isEntry[fn] || len(v.callables) < maxCallables && fn.Exported() && v.own[fn.Pkg()] != nil
		if !isWanted || WordsAnError(fn) || v.inTest(fn) || sig.Results().Len() > driver.MaxResults {
			continue
		}
		c := &callable{obj: fn, signature: sig, receiver: receiver}
		if !fn.Exported() { // reflection cannot find it
			if c = v.methodExpression(c); c == nil {
				continue
			}
		}
		v.callables = append(v.callables, c)
		v.admitType(sig)
	}
}

// methodExpression makes a method a function whose first parameter is the receiver.
func (v *Vocabulary) methodExpression(c *callable) *callable {
	s := v.newSnippet()
	s.text = "(" + s.typ(c.receiver) + ")." + c.obj.Name()
	params := []*types.Var{types.NewParam(token.NoPos, nil, "", c.receiver)}
	params = slices.AppendSeq(params, c.signature.Params().Variables())
	method := c.signature
	sig := types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), method.Results(), method.Variadic())
	e := v.intern(s, sig, c.obj)
	if e == nil {
		return nil
	}
	v.admit(e)
	return &callable{obj: c.obj, signature: sig, symbol: e}
}
