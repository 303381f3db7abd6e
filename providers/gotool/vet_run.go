package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/match/baseline"
)

var vetPosition = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

// vet runs go vet. With -json it exits 0 whatever it reports.
func (q *inquiry) vet(ctx context.Context, t *scope.Tree, m *scope.Module, b build, targets []string) (vetResult, error) {
	args := slices.Concat([]string{"vet", "-json"}, b.flags(q.flags), ownCacheKeys(m, targets), patternsOf(m, targets))
	res, err := t.Go(ctx, m, b.env(), args...)
	if err != nil {
		return vetResult{}, fmt.Errorf("go vet: %w", err)
	}
	var out vetResult
	// Which stream has the reports depends on the version of Go.
	byAnalyzer, rest := splitVetOutput(slices.Concat(res.Stdout, res.Stderr))
	for _, a := range byAnalyzer {
		var diagnostics []struct{ Posn, Message string }
		if json.Unmarshal(a.result, &diagnostics) != nil { // the analyzer failed
			res.ExitCode, rest = 1, rest+a.name+": "+string(a.result)+"\n"
		}
		for _, d := range diagnostics {
			r := baseline.Report{Rule: a.name, Message: q.Plain(d.Message), File: targets[0]}
			if at := vetPosition.FindStringSubmatch(d.Posn); at != nil {
				r.File, _ = t.Rel(m, at[1])
				r.Line, _ = strconv.Atoi(at[2])
			}
			out.reports = append(out.reports, r)
		}
	}
	slices.SortFunc(out.reports, func(a, b baseline.Report) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	out.reports = slices.Compact(out.reports)
	if out.built = res.ExitCode == 0; !out.built {
		out.broken = newBreakage(t, m, m.Pattern(targets[0]), rest)
	}
	return out, nil
}

type analysis struct {
	name   string
	result json.RawMessage
}

// splitVetOutput parts the JSON objects, one a package, from the text between them.
func splitVetOutput(output []byte) (found []analysis, rest string) {
	var text strings.Builder
	for len(output) > 0 {
		var packages map[string]map[string]json.RawMessage
		if dec := json.NewDecoder(bytes.NewReader(output)); output[0] == '{' && dec.Decode(&packages) == nil {
			for _, analyzers := range packages {
				for name, result := range analyzers {
					found = append(found, analysis{name, result})
				}
			}
			output = output[dec.InputOffset():]
			continue
		}
		var line []byte
		if line, output, _ = bytes.Cut(output, []byte("\n")); len(line) > 0 && line[0] != '#' {
			text.Write(line)
			text.WriteByte('\n')
		}
	}
	return found, text.String()
}

// ownCacheKeys returns flags that keep vet's cache from hiding reports. Go 1.26
// caches an empty result for a package that it analysed as a dependency, and
// later serves that when asked to vet the package. A harmless compiler flag
// gives the targets other keys. One with tests inside is vetted with them, and
// is a dependency without them, so it needs a key apart again.
func ownCacheKeys(m *scope.Module, targets []string) []string {
	list := []string{"-gcflags=-e"}
	for _, dir := range targets {
		if p := m.Package(dir); p != nil && !p.WhiteBox {
			list = append(list, "-gcflags="+p.Path+"=-e -e")
		}
	}
	return list
}

func patternsOf(m *scope.Module, targets []string) (list []string) {
	for _, target := range targets {
		list = append(list, m.Pattern(target))
	}
	return list
}
