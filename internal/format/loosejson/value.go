// Package loosejson reads JSON as language models write it.
//
// It repairs only damage that has one reading: trailing commas, comments,
// no-break spaces, raw control characters and unknown escapes in strings, and
// literals in another letter case. Valid JSON is read exactly as the standard says.
package loosejson

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// A Kind is the type of a JSON value.
type Kind int

// The kinds. The zero Value is null.
const (
	Null Kind = iota
	Scalar
	Array
	Object
)

// A Value is a JSON value. Strings, numbers and booleans are all scalars,
// because models put quotes around any of them.
type Value struct {
	Kind  Kind
	Key   string  // its name, in an object
	Text  string  // of a scalar
	Bare  bool    // the scalar had no quotes
	Items []Value // the elements or members, in order; a repeated key is kept
}

// All returns the members that have one of the names. Names are compared by [Fold].
func (v Value) All(names ...string) []Value {
	if v.Kind != Object {
		return nil
	}
	var found []Value
	for _, name := range names {
		for _, m := range v.Items {
			if Fold(m.Key) == name {
				found = append(found, m)
			}
		}
	}
	return found
}

// Has reports whether v has a member with one of the names.
func (v Value) Has(names ...string) bool { return len(v.All(names...)) > 0 }

// Get returns the first of [Value.All] that is neither null nor an empty string.
func (v Value) Get(names ...string) Value {
	for _, m := range v.All(names...) {
		if m.Kind > Scalar || m.Text != "" {
			return m
		}
	}
	return Value{}
}

// List returns the elements of an array, nothing for null, and otherwise v alone.
func (v Value) List() []Value {
	switch v.Kind {
	case Null:
		return nil
	case Array:
		return v.Items
	}
	return []Value{v}
}

// String returns v as prose: a scalar's text, or a line for each item.
func (v Value) String() string {
	if v.Kind == Scalar {
		return v.Text
	}
	var lines []string
	for _, item := range v.Items {
		switch text := item.String(); {
		case text == "":
		case v.Kind == Object:
			lines = append(lines, item.Key+": "+text)
		default:
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// JSON returns v as valid JSON.
func (v Value) JSON() []byte { return v.appendJSON(nil) }

func (v Value) appendJSON(out []byte) []byte {
	switch {
	case v.Kind == Null:
		return append(out, "null"...)
	case v.Bare:
		return append(out, v.Text...)
	case v.Kind == Scalar:
		return appendQuoted(out, v.Text)
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind == Object {
			out = append(appendQuoted(out, item.Key), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // cannot fail on a string
	return append(out, quoted...)
}

// Equal reports whether v and w have the same content.
func (v Value) Equal(w Value) bool {
	return v.Kind == w.Kind && v.Text == w.Text && slices.EqualFunc(v.Items, w.Items, func(a, b Value) bool {
		return Fold(a.Key) == Fold(b.Key) && a.Equal(b)
	})
}

// Fold returns the letters and digits of name in lower case, so that
// "isReal", "is_real" and "Is Real" are one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
