// Package say words numbers and lists for people.
package say

import (
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// Count returns a number with its noun: "1 test", or "2 tests".
func Count(n int, noun string) string { return Plural(n, noun, noun+"s") }

// Plural is [Count] for words whose plural is spelled in another way.
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// Some names the first few of a list: "a, b and 3 more".
func Some(list []string, few int) string {
	if len(list) <= few {
		return strings.Join(list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list[:few], ", "), len(list)-few)
}

// First returns the first few of a list, followed by "and 3 more" for any others.
func First(list []string, few int) []string {
	if len(list) <= few {
		return list
	}
	return append(list[:few:few], fmt.Sprintf("and %d more", len(list)-few))
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slice.Filter(parts, func(part string) bool { return part != "" }), separator)
}
