package stub

import (
	"regexp"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

var (
	idleName = regexp.MustCompile(`(?:^|\.)(?i:no_?op|nop|discard|null|dummy|fake|mock|always|never)(?:[^a-z]|$)` +
		`|[a-z](Noop|NoOp|Nop)`)
	idleComment = regexp.MustCompile(`(?i)\bno-?op\b|does nothing|\bdeprecated:`)
)

// Declared reports whether the name or the comment of f says that it is meant to do nothing.
func Declared(f *graph.Func) bool {
	return idleName.MatchString(f.Name) || idleComment.MatchString(f.Decl.Doc.Text())
}

// Dictated reports whether f has to exist even if it has nothing to do: it
// stands in for another platform's, or fills out an interface.
func Dictated(prog *graph.Program, f *graph.Func) bool {
	return f.Constrained || prog.FillsInterface(f)
}
