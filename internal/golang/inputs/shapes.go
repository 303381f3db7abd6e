package inputs

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// Code that takes an empty interface, as a decoder or a copier does, is steered
// by the types of its input. This file makes and varies those types.

var plainTypes = []types.Type{
	stringType, intType, stringType, intType, types.Typ[types.Bool], types.Typ[types.Float64], types.Typ[types.Int64],
	types.Typ[types.Uint], types.Typ[types.Byte], types.Typ[types.Int32], types.Typ[types.Float32],
	types.Typ[types.Uint64],
}

// anything returns a value for an empty interface, or nil.
func (g *Generator) anything(d *draft, depth int) *Expr {
	t := g.someType(depth)
	if vars := d.variables(); len(vars) > 0 && g.chance(30) { // the like of one at hand, as a source or a destination
		t = pointee(pick(g, vars).Type)
	}
	if types.IsInterface(t) || !g.knows(t) {
		t = stringType
	}
	if !is[*types.Pointer](t) && depth <= 2 && g.takesPointers && g.chance(35) {
		t = types.NewPointer(t)
	}
	return g.value(d, t, depth+1)
}

func (g *Generator) someType(depth int) types.Type {
	switch n := g.rand.IntN(20); {
	case n < 5 || depth > 3:
		return pick(g, plainTypes)
	case n < 10:
		return pickOr(g, g.dynamic, plainTypes)
	case n < 12 && len(g.words.fields) > 0:
		return pick(g, g.words.fields).Type()
	case n < 15 && len(g.words.fields) > 0:
		var fields []field
		for range 1 + g.rand.IntN(3) {
			fields = append(fields, g.someField())
		}
		return structOf(fields)
	case n == 15:
		return types.NewMap(stringType, anyType)
	}
	return g.around(g.someType(depth + 1))
}

// around returns a type that holds t.
func (g *Generator) around(t types.Type) types.Type {
	return pick(g, []types.Type{
		types.NewSlice(t), types.NewSlice(t), types.NewPointer(t),
		types.NewMap(stringType, t), types.NewMap(intType, t),
	})
}

func (g *Generator) someField() field {
	f := pick(g, g.words.fields)
	if g.chance(40) {
		return g.varyField(f)
	}
	return f
}

func (g *Generator) varyField(f field) field {
	t := f.Type()
	switch n := g.rand.IntN(8); {
	case n < 4:
		return field{f.Var, g.varyTag(f.tag)}
	case n == 4 && elementOf(t) != nil:
		t = elementOf(t)
	case n == 5:
		t = types.NewPointer(t)
	case n == 6:
		t = g.around(t)
	default:
		t = g.someType(2)
	}
	embedded := f.Embedded() && namedOf(t) == namedOf(f.Type())
	return field{types.NewField(token.NoPos, f.Pkg(), f.Name(), t, embedded), f.tag}
}

var tagPair = regexp.MustCompile(`(\w+):"([^"]*)"`)

