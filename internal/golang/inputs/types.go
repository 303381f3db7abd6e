package inputs

import (
	"go/types"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

var (
	anyType    = types.NewInterfaceType(nil, nil).Complete()
	errorType  = types.Universe.Lookup("error").Type()
	intType    = types.Typ[types.Int]
	stringType = types.Typ[types.String]
)

func paramType(sig *types.Signature, i int, spread bool) types.Type {
	last := sig.Params().Len() - 1
	if sig.Variadic() && !spread && i >= last {
		return elementOf(sig.Params().At(last).Type())
	} else if i > last {
		return nil
	}
	return sig.Params().At(i).Type()
}

// elementOf returns what a pointer, slice, array or map holds, or nil.
func elementOf(t types.Type) types.Type {
	if holder, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return holder.Elem()
	}
	return nil
}

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return types.Unalias(pointer.Elem())
	}
	return types.Unalias(t)
}

func namedOf(t types.Type) *types.Named {
	named, _ := pointee(t).(*types.Named)
	return named
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

// is reports whether t's underlying type is a T.
func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func has(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isBytes(t types.Type) bool {
	return is[*types.Slice](t) && types.Identical(elementOf(t), types.Typ[types.Byte])
}

// isText reports whether the literals of t hold any bytes.
func isText(t types.Type) bool { return has(t, types.IsString) || isBytes(t) }

func isAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
}

// isReference reports whether the zero value of t cannot be used.
func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Interface](t) || is[*types.Signature](t) || is[*types.Chan](t)
}

// fieldOf returns the field of a struct that has a name, as [Vocabulary.fieldName] gives it.
func fieldOf(t types.Type, name string) *types.Var {
	fields, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < fields.NumFields(); i++ {
		f := fields.Field(i)
		if f.Name() == name || f.Embedded() && strings.HasPrefix(name, f.Name()+driver.Harness) {
			return f
		}
	}
	return nil
}

func hasHiddenFields(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < fields.NumFields(); i++ {
		if f := fields.Field(i); !f.Exported() && f.Name() != "_" {
			return true
		}
	}
	return false
}

// typeSize measures how much of a struct type a test would have to spell out.
func typeSize(t types.Type) (size int) {
	for range 3 {
		if element := elementOf(t); element != nil {
			t = element
		}
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return 0
	}
	if _, isNamed := types.Unalias(t).(*types.Named); isNamed {
		return 4*fields.NumFields() + 2
	}
	for f := range fields.Fields() {
		size += 4 + typeSize(f.Type())
	}
	return size
}

// Callable reports whether input could be made for a function: it takes no
// channel, and nothing through which it would reach outside the process.
func Callable(fn *types.Func) bool {
	for param := range fn.Signature().Params().Variables() {
		if t := param.Type(); is[*types.Chan](t) || reachesOut(t) {
			return false
		}
	}
	return true
}

// WordsAnError reports whether obj is the method of an error. No program calls it, since an
// error's wording is not compared.
func WordsAnError(obj types.Object) bool {
	method := types.Universe.Lookup("error").Type().Underlying().(*types.Interface).Method(0)
	fn, ok := obj.(*types.Func)
	return ok && fn.Name() == method.Name() && fn.Signature().Recv() != nil && types.Identical(fn.Type(), method.Type())
}

// instances returns a generic function or type with plain types for its
// parameters, in up to two ways. Anything else is its own instance.
func instances(generic types.Type, params *types.TypeParamList) (found []instance) {
	if params.Len() == 0 {
		return []instance{{Type: generic}}
	}
	choices := [][]types.Type{
		{intType}, {stringType}, {types.Typ[types.Float64]}, {stringType, intType}, {intType, stringType},
	}
	for _, choice := range choices {
		args := make([]types.Type, params.Len())
		for i := range args {
			args[i] = standIn(params.At(i), choice, 0)
		}
		if t, err := types.Instantiate(nil, generic, args, true); err == nil && len(found) < 2 {
			found = append(found, instance{t, args})
		}
	}
	return found
}

type instance struct {
	types.Type
	args []types.Type
}

// standIn returns t with a type of the choice for each type parameter, or with
// the slice, map or pointer that its constraint asks for.
func standIn(t types.Type, choice []types.Type, depth int) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Slice:
		return types.NewSlice(standIn(t.Elem(), choice, depth))
	case *types.Pointer:
		return types.NewPointer(standIn(t.Elem(), choice, depth))
	case *types.Map:
		return types.NewMap(standIn(t.Key(), choice, depth), standIn(t.Elem(), choice, depth))
	case *types.TypeParam:
		if term := soleTerm(t); term != nil && depth < 3 {
			return standIn(term, choice, depth+1)
		}
		return choice[t.Index()%len(choice)]
	}
	return t
}

// soleTerm returns the one type that a parameter's constraint lists, or nil.
func soleTerm(param *types.TypeParam) types.Type {
	constraint, ok := param.Constraint().Underlying().(*types.Interface)
	if !ok || constraint.NumEmbeddeds() != 1 {
		return nil
	}
	switch term := constraint.EmbeddedType(0); union := term.Underlying().(type) {
	case *types.Interface:
		return nil
	case *types.Union:
		if union.Len() > 1 {
			return nil
		}
		return union.Term(0).Type()
	default:
		return term
	}
}
