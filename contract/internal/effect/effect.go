// Package effect reads the effects that a contract demands or forbids.
package effect

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
)

// A Kind is a way to observe code.
type Kind string

// The kinds. Prose is whatever names none of the others.
const (
	Prose  Kind = ""
	Error  Kind = "error"
	Panic  Kind = "panic"
	Calls  Kind = "calls"
	Writes Kind = "writes"
	Stdout Kind = "stdout"
	Stderr Kind = "stderr"
)

// An Effect is something that running code may do.
type Effect struct {
	Kind    Kind
	Arg     string         // the symbol, the glob, the expression or the prose
	Pattern *regexp.Regexp // for Stdout and Stderr
}

// Parse reads an effect such as "panic" or "writes:*.bak".
func Parse(text string) (Effect, error) {
	word, arg, hasArg := strings.Cut(strings.TrimSpace(text), ":")
	e := Effect{Kind: Kind(word), Arg: strings.TrimSpace(arg)}
	known := []string{string(Error), string(Panic)}
	if hasArg {
		known = []string{string(Calls), string(Writes), string(Stdout), string(Stderr)}
	}
	nearest, slip := strictyaml.Nearest(word, known)
	switch {
	case word == "" && !hasArg:
		return e, errors.New("the effect is empty")
	case !slip:
		return Effect{Kind: Prose, Arg: text}, nil
	case nearest != word:
		return e, fmt.Errorf("unknown effect %q; did you mean %q?", word, nearest)
	case hasArg && e.Arg == "":
		return e, fmt.Errorf("%q needs something after the colon", text)
	case e.Kind == Writes && !doublestar.ValidatePattern(e.Arg):
		return e, fmt.Errorf("bad pattern %q: check its brackets and braces", e.Arg)
	case e.Kind == Stdout || e.Kind == Stderr:
		if _, err := regexp.Compile(e.Arg); err != nil {
			return e, fmt.Errorf("bad pattern %q: %w", e.Arg, err)
		}
		e.Pattern = regexp.MustCompile("(?m)" + e.Arg)
	}
	return e, nil
}
