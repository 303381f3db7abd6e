package strictyaml

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Lines maps the path of each decoded value, such as "criteria[0].name", to its
// line, for the checks that come after decoding. Paths use first spellings.
type Lines map[string]int

// Of returns the line of path, or else of the nearest value that encloses it.
func (l Lines) Of(path string) int {
	for l[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return l[path]
}

// Decode fills what the pointer into points to, and leaves alone what the
// document does not mention or gives as null. The error joins an [*Error] for
// each problem.
//
// A field's key is the name in its json tag, and an alt tag lists its other
// spellings. A map field with the tag alt:"*" collects unknown keys, except
// those that look like a slip for a known one. A single value stands for a list
// of one, and any scalar can be read as text. A [time.Duration], an
// [encoding.TextUnmarshaler], a [json.RawMessage] and a [Node] are understood.
func (n *Node) Decode(into any) (Lines, error) {
	d := &decoder{lines: Lines{"": n.Line}}
	d.value(n, reflect.ValueOf(into).Elem(), "")
	return d.lines, errors.Join(d.errs...)
}

type decoder struct {
	lines Lines
	errs  []error
}

func (d *decoder) fail(line int, path, format string, args ...any) {
	const enough = 20
	if len(d.errs) < enough {
		d.errs = append(d.errs, Errorf(line, "%s%s", strings.TrimPrefix(path+": ", ": "), fmt.Sprintf(format, args...)))
	}
}

func (d *decoder) value(n *Node, v reflect.Value, path string) {
	switch target := v.Addr().Interface().(type) {
	case *json.RawMessage:
		*target = n.JSON()
		return
	case *Node:
		*target = *n
		return
	}
	if n.Kind == Null {
		return
	}
	if _, isText := v.Addr().Interface().(encoding.TextUnmarshaler); isText {
		d.scalar(n, v, path)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		d.value(n, v.Elem(), path)
	case reflect.Slice, reflect.Array:
		d.list(n, v, path)
	case reflect.Struct, reflect.Map:
		switch {
		case n.Kind != Map:
			d.fail(n.Line, path, "want a mapping of keys to values, not %s", n.Kind)
		case v.Kind() == reflect.Struct:
			d.fields(n, v, path)
		default:
			for _, p := range n.Pairs {
				d.entry(p, v, path)
			}
		}
	default:
		d.scalar(n, v, path)
	}
}

func (d *decoder) list(n *Node, v reflect.Value, path string) {
	items := n.Items
	if n.Kind != List {
		items = []*Node{n}
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	} else if len(items) != v.Len() {
		d.fail(n.Line, path, "want a list of %d values, not %d", v.Len(), len(items))
		return
	}
	for i, item := range items {
		at := fmt.Sprintf("%s[%d]", path, i)
		d.lines[at] = item.Line
		d.value(item, v.Index(i), at)
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func (d *decoder) entry(p Pair, m reflect.Value, path string) {
	if m.IsNil() {
		m.Set(reflect.MakeMap(m.Type()))
	}
	value := reflect.New(m.Type().Elem()).Elem()
	d.lines[join(path, p.Key)] = p.Line
	d.value(p.Value, value, join(path, p.Key))
	m.SetMapIndex(reflect.ValueOf(p.Key).Convert(m.Type().Key()), value)
}

type field struct {
	name  string
	value reflect.Value
}

// spellings returns the fields of a struct by each of their keys.
func spellings(v reflect.Value) map[string]field {
	fields := map[string]field{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		keys := append([]string{name}, strings.Split(f.Tag.Get("alt"), ",")...)
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" || key == "-" })
		for _, key := range keys {
			fields[key] = field{keys[0], v.FieldByIndex(f.Index)}
		}
	}
	return fields
}

func (d *decoder) fields(n *Node, v reflect.Value, path string) {
	fields := spellings(v)
	rest, collects := fields["*"]
	delete(fields, "*")
	known := slices.Sorted(maps.Keys(fields))
	given := map[string]string{}
	for _, p := range n.Pairs {
		f, ok := fields[p.Key]
		if earlier, twice := given[f.name]; ok && twice {
			d.fail(p.Line, path, "%q and %q mean the same; give one", earlier, p.Key)
		} else if ok {
			given[f.name] = p.Key
			d.lines[join(path, f.name)] = p.Line
			d.value(p.Value, f.value, join(path, f.name))
		} else if nearest, slip := Nearest(p.Key, known); slip {
			d.fail(p.Line, path, "unknown key %q; did you mean %q?", p.Key, nearest)
		} else if collects {
			d.entry(p, rest.value, path)
		} else {
			d.fail(p.Line, path, "unknown key %q; the nearest known key is %q", p.Key, nearest)
		}
	}
}

func (d *decoder) scalar(n *Node, v reflect.Value, path string) {
	if n.Kind == Map {
		d.fail(n.Line, path, "want a single value, not a mapping; text with \": \" in it needs quotes")
	} else if n.Kind == List {
		d.fail(n.Line, path, "want a single value, not a list")
	} else if err := setScalar(v, n.Text); err != nil {
		d.fail(n.Line, path, "%v", err)
	}
}

func setScalar(v reflect.Value, text string) (err error) {
	switch target := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		if *target, err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("want a duration such as 90s or 5m, not %q", text)
		}
		return nil
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	finite := err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		word := strings.ToLower(text)
		v.SetBool(slices.Contains([]string{"true", "yes", "on"}, word))
		if !v.Bool() && !slices.Contains([]string{"false", "no", "off"}, word) {
			return fmt.Errorf("want true or false, not %q", text)
		}
	case v.CanInt():
		if !finite || number != math.Trunc(number) || math.Abs(number) > 1<<53 || v.OverflowInt(int64(number)) {
			return fmt.Errorf("want a whole number, not %q", text)
		}
		v.SetInt(int64(number))
	case v.CanFloat():
		if !finite {
			return fmt.Errorf("want a number, not %q", text)
		}
		v.SetFloat(number)
	default:
		return fmt.Errorf("cannot decode into %s", v.Type())
	}
	return nil
}
