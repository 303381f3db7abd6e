package source

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// A Citation is where a seat says that something is.
type Citation struct {
	File     string
	Line     int
	Location string // free text, which may name a symbol
	Quote    string
}

// A Place is a line that exists.
type Place struct {
	File     string
	Line     int
	Text     string // of the line
	Function string // around the line, in Go
}

func (p Place) String() string { return strconv.Itoa(p.Line) }

// Locate finds the cited line. A quote is trusted first, then a named symbol,
// then the number. Beside an error, the place's File is set if that was found.
func (x *Index) Locate(c Citation) (Place, error) {
	name := x.resolve(c.File)
	if c.File == "" {
		name = x.quotedFile(c.Quote)
	}
	if name == "" && c.File == "" {
		return Place{}, errors.New("it names no file")
	} else if name == "" {
		return Place{}, fmt.Errorf("%s is in neither tree", c.File)
	}
	now, before := x.read(name, false), x.before(name)
	shown := cmp.Or(now, before, &file{})

	if line := shown.find(c); line > 0 {
		return Place{name, line, excerpt(shown.lines[line-1]), shown.functionAt(line)}, nil
	}
	// What the change removed is in the base alone. Show what stands there now.
	if old := cmp.Or(before, &file{}).find(c); old > 0 {
		line := max(min(old, len(shown.lines)), 1)
		return Place{name, line, excerpt(before.lines[old-1]), before.functionAt(old)}, nil
	}
	return Place{File: name}, fmt.Errorf("no line, quote or symbol that it gives is in %s", name)
}

// find returns the cited line, or 0.
func (f *file) find(c Citation) int {
	line := cmp.Or(f.findQuote(c.Quote, c.Line), f.findSymbol(c.Location, c.Line))
	if line == 0 && f.has(c.Line) {
		return c.Line
	}
	return line
}

func excerpt(line string) string { return textenc.Clip(strings.TrimSpace(line), 1000) }

// quotedFile returns the one changed file that holds quote, or "".
func (x *Index) quotedFile(quote string) (found string) {
	if quote == "" {
		return ""
	}
	for _, name := range x.changed {
		if f := x.read(name, false); f != nil && f.findQuote(quote, 0) > 0 {
			if found != "" {
				return ""
			}
			found = name
		}
	}
	return found
}
