// Package deep copies plain data. It walks by reflection, so that a field
// added later cannot be forgotten.
package deep

import "reflect"

// Copy returns a copy of v that shares no slice or pointer with it.
// Unexported fields, maps and interfaces are copied as they are.
func Copy[T any](v T) T { return Map(v, func(s string) string { return s }) }

// Map is [Copy], with every string put through f.
func Map[T any](v T, f func(string) string) T {
	walk(reflect.ValueOf(&v).Elem(), f)
	return v
}

func walk(v reflect.Value, f func(string) string) {
	if !v.CanSet() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(f(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), f)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			clone := reflect.New(v.Type().Elem())
			clone.Elem().Set(v.Elem())
			walk(clone.Elem(), f)
			v.Set(clone)
		}
	case reflect.Slice:
		if v.Len() > 0 {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			for i := range v.Len() {
				walk(v.Index(i), f)
			}
		}
	}
}
