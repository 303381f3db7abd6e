package driver

import (
	"reflect"
	"strconv"
)

// A Registry holds what programs can name.
type Registry struct {
	Values map[int]any // functions, method expressions, constants, and the addresses of variables
	Types  map[int]any // a nil pointer to each

	// Module begins the names of the functions under review.
	Module   string
	Counters int
}

// A machine runs one program.
type machine struct {
	*Registry
	vars   map[int]reflect.Value // a step that was skipped has none
	params []reflect.Value       // of the stub that is running
}

// skip is the panic by which a step that no caller would take is left out: one
// that uses a nil result, or one that came with an error.
type skip struct{}

var errorType = reflect.TypeOf((*error)(nil)).Elem()

func (m *machine) typeOf(n *Node) reflect.Type {
	switch n.Op {
	case PointerType:
		return reflect.PointerTo(m.typeOf(&n.Kids[0]))
	case SliceType:
		return reflect.SliceOf(m.typeOf(&n.Kids[0]))
	case ArrayType:
		return reflect.ArrayOf(n.N, m.typeOf(&n.Kids[0]))
	case MapType:
		return reflect.MapOf(m.typeOf(&n.Kids[0]), m.typeOf(&n.Kids[1]))
	case StructType:
		fields := make([]reflect.StructField, len(n.Kids))
		for i, f := range n.Kids {
			tag := reflect.StructTag(f.Kids[1].Text)
			fields[i] = reflect.StructField{Name: f.Text, Type: m.typeOf(&f.Kids[0]), Tag: tag, Anonymous: f.N == 1}
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeOf(m.Types[n.N]).Elem()
}

// eval computes a value, and runs none of the code under review. It panics if
// the node does not fit this side's types.
func (m *machine) eval(n *Node) reflect.Value {
	switch n.Op {
	case Symbol:
		return variable(reflect.ValueOf(m.Values[n.N]))
	case Var:
		v, ok := m.vars[n.N]
		if !ok {
			panic(skip{})
		}
		return v
	case Param:
		return m.params[n.N]
	case Field:
		return reflect.Indirect(nonNil(m.eval(&n.Kids[0]))).FieldByName(n.Text)
	case Method:
		receiver := nonNil(m.eval(&n.Kids[0]))
		if kind := receiver.Kind(); kind != reflect.Pointer && kind != reflect.Interface {
			receiver = receiver.Addr()
		}
		return receiver.MethodByName(n.Text)
	case Index:
		return index(m.eval(&n.Kids[0]), m.eval(&n.Kids[1]))
	case Addr:
		return m.eval(&n.Kids[0]).Addr()
	case Deref:
		return nonNil(m.eval(&n.Kids[0])).Elem()
	}
	v := reflect.New(m.typeOf(&n.Kids[0])).Elem()
	m.fill(v, n, n.Kids[1:])
	return v
}

// fill gives v, which is zero, the value of n.
func (m *machine) fill(v reflect.Value, n *Node, parts []Node) {
	switch n.Op {
	case Literal:
		setLiteral(v, n.Text)
	case List:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), len(parts), len(parts)))
		}
		for i := range parts {
			v.Index(i).Set(m.eval(&parts[i]))
		}
	case Map:
		v.Set(reflect.MakeMap(v.Type()))
		for i := 0; i < len(parts); i += 2 {
			v.SetMapIndex(m.eval(&parts[i]), m.eval(&parts[i+1]))
		}
	case Struct:
		for _, f := range parts {
			v.FieldByName(f.Text).Set(m.eval(&f.Kids[0]))
		}
	case Convert:
		v.Set(m.eval(&parts[0]).Convert(v.Type()))
	case Assert:
		held := nonNil(m.eval(&parts[0])).Elem()
		if !held.Type().AssignableTo(v.Type()) {
			panic(skip{})
		}
		v.Set(held)
	case Stub:
		v.Set(reflect.MakeFunc(v.Type(), func(params []reflect.Value) (results []reflect.Value) {
			inner := machine{Registry: m.Registry, params: params}
			for i := range parts {
				results = append(results, inner.eval(&parts[i]))
			}
			return results
		}))
	}
}

func setLiteral(v reflect.Value, text string) {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Slice:
		v.SetBytes([]byte(text)[:len(text):len(text)])
	case v.Kind() == reflect.Bool:
		v.SetBool(text == "true")
	case v.CanInt():
		n, _ := strconv.ParseInt(text, 10, 64)
		v.SetInt(n)
	case v.CanUint():
		n, _ := strconv.ParseUint(text, 10, 64)
		v.SetUint(n)
	default:
		n, _ := strconv.ParseFloat(text, 64)
		v.SetFloat(n)
	}
}

func index(operand, key reflect.Value) reflect.Value {
	var element reflect.Value
	if operand.Kind() == reflect.Map {
		element = operand.MapIndex(key)
	} else if i := int(key.Int()); 0 <= i && i < operand.Len() {
		element = operand.Index(i)
	}
	if !element.IsValid() {
		panic(skip{})
	}
	return variableOr(element)
}

// variable returns a copy of v that has an address.
func variable(v reflect.Value) reflect.Value {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

func variableOr(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	return variable(v)
}

// missing reports whether v is a nil that cannot be used.
func missing(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Func:
		return v.IsNil()
	}
	return false
}

func nonNil(v reflect.Value) reflect.Value {
	if missing(v) {
		panic(skip{})
	}
	return v
}

// prepare does all of a step but to run the code under review, and returns that rest.
func (m *machine) prepare(n *Node) func() []reflect.Value {
	switch n.Op {
	case Call:
		return m.prepareCall(n)
	case Assign:
		if target := &n.Kids[0]; target.Op == Index && m.eval(&target.Kids[0]).Kind() == reflect.Map {
			m.eval(&target.Kids[0]).SetMapIndex(m.eval(&target.Kids[1]), m.eval(&n.Kids[1]))
		} else {
			m.eval(target).Set(m.eval(&n.Kids[1]))
		}
		return func() []reflect.Value { return nil }
	}
	v := variable(m.eval(n))
	return func() []reflect.Value { return []reflect.Value{v} }
}

func (m *machine) prepareCall(n *Node) func() []reflect.Value {
	fn := nonNil(m.eval(&n.Kids[0]))
	signature, spread := fn.Type(), n.N == 1
	last := signature.NumIn() - 1
	loose := signature.IsVariadic() && !spread
	args := make([]reflect.Value, len(n.Kids)-1)
	if len(args) != last+1 && (!loose || len(args) < last) {
		panic("the number of parameters differs")
	}
	for i := range args {
		want := signature.In(min(i, last))
		if loose && i >= last {
			want = want.Elem()
		}
		given := m.eval(&n.Kids[i+1])
		if op := n.Kids[i+1].Op; op == Var || op == Field || op == Index {
			nonNil(given)
		}
		args[i] = reflect.New(want).Elem()
		args[i].Set(given)
	}
	if spread {
		return func() []reflect.Value { return fn.CallSlice(args) }
	}
	return func() []reflect.Value { return fn.Call(args) }
}

// failed reports whether the last of a call's results is an error other than nil.
func failed(results []reflect.Value) bool {
	n := len(results)
	return n > 1 && results[n-1].Type() == errorType && !results[n-1].IsNil()
}
