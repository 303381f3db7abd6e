// Package schema writes JSON Schema in the subset that every vendor accepts: each
// property is required, and no other is allowed.
package schema

import (
	"strconv"
	"strings"
)

// The types of single values.
const (
	String  = `{"type":"string"}`
	Integer = `{"type":"integer"}`
	Boolean = `{"type":"boolean"}`
)

// A Property is one member of an object.
type Property struct{ name, schema string }

// Field returns a property of the given type.
func Field(name, schema string) Property { return Property{name, schema} }

// Strings returns a property of type string for each name.
func Strings(names ...string) (properties []Property) {
	for _, name := range names {
		properties = append(properties, Property{name, String})
	}
	return properties
}

// Object returns the type of an object. Models write its properties in this order.
func Object(properties ...Property) string {
	var names, members []string
	for _, p := range properties {
		names = append(names, strconv.Quote(p.name))
		members = append(members, strconv.Quote(p.name)+":"+p.schema)
	}
	return `{"type":"object","properties":{` + strings.Join(members, ",") +
		`},"required":[` + strings.Join(names, ",") + `],"additionalProperties":false}`
}

// List returns the type of a list.
func List(item string) string { return `{"type":"array","items":` + item + `}` }

// Enum returns the type of a string that is one of some plain words.
func Enum(values ...string) string {
	return `{"type":"string","enum":["` + strings.Join(values, `","`) + `"]}`
}
