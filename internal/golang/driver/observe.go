package driver

import (
	"fmt"
	"math"
	"reflect"
	"sort"
	"strconv"
	"strings"
)

// The limits on what is seen of one variable.
const (
	maxFacts    = 80
	maxDepth    = 6
	maxElements = 24
	maxText     = 8 << 10
)

// An observer notes what a caller can see of values: no unexported field, no
// address, and of an error only that it is one.
type observer struct {
	names map[reflect.Type]int // the registry's keys
	facts []Fact

	at   Fact // the step and the variable
	full int  // the number of facts at which to stop
	seen map[uintptr]bool
}

func (o *observer) variable(step, name int, v reflect.Value) {
	defer func() { _ = recover() }() // a String method may panic
	o.at = Fact{Step: step, Var: name}
	o.full = len(o.facts) + maxFacts
	o.seen = nil
	o.value(place{}, v)
}

// A place is an expression that starts from the variable.
type place struct {
	path, member string
	depth        int
}

func (p place) then(text string) place { return place{p.path + text, p.member, p.depth + 1} }

func (o *observer) note(p place, form Form, value string) {
	if len(value) <= maxText {
		f := o.at
		f.Path, f.Member = p.path, p.member
		f.Form, f.Value = form, value
		o.facts = append(o.facts, f)
	}
}

func (o *observer) value(p place, v reflect.Value) {
	if len(o.facts) >= o.full || p.depth > maxDepth {
		return
	}
	if text, ok := literal(v); ok {
		o.note(p, Equals, text)
		return
	}
	switch kind := v.Kind(); {
	case (kind == reflect.Interface || kind == reflect.Pointer) && v.Type().Implements(errorType):
		o.note(p, Failed, strconv.FormatBool(!v.IsNil()))
		if !v.IsNil() {
			o.facts[len(o.facts)-1].Remark = clip(v.Interface().(error).Error())
		}
	case v.CanFloat() || v.CanComplex():
		o.note(p, Printed, fmt.Sprint(v.Interface()))
	case kind == reflect.Interface:
		o.held(p, v)
	case isPlain(v, 0):
		o.note(p, GoSyntax, fmt.Sprintf("%#v", v.Interface()))
	case kind == reflect.Pointer:
		o.pointer(p, v)
	case kind == reflect.Func || kind == reflect.Chan:
		o.note(p, IsNil, strconv.FormatBool(v.IsNil()))
	case kind == reflect.Struct:
		o.text(p, v)
		o.fields(p, v)
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		o.elements(p, v)
	}
}

func clip(text string) string { return text[:min(len(text), 200)] }

// literal returns a value as a constant to which it can be compared.
func literal(v reflect.Value) (string, bool) {
	switch {
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), true
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String()), true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint() && v.Kind() != reflect.Uintptr:
		return strconv.FormatUint(v.Uint(), 10), true
	case v.CanFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return strconv.FormatFloat(v.Float()+0, 'g', -1, v.Type().Bits()), true
	}
	return "", false
}

// isPlain reports whether %#v prints v alike in any program.
func isPlain(v reflect.Value, depth int) bool {
	switch v.Kind() {
	case reflect.Interface:
		return v.IsNil() || isPlain(v.Elem(), depth)
	case reflect.Slice, reflect.Array, reflect.Map:
		if depth > maxDepth || v.Len() > 4*maxElements || strings.ContainsAny(v.Type().String(), ".*") {
			return false
		}
	default:
		_, ok := literal(v)
		return ok && v.Type().PkgPath() == ""
	}
	if v.Kind() == reflect.Map {
		for entries := v.MapRange(); entries.Next(); {
			if !isPlain(entries.Key(), depth+1) || !isPlain(entries.Value(), depth+1) {
				return false
			}
		}
		return true
	}
	for i := 0; i < v.Len(); i++ {
		if !isPlain(v.Index(i), depth+1) {
			return false
		}
	}
	return v.Type().Elem().Kind() != reflect.Uint8
}

// text notes what a value's String method says, if it has one.
func (o *observer) text(p place, v reflect.Value) {
	if s, ok := v.Interface().(fmt.Stringer); ok {
		o.note(p.then(".String()"), Equals, strconv.Quote(s.String()))
	}
}

