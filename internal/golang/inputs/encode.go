package inputs

import (
	"go/types"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// Encode returns a program as the driver reads it, or nil if it needs a type that the registry lacks.
func (v *Vocabulary) Encode(p Program) []byte {
	e := encoder{Vocabulary: v, index: make(map[int]int, len(p))}
	root := driver.Node{Op: driver.Steps, Kids: make([]driver.Node, len(p))}
	for i, s := range p {
		root.Kids[i] = e.node(s.Expr)
		e.index[s.ID] = i
	}
	if e.failed {
		return nil
	}
	return root.Append(nil)
}

type encoder struct {
	*Vocabulary
	index  map[int]int // of each step, by ID
	failed bool
}

func (c *encoder) node(e *Expr) driver.Node {
	n := driver.Node{Op: e.Op, N: e.N, Text: e.Text, Kids: make([]driver.Node, 0, len(e.Args)+1)}
	switch e.Op {
	case driver.Var:
		n.N = c.index[e.stepID()]*driver.MaxResults + e.N%driver.MaxResults
	case hole:
		c.failed = true
	case driver.Zero, driver.Literal, driver.List, driver.Map, driver.Struct,
		driver.Convert, driver.Assert, driver.Stub:
		t := c.typeNode(e.Type)
		if t == nil {
			c.failed = true
			return n
		}
		n.Kids = append(n.Kids, *t)
	}
	for i, arg := range e.Args {
		kid := c.node(arg)
		if e.Op == driver.Struct {
			kid = driver.Node{Op: driver.Field, Text: e.Keys[i], Kids: []driver.Node{kid}}
		}
		n.Kids = append(n.Kids, kid)
	}
	return n
}

// knows reports whether programs can make values of a type.
func (v *Vocabulary) knows(t types.Type) bool { return v.typeNode(t) != nil }

func (v *Vocabulary) typeNode(t types.Type) *driver.Node {
	n, known := v.nodes[t]
	if !known {
		n = v.composeType(types.Unalias(t))
		v.nodes[t] = n
	}
	return n
}

func (v *Vocabulary) composeType(t types.Type) *driver.Node {
	if key, ok := v.typeKey.At(t).(int); ok {
		return &driver.Node{Op: driver.NamedType, N: key}
	}
	switch t := t.(type) {
	case *types.Pointer:
		return v.typeOver(driver.Node{Op: driver.PointerType}, t.Elem())
	case *types.Slice:
		return v.typeOver(driver.Node{Op: driver.SliceType}, t.Elem())
	case *types.Array:
		return v.typeOver(driver.Node{Op: driver.ArrayType, N: int(t.Len())}, t.Elem())
	case *types.Map:
		return v.typeOver(driver.Node{Op: driver.MapType}, t.Key(), t.Elem())
	case *types.Struct:
		n := &driver.Node{Op: driver.StructType}
		for i := range t.NumFields() {
			f := v.typeOver(driver.Node{Op: driver.Field, Text: v.fieldName(t.Field(i))}, t.Field(i).Type())
			if f == nil || !t.Field(i).Exported() {
				return nil
			}
			if t.Field(i).Embedded() {
				f.N = 1
			}
			f.Kids = append(f.Kids, driver.Node{Op: driver.Literal, Text: t.Tag(i)})
			n.Kids = append(n.Kids, *f)
		}
		return n
	}
	return nil
}

func (v *Vocabulary) typeOver(n driver.Node, parts ...types.Type) *driver.Node {
	for _, part := range parts {
		kid := v.typeNode(part)
		if kid == nil {
			return nil
		}
		n.Kids = append(n.Kids, *kid)
	}
	return &n
}
