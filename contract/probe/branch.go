package probe

import (
	"cmp"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// branch checks that a piece of source text is in a subject, and ran.
func (l *substantiveLevel) branch(r *observations, text string) Check {
	check := fail("the branch %q is not in the code of %s", text, l.subjects[0].name)
	for _, f := range l.funcs() {
		for _, match := range occurrences(tokenize(l.source(f)), text) {
			at := func(w word) token.Pos { return f.Decl.Pos() + token.Pos(w.offset) }
			line := l.prog.Position(at(match[0])).Line
			if !slices.ContainsFunc(match, func(w word) bool { return !r.trace.Ran(at(w)) }) {
				return pass("the branch %q ran at %s:%d", text, f.File, line)
			}
			check = fail("the branch %q at %s:%d did not run", text, f.File, line)
		}
	}
	return check
}

// A word is a token of Go source.
type word struct {
	text   string
	offset int
}

// tokenize drops layout and comments, which are no code that can run.
func tokenize(src string) []word {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(src))
	s.Init(file, []byte(src), nil, 0)
	var words []word
	for {
		switch pos, tok, text := s.Scan(); tok {
		case token.EOF:
			return words
		case token.SEMICOLON:
		default:
			words = append(words, word{cmp.Or(text, tok.String()), file.Offset(pos)})
		}
	}
}

// occurrences returns each run of words that spells text, and each string
// literal that contains it.
func occurrences(words []word, text string) [][]word {
	var found [][]word
	want := tokenize(text)
	for i, w := range words {
		run := words[i:min(i+len(want), len(words))]
		if len(want) > 0 && slices.EqualFunc(run, want, func(a, b word) bool { return a.text == b.text }) {
			found = append(found, run)
		} else if strings.ContainsAny(w.text[:1], "\"`") && strings.Contains(w.text, text) {
			found = append(found, words[i:i+1])
		}
	}
	return found
}
