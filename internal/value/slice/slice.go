// Package slice has the few functions on slices that the standard library lacks.
// None changes the slice that it is given.
package slice

import "slices"

// Filter returns the elements for which keep holds.
func Filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !keep(v) })
}

// Find returns the first element for which f holds, or else the zero value and false.
func Find[T any](list []T, f func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(list, f); i >= 0 {
		return list[i], true
	}
	return first, false
}

// Count returns the number of elements for which f holds.
func Count[T any](list []T, f func(T) bool) int { return len(Filter(list, f)) }

// Map returns what f gives for each element, or nil if there is none.
func Map[T, U any](list []T, f func(T) U) []U {
	return FlatMap(list, func(v T) []U { return []U{f(v)} })
}

// FlatMap joins what f gives for each element.
func FlatMap[T, U any](list []T, f func(T) []U) (joined []U) {
	for _, v := range list {
		joined = append(joined, f(v)...)
	}
	return joined
}
