package render

import (
	"errors"
	"fmt"
	"io"

	"github.com/crossexam/crossexam/verify"
)

// Named returns the zero value of the renderer with the given name: text, json,
// markdown, sarif, rdjson, junit, html or comment.
func Named(name string) (verify.Renderer, error) {
	switch name {
	case "text":
		return Text{}, nil
	case "json":
		return JSON{}, nil
	case "markdown":
		return Markdown{}, nil
	case "sarif":
		return SARIF{}, nil
	case "rdjson":
		return RDJSON{}, nil
	case "junit":
		return JUnit{}, nil
	case "html":
		return HTML{}, nil
	case "comment":
		return Comment{}, nil
	}
	return nil, fmt.Errorf("unknown format %q: use text, json, markdown, sarif, rdjson, junit, html or comment", name)
}

// Hide says which costs to leave out of a report for people. The zero value shows them all.
type Hide struct {
	Tokens, Time, Cost bool
}

var errNoReport = errors.New("there is no report to render")

// emit writes a finished document, less whatever a CI runner would obey. That is
// done last because wrapping and joining can put harmless pieces together.
func emit(w io.Writer, document string) error {
	_, err := io.WriteString(w, disarm(document))
	return err
}
