package probe

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// wellKnown, as a pattern, stands for the credentials that package secret knows.
const wellKnown = "*"

// noSecrets searches what the change adds, or the whole tree if that is not
// known. The evidence gives places only: it must not repeat what it found.
func (p *prober) noSecrets(ctx context.Context) Check {
	var before fs.FS = embed.FS{}
	searched := "the tree"
	if base, err := p.baseTree(ctx); err == nil {
		before, searched = base.FS, "the added lines"
	}
	added, err := p.additions(before)
	if err != nil {
		return fromError(err)
	}
	// The diff is searched as a diff, and not again as a file of the tree.
	added = slices.DeleteFunc(added, func(a addition) bool {
		data, _ := fs.ReadFile(p.head.FS, a.file)
		return len(data) > 0 && bytes.Equal(data, p.opts.Diff)
	})
	files, err := p.patch()
	if err != nil {
		return fromError(err)
	}
	for _, f := range files {
		added = append(added, addition{f.Path, addedLines(f.Hunks)})
	}
	places := unique.Of(slice.FlatMap(added, p.secretsIn))
	for i, out := range p.opts.ToolOutput {
		if len(p.matchingLines(out.Stdout+"\n"+out.Stderr)) > 0 {
			places = append(places, strings.TrimSuffix(fmt.Sprintf("captured output %d (%s)", i+1, out.Tool), " ()"))
		}
	}
	if len(places) > 0 {
		return fail("a secret pattern matches at %s", some(places))
	}
	return pass("no secret pattern matches in %s, or in %d captured outputs", searched, len(p.opts.ToolOutput))
}

func (p *prober) secretsIn(a addition) []string {
	text := strings.Join(slice.Map(a.lines, func(l diff.Line) string { return l.Text }), "\n")
	// A contract in the tree spells out its patterns, which may match themselves.
	if !syntax.IsGo(a.file) && strings.Contains(textOf(p.head.FS, a.file), "no_secret_patterns") {
		for _, pattern := range p.secrets {
			escaped, _ := json.Marshal(pattern.String()) // cannot fail for a string
			plain := strings.ReplaceAll(pattern.String(), "\n", " ")
			text = strings.NewReplacer(string(escaped), "", plain, "").Replace(text)
		}
	}
	return slice.Map(p.matchingLines(text), func(i int) string { return fmt.Sprintf("%s:%d", a.file, a.lines[i].New) })
}

// matchingLines returns the indexes of the first few lines where a secret starts.
// A pattern is tried on each line, for its anchors, and on the whole text.
func (p *prober) matchingLines(text string) []int {
	const enough = 20
	var found []int
	lines := strings.Split(text, "\n")
	masked := lines
	if slices.Contains(p.contract.Invariants.NoSecretPatterns, wellKnown) {
		masked = strings.Split(secret.Mask(text), "\n")
	}
	for i := 0; i < len(lines) && len(found) < enough; i++ {
		matches := i >= len(masked) || masked[i] != lines[i]
		for _, pattern := range p.secrets {
			matches = matches || pattern.MatchString(lines[i])
		}
		if matches {
			found = append(found, i)
		}
	}
	for _, pattern := range p.secrets {
		if at := pattern.FindStringIndex(text); at != nil {
			found = append(found, strings.Count(text[:at[0]], "\n"))
		}
	}
	return unique.Of(found)
}
