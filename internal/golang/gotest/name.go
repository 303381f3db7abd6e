package gotest

import (
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// Pattern returns the value of -run that selects the named tests with all
// their subtests. A subtest's name selects its whole top-level test.
func Pattern(names ...string) string {
	quoted := slice.Map(names, func(name string) string { return regexp.QuoteMeta(Top(name)) })
	return "^(" + strings.Join(quoted, "|") + ")$"
}

// Top returns the top-level test in the name of a test or subtest.
func Top(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
