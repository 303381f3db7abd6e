package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

type file struct {
	lines    []string
	squeezed []string // the lines without white space
	decls    []decl   // of a Go file
}

type decl struct {
	name             string // "Total", or "Cart.Total" for a method
	isFunc           bool
	doc, first, last int // lines
}

func newFile(name string, data []byte) *file {
	text := textenc.Decode(data)
	f := &file{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	f.squeezed = slice.Map(f.lines, squeeze)
	if strings.HasSuffix(name, ".go") {
		f.decls = declarations(text)
	}
	return f
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

func (f *file) has(line int) bool { return 1 <= line && line <= len(f.lines) }

// findQuote returns the line, nearest to near, that holds the quote's first telling line, or 0.
func (f *file) findQuote(quote string, near int) int {
	const shortest = 4 // a brace or "err" is everywhere
	for text := range strings.Lines(quote) {
		text = strings.TrimLeft(squeeze(strings.Trim(text, "` \t\r\n")), "+-")
		text, _, _ = strings.Cut(text, "…")
		if len(text) < shortest {
			continue
		}
		best := 0
		for i, line := range f.squeezed {
			if strings.Contains(line, text) && (best == 0 || distance(i+1, near) < distance(best, near)) {
				best = i + 1
			}
		}
		if best > 0 {
			return best
		}
	}
	return 0
}

func distance(a, b int) int { return max(a-b, b-a) }

var (
	identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	definition = regexp.MustCompile(`\b(def|function|func|fn|fun|class|struct|enum|interface|type|` +
		`const|let|var|sub|public|private|static)\b|^#+ `)
)

// findSymbol returns the line of a symbol that location names, or 0. A cited
// line that lies within such a symbol is right as it is.
func (f *file) findSymbol(location string, cited int) int {
	words := identifier.FindAllString(fileName.ReplaceAllString(location, ""), -1)
	if len(f.decls) > 0 {
		return f.findDecl(words, cited)
	}
	if f.has(cited) {
		return 0 // outside Go the extent of a symbol is unknown
	}
	mention := 0
	for i, line := range f.lines {
		for _, word := range words {
			if len(word) < 3 || !mentions(line, word) {
				continue
			}
			if definition.MatchString(line) {
				return i + 1
			}
			if mention == 0 && (strings.Contains(line, word+"(") || looksLikeCode(word)) {
				mention = i + 1
			}
		}
	}
	return mention
}

var fileName = regexp.MustCompile(`\S+\.\w+:\d+|\S+\.go\b|(?i:\blines?\b)`)

func (f *file) findDecl(words []string, cited int) int {
	best, bestScore := 0, 0
	for _, d := range f.decls {
		parts := strings.Split(d.name, ".")
		if !slices.Contains(words, parts[len(parts)-1]) {
			continue
		}
		if d.doc <= cited && cited <= d.last {
			return cited
		}
		// "Cart.Total" means the method of that type, rather than the type or another Total.
		score := 1
		switch {
		case d.isFunc && slices.Contains(words, parts[0]):
			score = 2 + len(parts)
		case d.isFunc:
			score = 2
		}
		if score > bestScore && (d.isFunc || !f.has(cited)) {
			best, bestScore = d.first, score
		}
	}
	return best
}

func (f *file) functionAt(line int) string {
	around, _ := slice.Find(f.decls, func(d decl) bool { return d.isFunc && d.doc <= line && line <= d.last })
	return around.name
}

// declarations lists as much as parses.
func declarations(text string) (decls []decl) {
	file := syntax.Parse("", []byte(text))
	for _, d := range file.Decls() {
		found := decl{name: d.Name, isFunc: d.Func() != nil, doc: d.Line(), first: d.Line(), last: d.EndLine()}
		if found.isFunc && d.Func().Doc != nil {
			found.doc = file.Line(d.Func().Doc.Pos())
		}
		decls = append(decls, found)
	}
	return decls
}

// mentions reports whether word is a whole identifier in line.
func mentions(line, word string) bool {
	return strings.Contains(line, word) && slices.Contains(identifier.FindAllString(line, -1), word)
}

// looksLikeCode tells snake_case and camelCase from a word of prose.
func looksLikeCode(word string) bool {
	return strings.Contains(word, "_") || word[1:] != strings.ToLower(word[1:])
}
