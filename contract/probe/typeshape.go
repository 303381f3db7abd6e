package probe

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// typeShape prints t so that two loads of the same type print alike: without
// aliases, and without the names of parameters and type parameters.
func typeShape(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String() // byte is uint8
	case *types.Named:
		name := t.Obj().Name()
		if pkg := t.Obj().Pkg(); pkg != nil {
			name = pkg.Path() + "." + name
		}
		if t.TypeArgs().Len() > 0 {
			name += "[" + joined(t.TypeArgs().Types(), typeShape) + "]"
		}
		return name
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Pointer:
		return "*" + typeShape(t.Elem())
	case *types.Slice:
		return "[]" + typeShape(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), typeShape(t.Elem()))
	case *types.Map:
		return "map[" + typeShape(t.Key()) + "]" + typeShape(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + typeShape(t.Elem())
	case *types.Struct:
		return "struct{" + joined(t.Fields(), func(v *types.Var) string { return v.Name() + " " + typeShape(v.Type()) }) + "}"
	case *types.Signature:
		return signatureShape(t)
	case *types.Union:
		return joined(t.Terms(), func(term *types.Term) string {
			return fmt.Sprint(map[bool]string{true: "~"}[term.Tilde()], typeShape(term.Type()))
		})
	case *types.Interface:
		text := joined(t.Methods(), func(m *types.Func) string { return m.Name() + " " + typeShape(m.Type()) })
		if !t.IsMethodSet() {
			text += "; " + joined(t.EmbeddedTypes(), typeShape)
		}
		return "interface{" + text + "}"
	}
	return invalidType
}

func signatureShape(sig *types.Signature) string {
	typeOf := func(v *types.Var) string { return typeShape(v.Type()) }
	params := joined(sig.Params().Variables(), typeOf)
	if sig.Variadic() {
		params += "..."
	}
	text := "func" + typeParams(sig.TypeParams()) + "(" + params + ")"
	if sig.Results().Len() > 0 {
		text += " (" + joined(sig.Results().Variables(), typeOf) + ")"
	}
	return text
}

func typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + joined(list.TypeParams(), func(p *types.TypeParam) string { return typeShape(p.Constraint()) }) + "]"
}

func joined[T any](items iter.Seq[T], text func(T) string) string {
	var texts []string
	for item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, ", ")
}
