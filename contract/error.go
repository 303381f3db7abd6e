package contract

import (
	"fmt"
	"strings"
)

// An Error lists what is wrong with a contract.
type Error struct {
	// File is the path given to [Load], or empty.
	File     string
	Problems []Problem
}

// A Problem is one reason to refuse a contract.
type Problem struct {
	// Line counts from 1. It is zero for a contract that was not read from text.
	Line    int
	Message string
}

// Error returns one line of text for each problem.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.Message
		if p.Line > 0 {
			lines[i] = fmt.Sprintf("line %d: %s", p.Line, lines[i])
		}
		if e.File != "" {
			lines[i] = e.File + ": " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}
