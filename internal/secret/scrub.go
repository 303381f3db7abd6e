package secret

import "github.com/crossexam/crossexam/internal/value/deep"

// Scrub returns a deep copy of the plain data v with every string masked.
func Scrub[T any](v T) T { return deep.Map(v, NewMasker().Mask) }