// varyTag changes one of a tag's values, which are lists with commas, or takes from another tag.
func (g *Generator) varyTag(tag string) string {
	other := ""
	for try := 0; try < 8 && other == ""; try++ {
		other = pick(g, g.words.fields).tag
	}
	pairs, others := tagPair.FindAllStringSubmatch(tag, -1), tagPair.FindAllStringSubmatch(other, -1)
	if len(pairs) == 0 || len(others) == 0 {
		return other
	}
	pair, donor := pick(g, pairs), pick(g, others)
	items := strings.Split(pair[2], ",")
	switch i := g.rand.IntN(len(items)); g.rand.IntN(6) {
	case 0:
		return strings.TrimSpace(strings.Replace(tag, pair[0], "", 1))
	case 1:
		if !strings.Contains(tag, donor[1]+":") {
			return tag + " " + donor[0]
		}
	case 2:
		items[i] = ""
	case 3:
		items = append(items, strings.Trim(pickOr(g, g.words.hot.texts, plainTexts), `,"\`))
	default:
		given := strings.Split(donor[2], ",")
		items = append(items, given[len(given)-1])
	}
	return strings.Replace(tag, pair[0], pair[1]+`:"`+strings.Join(items, ",")+`"`, 1)
}

// structOf returns a struct type with the fields, but for any whose name is taken.
func structOf(fields []field) *types.Struct {
	var vars []*types.Var
	var tags []string
	for _, f := range fields {
		if !slices.ContainsFunc(vars, func(other *types.Var) bool { return other.Name() == f.Name() }) {
			vars = append(vars, f.Var)
			tags = append(tags, f.tag)
		}
	}
	return types.NewStruct(vars, tags)
}

func exportedFields(t types.Type) (fields []field) {
	all := t.Underlying().(*types.Struct)
	for i := range all.NumFields() {
		if all.Field(i).Exported() {
			fields = append(fields, field{all.Field(i), all.Tag(i)})
		}
	}
	return fields
}

// ownStructs returns the struct types that a program is free to change.
func (v *Vocabulary) ownStructs(p Program) (found []types.Type) {
	for _, at := range p.sites() {
		if at.Op != driver.Struct && at.Op != driver.Zero && at.Op != driver.List {
			continue
		}
		found = v.structsIn(at.Type, found)
	}
	return found
}

func (v *Vocabulary) structsIn(t types.Type, found []types.Type) []types.Type {
	if element := elementOf(t); element != nil {
		t = pointee(element)
	}
	isKnown := slices.ContainsFunc(found, func(other types.Type) bool { return types.Identical(t, other) })
	if !is[*types.Struct](t) || !v.isTestType(t) || isKnown {
		return found
	}
	found = append(found, t)
	if namedOf(t) == nil { // the fields of a declared type stay as they are
		for _, f := range exportedFields(t) {
			found = v.structsIn(f.Type(), found)
		}
	}
	return found
}

// reshape returns p with a field of one of its struct types changed, added or dropped, or nil.
func (g *Generator) reshape(p Program) Program {
	structs := g.ownStructs(p)
	if len(structs) == 0 || len(g.words.fields) == 0 {
		return nil
	}
	old := pick(g, structs)
	fields := exportedFields(old)
	switch i := g.rand.IntN(len(fields) + 1); {
	case i == len(fields):
		fields = slices.Insert(fields, g.rand.IntN(i+1), g.someField())
	case g.chance(20):
		fields = slices.Delete(fields, i, i+1)
	default:
		fields[i] = g.varyField(fields[i])
	}
	return p.retyped(old, structOf(fields))
}

// retyped returns p with another struct type in the place of old. Values that no longer fit are left out.
func (p Program) retyped(old, replacement types.Type) Program {
	return p.rewritten(func(e *Expr) *Expr {
		t := substitute(e.Type, old, replacement)
		if t == e.Type || e.Op == driver.Symbol {
			return e
		}
		changed := *e
		changed.Type = t
		e = &changed
		for i := len(e.Args) - 1; e.Op == driver.Struct && i >= 0; i-- {
			if slot := e.slot(i); slot == nil || !types.AssignableTo(e.Args[i].Type, slot) {
				e = e.without(i, i+1)
			}
		}
		return e
	})
}

func substitute(t, old, replacement types.Type) types.Type {
	if t == nil {
		return nil
	} else if types.Identical(t, old) {
		return replacement
	}
	if unnamed, ok := types.Unalias(t).(*types.Struct); ok {
		return substituteFields(unnamed, old, replacement)
	}
	holder, ok := types.Unalias(t).(interface{ Elem() types.Type })
	if !ok {
		return t
	}
	element := substitute(holder.Elem(), old, replacement)
	if element == holder.Elem() {
		return t
	}
	switch holder := holder.(type) {
	case *types.Pointer:
		return types.NewPointer(element)
	case *types.Slice:
		return types.NewSlice(element)
	case *types.Map:
		return types.NewMap(holder.Key(), element)
	}
	return t
}

func substituteFields(t *types.Struct, old, replacement types.Type) types.Type {
	fields, isChanged := exportedFields(t), false
	for i, f := range fields {
		if inner := substitute(f.Type(), old, replacement); inner != f.Type() {
			fields[i].Var = types.NewField(token.NoPos, f.Pkg(), f.Name(), inner, false)
			isChanged = true
		}
	}
	if !isChanged {
		return t
	}
	return structOf(fields)
}
