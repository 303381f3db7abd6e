package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Diagnostic is one report of go vet.
type Diagnostic struct {
	Analyzer, Message string
	File              string // as the go command names it; empty if it gives no place
	Line              int
}

var vetPosition = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

// Vet returns what go vet reports. If a package could not be vetted, the error
// is a [*Refusal], and the reports on the others are valid beside it.
//
// Go 1.26 caches an empty result for a package that it analysed as a
// dependency, and later serves that when asked to vet the package. A harmless
// compiler flag gives the targets other cache keys. A package with tests inside
// is vetted with them, and is a dependency without them; the import paths of
// the targets that have none, plain, need a key apart again.
func (g Go) Vet(ctx context.Context, patterns, plain []string) ([]Diagnostic, error) {
	args := []string{"-gcflags=-e"}
	for _, path := range plain {
		args = append(args, "-gcflags="+path+"=-e -e")
	}
	result, err := g.build(ctx, []string{"vet", "-json"}, append(args, patterns...)...)
	if err != nil {
		return nil, err
	}
	// Which stream has the reports depends on the version of Go.
	found, trouble, analyzerFailed := parseVet(slices.Concat(result.Stdout, result.Stderr))
	if result.ExitCode != 0 || analyzerFailed { // with -json, reports alone leave the status 0
		return found, &Refusal{trouble}
	}
	return found, nil
}

// parseVet parts the JSON objects, one a package, from the text between them.
func parseVet(output []byte) (found []Diagnostic, trouble string, analyzerFailed bool) {
	var text strings.Builder
	for len(output) > 0 {
		var packages map[string]map[string]json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(output))
		if output[0] != '{' || decoder.Decode(&packages) != nil {
			var line []byte
			line, output, _ = bytes.Cut(output, []byte("\n"))
			if len(line) > 0 && line[0] != '#' {
				text.WriteString(string(line) + "\n")
			}
			continue
		}
		output = output[decoder.InputOffset():]
		for _, analyzers := range packages {
			for name, result := range analyzers {
				var reports []struct{ Posn, Message string }
				if json.Unmarshal(result, &reports) != nil {
					analyzerFailed = true
					text.WriteString(name + ": " + string(result) + "\n")
				}
				for _, r := range reports {
					d := Diagnostic{Analyzer: name, Message: r.Message}
					if at := vetPosition.FindStringSubmatch(r.Posn); at != nil {
						d.File = at[1]
						d.Line, _ = strconv.Atoi(at[2])
					}
					found = append(found, d)
				}
			}
		}
	}
	return found, text.String(), analyzerFailed
}