func (o *observer) pointer(p place, v reflect.Value) {
	o.note(p, IsNil, strconv.FormatBool(v.IsNil()))
	if v.IsNil() || o.seen[v.Pointer()] && v.Type().Elem().Size() > 0 {
		return
	}
	if o.seen == nil {
		o.seen = map[uintptr]bool{}
	}
	o.seen[v.Pointer()] = true
	if v.Elem().Kind() == reflect.Struct {
		o.text(p, v)
		o.fields(p, v.Elem())
		return
	}
	o.value(p.then(DerefMark), v.Elem())
}

// DerefMark stands in a path where all before it is dereferenced.
const DerefMark = "\x00"

func (o *observer) fields(p place, v reflect.Value) {
	isDeclared := v.Type().Name() != "" && !strings.Contains(v.Type().Name(), Harness)
	for i := 0; i < v.NumField(); i++ {
		if !v.Field(i).CanInterface() {
			continue
		}
		name := v.Type().Field(i).Name
		field := p.then("." + name)
		if isDeclared {
			field.member = name
		}
		o.value(field, v.Field(i))
	}
}

// held notes what is in an interface.
func (o *observer) held(p place, v reflect.Value) {
	plain := isPlain(v, 0)
	if plain {
		o.note(p, GoSyntax, fmt.Sprintf("%#v", v.Interface()))
	}
	o.note(p, IsNil, strconv.FormatBool(v.IsNil()))
	if v.IsNil() || v.Elem().Type().Implements(errorType) {
		return
	}
	name, named := o.nameOf(v.Elem().Type())
	_, isText := v.Interface().(fmt.Stringer)
	_, isLiteral := literal(v.Elem())
	if named {
		asserted := p.then(".(" + name + ")")
		asserted.depth--
		o.note(asserted, Is, "true")
		if !plain {
			o.value(asserted, v.Elem())
		}
	} else if isText || isLiteral {
		o.note(p, Printed, fmt.Sprint(v.Interface()))
	}
}

func (o *observer) nameOf(t reflect.Type) (string, bool) {
	if key, ok := o.names[t]; ok {
		return "@" + strconv.Itoa(key) + "@", true
	}
	if t.Name() != "" {
		return "", false
	}
	switch t.Kind() {
	case reflect.Pointer:
		element, ok := o.nameOf(t.Elem())
		return "*" + element, ok
	case reflect.Slice:
		element, ok := o.nameOf(t.Elem())
		return "[]" + element, ok
	case reflect.Map:
		key, keyed := o.nameOf(t.Key())
		element, ok := o.nameOf(t.Elem())
		return "map[" + key + "]" + element, keyed && ok
	}
	return "", false
}

func (o *observer) elements(p place, v reflect.Value) {
	if v.Kind() == reflect.Slice && v.Type().Elem() == reflect.TypeOf(byte(0)) {
		o.note(p, Bytes, strconv.Quote(string(v.Bytes())))
		return
	}
	o.note(p, Length, strconv.Itoa(v.Len()))
	if v.Kind() != reflect.Array && v.Len() == 0 {
		o.note(p, IsNil, strconv.FormatBool(v.IsNil()))
	}
	if v.Kind() != reflect.Map {
		for i := 0; i < min(v.Len(), maxElements); i++ {
			o.value(p.then("["+strconv.Itoa(i)+"]"), v.Index(i))
		}
		return
	}
	values := map[string]reflect.Value{}
	var keys []string
	for entries := v.MapRange(); v.Len() <= maxElements && entries.Next(); {
		key := entries.Key()
		if key.Kind() == reflect.Interface && key.Elem().Kind() == reflect.String {
			key = key.Elem()
		}
		if text, ok := literal(key); ok {
			values[text] = entries.Value()
			keys = append(keys, text)
		}
	}
	sort.Strings(keys)
	for _, key := range keys {
		o.note(p.then("["+key+"]"), Has, "true")
	}
	for _, key := range keys {
		o.value(p.then("["+key+"]"), values[key])
	}
}
