package match

import (
	"go/token"
	"regexp"
	"slices"
	"strings"
)

var tokenPattern = regexp.MustCompile(`[\pL\pN_]+|\S`)

// SameLine reports whether two lines of code differ only in white space.
func SameLine(a, b string) bool { return a != "" && slices.Equal(tokens(a), tokens(b)) }

// Renamed reports whether two lines of code are one, but for at most half of their names.
func Renamed(a, b string) bool {
	was, is := tokens(a), tokens(b)
	if len(was) == 0 || len(was) != len(is) {
		return false
	}
	names, changed := map[string]string{}, 0
	for i, word := range was {
		now, known := names[word]
		switch {
		case known && now != is[i]:
			return false
		case word != is[i] && (!token.IsIdentifier(word) || !token.IsIdentifier(is[i])):
			return false
		case word != is[i] && !known:
			changed++
		}
		if token.IsIdentifier(word) {
			names[word] = is[i]
		}
	}
	return 2*changed <= len(names)
}

func tokens(line string) []string { return tokenPattern.FindAllString(line, -1) }

// withoutPlace returns f without the words of its file, its function and its line.
func (f Finding) withoutPlace() Finding {
	place := tokens(f.File + " " + f.Function + " " + f.Quote)
	strip := func(text string) string {
		words := slices.DeleteFunc(tokens(text), func(word string) bool { return slices.Contains(place, word) })
		return strings.Join(words, " ")
	}
	f.Title = strip(f.Title)
	f.Text = strip(f.Text)
	return f
}
