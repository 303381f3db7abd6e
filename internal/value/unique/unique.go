// Package unique tells like names apart, and drops what is repeated.
package unique

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// Names counts the uses of each name.
type Names map[string]int

// Take returns name, or where that is taken, the first free of name-2, name-3 and so on.
func (n Names) Take(name string) string {
	for free := name; ; free = fmt.Sprintf("%s-%d", name, n[name]) {
		if n[free] == 0 {
			n[free] = 1
			return free
		}
		n[name]++
	}
}

// Of returns each element of the lists once, in order, or nil if there is none.
func Of[T comparable](lists ...[]T) (distinct []T) {
	seen := map[T]bool{}
	for _, v := range slices.Concat(lists...) {
		if !seen[v] {
			distinct = append(distinct, v)
		}
		seen[v] = true
	}
	return distinct
}

// Sorted is [Of], in ascending order.
func Sorted[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Texts returns each of the texts once, trimmed and in order, less the blank ones.
func Texts(texts []string) []string {
	return Of(slice.Filter(slice.Map(texts, strings.TrimSpace), func(text string) bool { return text != "" }))
}
