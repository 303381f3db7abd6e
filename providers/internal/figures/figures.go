// Package figures reads the token counts and costs that come with an answer.
//
// Servers disagree on their types: a count may be 10, 10.0 or "10", and a cost
// may be an object. No figure is worth losing the answer for, so one that
// cannot be read is zero, which means unknown.
package figures

import (
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
)

// A Value is any JSON value. The zero Value holds no figures.
type Value struct{ json loosejson.Value }

// UnmarshalJSON never fails.
func (v *Value) UnmarshalJSON(data []byte) error {
	// Without the line's end, a bare number would count as cut short.
	if parsed, err := loosejson.Parse(string(data)+"\n", 20); err == nil {
		v.json = parsed.Value
	}
	return nil
}

// At returns the value at the end of a path of keys.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		v.json = v.json.Get(loosejson.Fold(key))
	}
	return v
}

// Members returns the members of an object, by key.
func (v Value) Members() map[string]Value {
	members := map[string]Value{}
	if v.json.Kind == loosejson.Object {
		for _, m := range v.json.Items {
			members[m.Key] = Value{m}
		}
	}
	return members
}

// Count returns the whole number at the end of a path of keys.
func (v Value) Count(path ...string) int64 { return int64(v.At(path...).number()) }

// Dollars returns a cost, which is a number or an object with a total.
func (v Value) Dollars() float64 {
	if v.json.Kind == loosejson.Object {
		v.json = v.json.Get("total", "totalcost", "totalusd", "usd")
	}
	return v.number()
}

func (v Value) number() float64 {
	const most = 1e12 // so that no sum overflows
	n, err := strconv.ParseFloat(strings.TrimSpace(v.json.Text), 64)
	if err == nil && 0 < n && n < most {
		return n
	}
	return 0
}
