package inputs

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A Registry is the Go file that hands a vocabulary to the driver. Each side of
// a change needs one of its own, to drop what does not compile there.
type Registry struct {
	v       *Vocabulary
	values  []*snippet // by key; nil where there is none
	types   []*snippet
	dropped map[*snippet]bool
	lines   []*snippet // what each line of the last file belongs to
}

// Registry returns the registry with nothing dropped.
func (v *Vocabulary) Registry() *Registry {
	r := &Registry{v: v, values: make([]*snippet, len(v.symbols)), dropped: map[*snippet]bool{}}
	for key, s := range v.symbols {
		if s.admitted {
			r.values[key] = s.snippet
		}
	}
	for _, t := range v.types {
		r.types = append(r.types, v.spellType(t))
	}
	return r
}

// File returns the source, for package main. Settings are further fields of the driver's registry.
func (r *Registry) File(driverPath, settings string) []byte {
	kept := slices.DeleteFunc(slices.Concat(r.values, r.types), r.isDropped)
	needed := declarations(kept...)
	var file strings.Builder
	r.lines = nil
	write := func(owner *snippet, format string, args ...any) {
		text := fmt.Sprintf(format, args...) + "\n"
		file.WriteString(text)
		r.lines = append(r.lines, slices.Repeat([]*snippet{owner}, strings.Count(text, "\n"))...)
	}
	write(nil, "package main\nimport _crossexam %q\n%s", driverPath, r.v.importBlock(slices.Concat(kept, needed)))
	for _, s := range needed {
		write(s, "%s", s.text)
	}
	write(nil, "func init() {\n_crossexam.Serve(_crossexam.Registry{%s,\nValues: map[int]interface{}{", settings)
	for key, s := range r.values {
		if !r.isDropped(s) {
			write(s, "%d: %s,", key, s.text)
		}
	}
	write(nil, "},\nTypes: map[int]interface{}{")
	for key, s := range r.types {
		if !r.isDropped(s) {
			write(s, "%d: (*%s)(nil),", key, s.text)
		}
	}
	write(nil, "}})\n}")
	return []byte(file.String())
}

func (r *Registry) isDropped(s *snippet) bool {
	isBroken := func(s *snippet) bool { return s.failed || r.dropped[s] }
	return s == nil || isBroken(s) || slices.ContainsFunc(declarations(s), isBroken)
}

// Drop leaves out what a line of the last file holds, and reports whether it holds anything.
func (r *Registry) Drop(line int) bool {
	if line < 1 || line > len(r.lines) || r.lines[line-1] == nil {
		return false
	}
	r.dropped[r.lines[line-1]] = true
	return true
}

// DropImports leaves out all that needs a package for which missing holds.
func (r *Registry) DropImports(missing func(path string) bool) {
	all := slices.DeleteFunc(slices.Concat(r.values, r.types), func(s *snippet) bool { return s == nil })
	for _, s := range slices.Concat(all, declarations(all...)) {
		for path := range s.imports {
			r.dropped[s] = r.dropped[s] || missing(path)
		}
	}
}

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
	case driver.Zero, driver.Literal, driver.List, driver.Map, driver.Struct, driver.Convert, driver.Assert, driver.Stub:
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
