package api

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// An isolation is a made-up package with a copy of one declaration. Types that
// importers can name are opaque in it: each is compared under its own name.
type isolation struct {
	side
	name        string
	pkg         *types.Package
	copies      map[string]*types.Named
	constraints []string // of the declaration's type parameters
}

// isolate copies obj, which is nil if the side lacks it.
func (s side) isolate(name string, obj types.Object) *isolation {
	in := &isolation{side: s, name: name, pkg: types.NewPackage("api", "api"), copies: map[string]*types.Named{}}
	if obj == nil {
		return in
	}
	if !token.IsExported(name) {
		name = "The unexported " + name // apidiff compares only what starts with a capital
	}
	in.pkg.Scope().Insert(in.object(name, obj))
	if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		for param := range generic.TypeParams().TypeParams() {
			in.constraints = append(in.constraints, in.typ(param.Constraint().Underlying()).String())
		}
	}
	return in
}

func (in *isolation) object(name string, obj types.Object) types.Object {
	if named := namedBy(obj); named != nil && !isConstraint(named) {
		return types.NewTypeName(token.NoPos, in.pkg, name, in.defined(name, named))
	}
	switch obj := obj.(type) {
	case *types.TypeName:
		return types.NewTypeName(token.NoPos, in.pkg, name, in.typ(obj.Type().Underlying()))
	case *types.Func:
		return types.NewFunc(token.NoPos, in.pkg, name, in.signature(nil, obj.Signature()))
	case *types.Const:
		// The numbers of an enumeration get stored and sent. Other values, such as a version, are meant to change.
		value := constant.MakeInt64(0)
		if named, ok := types.Unalias(obj.Type()).(*types.Named); ok && in.owns(named) {
			value = cmp.Or(asInteger(obj.Val()), value)
		}
		return types.NewConst(token.NoPos, in.pkg, name, in.typ(obj.Type()), value)
	}
	return types.NewVar(token.NoPos, in.pkg, name, in.typ(obj.Type()))
}

func asInteger(value constant.Value) constant.Value {
	if value.Kind() != constant.Int {
		return nil
	}
	return value
}

func isConstraint(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && !iface.IsMethodSet()
}

func (in *isolation) typ(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return in.reference(t)
	case *types.TypeParam:
		return opaque(fmt.Sprint("T", t.Index()), t)
	case *types.Pointer:
		return types.NewPointer(in.typ(t.Elem()))
	case *types.Slice:
		return types.NewSlice(in.typ(t.Elem()))
	case *types.Array:
		return types.NewArray(in.typ(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(in.typ(t.Key()), in.typ(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), in.typ(t.Elem()))
	case *types.Signature:
		return in.signature(nil, t)
	case *types.Struct:
		return types.NewStruct(in.variables(t.Fields()), nil)
	case *types.Union:
		var terms []string
		for term := range t.Terms() {
			terms = append(terms, types.NewTerm(term.Tilde(), in.typ(term.Type())).String())
		}
		return opaque(strings.Join(slices.Sorted(slices.Values(terms)), " | "), types.Typ[types.Invalid])
	case *types.Interface:
		if !t.IsMethodSet() {
			return opaque("interface{"+cmp.Or(in.spell(t.EmbeddedTypes()), "comparable")+"}", t)
		}
		return types.NewInterfaceType(in.methods(nil, t), nil)
	default:
		return t
	}
}

func (in *isolation) reference(t *types.Named) types.Type {
	name, isPublic := in.public[qualified(t)]
	if !isPublic && in.owns(t) && !isConstraint(t) {
		return in.defined(t.Obj().Name(), t)
	}
	if name = cmp.Or(name, qualified(t)); t.TypeArgs().Len() > 0 {
		name += "[" + in.spell(t.TypeArgs().Types()) + "]"
	}
	return opaque(name, t)
}

func (in *isolation) spell(list iter.Seq[types.Type]) string {
	var texts []string
	for t := range list {
		texts = append(texts, in.typ(t).String())
	}
	return strings.Join(texts, ", ")
}

// opaque returns a type of no package, which apidiff compares by its name.
func opaque(name string, like types.Type) types.Type {
	return types.NewNamed(types.NewTypeName(token.NoPos, nil, name, nil), like.Underlying(), nil)
}

// defined copies a type with its methods, promoted ones too.
func (in *isolation) defined(name string, t *types.Named) *types.Named {
	key := t.String()
	if in.copies[key] != nil {
		return in.copies[key]
	}
	// A name that does not lead back to its type keeps apidiff from asking what
	// implements what. Given two answers for one type, it would print to standard output.
	named := types.NewNamed(types.NewTypeName(token.NoPos, in.pkg, name, types.Typ[types.Invalid]), nil, nil)
	in.copies[key] = named
	if types.IsInterface(t) {
		named.SetUnderlying(types.NewInterfaceType(in.methods(named, t), nil))
		return named
	}
	named.SetUnderlying(in.typ(t.Underlying()))
	// A method is added once, so those of the value go first.
	for _, method := range append(in.methods(named, t), in.methods(types.NewPointer(named), types.NewPointer(t))...) {
		named.AddMethod(method)
	}
	return named
}

// methods copies the method set of t, for a new receiver.
func (in *isolation) methods(receiver, t types.Type) (copies []*types.Func) {
	for method := range types.NewMethodSet(t).Methods() {
		sig := types.NewSignatureType(nil, nil, nil, nil, nil, false) // of an unexported one, only the name matters
		if method.Obj().Exported() {
			sig = method.Type().(*types.Signature)
		}
		copies = append(copies, types.NewFunc(token.NoPos, in.pkg, method.Obj().Name(), in.signature(receiver, sig)))
	}
	return copies
}

func (in *isolation) signature(receiver types.Type, sig *types.Signature) *types.Signature {
	var recv *types.Var
	if receiver != nil {
		recv = types.NewParam(token.NoPos, in.pkg, "", receiver)
	}
	params := types.NewTuple(in.variables(sig.Params().Variables())...)
	results := types.NewTuple(in.variables(sig.Results().Variables())...)
	return types.NewSignatureType(recv, nil, nil, params, results, sig.Variadic())
}

// variables copies fields or parameters. A private field exposes nothing, and keeps its type.
func (in *isolation) variables(list iter.Seq[*types.Var]) (copies []*types.Var) {
	for v := range list {
		switch {
		case !v.IsField():
			v = types.NewParam(token.NoPos, in.pkg, "", in.typ(v.Type()))
		case v.Exported() || v.Embedded():
			v = types.NewField(token.NoPos, in.pkg, v.Name(), in.typ(v.Type()), v.Embedded())
		}
		copies = append(copies, v)
	}
	return copies
}
