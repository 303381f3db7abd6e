package render

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/verify"
)

// Options are the settings of the formats, for [Named]. Each format takes those
// that it has. Nil means their zero values.
type Options struct {
	Color     bool   // for text
	Detailed  bool   // for text
	Milestone string // for markdown
	Hide      Hide   // for the formats that people read
}

func (o Options) formats() map[string]verify.Renderer {
	return map[string]verify.Renderer{
		"text":     Text{Color: o.Color, Detailed: o.Detailed, Hide: o.Hide},
		"markdown": Markdown{Milestone: o.Milestone, Hide: o.Hide},
		"comment":  Comment{Hide: o.Hide},
		"html":     HTML{Hide: o.Hide},
		"brief":    Brief{},
		"github":   GitHub{},
		"gitlab":   GitLab{},
		"json":     JSON{},
		"sarif":    SARIF{},
		"rdjson":   RDJSON{},
		"junit":    JUnit{},
	}
}

// Names returns the names of the formats, sorted.
func Names() []string { return slices.Sorted(maps.Keys(Options{}.formats())) }

// Named returns the renderer of the format with one of the [Names].
func Named(name string, opts *Options) (verify.Renderer, error) {
	if r, ok := cmp.Or(opts, &Options{}).formats()[name]; ok {
		return r, nil
	}
	return nil, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Hide says which costs to leave out of a report for people. The zero value shows them all.
type Hide struct {
	Tokens, Time, Cost bool
}

var errNoReport = errors.New("there is no report to render")

// emit writes a finished document, less whatever a CI runner would obey. That is
// done last because wrapping and joining can put harmless pieces together.
func emit(w io.Writer, document string) error {
	_, err := io.WriteString(w, inert.Disarm(document))
	return err
}
