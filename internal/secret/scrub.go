package secret

import "reflect"

// Scrub returns a deep copy of the plain data v with every string masked.
// It walks by reflection, so that a field added later cannot be forgotten.
// Unexported fields, maps and interfaces are copied as they are.
func Scrub[T any](v T) T {
	NewMasker().scrub(reflect.ValueOf(&v).Elem())
	return v
}

func (m Masker) scrub(v reflect.Value) {
	if !v.CanSet() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(m.Mask(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			m.scrub(v.Field(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			clone := reflect.New(v.Type().Elem())
			clone.Elem().Set(v.Elem())
			m.scrub(clone.Elem())
			v.Set(clone)
		}
	case reflect.Slice:
		if v.Len() > 0 {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			for i := range v.Len() {
				m.scrub(v.Index(i))
			}
		}
	}
}
