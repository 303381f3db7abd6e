package verify

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
)

// relocate finds in the head the line that an earlier review accused: in its
// function, wherever that is now, or else as it was, under another function's name.
func (c *checker) relocate(f panel.Finding) (source.Place, bool) {
	if place, ok := c.inItsFunction(f); ok {
		return place, true
	}
	files := []string{f.File}
	if !c.inHead(f.File) {
		files = c.filesToSearch(f)
	}
	return c.findLine(files, f, match.SameLine, func(source.Place) bool { return true })
}

func (c *checker) inItsFunction(f panel.Finding) (source.Place, bool) {
	inFunction := func(p source.Place) bool { return p.Function == f.Function }
	place, ok := c.findLine(c.filesToSearch(f), f, match.SameLine, inFunction)
	if ok || f.Function == "" {
		return place, ok
	}
	return c.findLine(c.filesToSearch(f), f, match.Renamed, inFunction)
}

// filesToSearch returns the finding's file, and the changed files that its code may have moved to.
func (c *checker) filesToSearch(f panel.Finding) []string {
	files := []string{f.File}
	hasLostLines := slices.ContainsFunc(c.snap.Subject.Files, func(changed panel.File) bool {
		return changed.Path == f.File && (changed.Removed > 0 || changed.OldPath == "")
	})
	for _, changed := range c.snap.Subject.Files {
		if changed.Exempt == "" && (hasLostLines || !c.inHead(f.File)) {
			files = append(files, changed.Path)
		}
	}
	return files
}

// findLine returns the line nearest to f's, in the first of the files that has one like its quote.
func (c *checker) findLine(
	files []string, f panel.Finding, like func(a, b string) bool, accept func(source.Place) bool,
) (best source.Place, found bool) {
	distance := func(p source.Place) int { return max(p.Line-f.Line, f.Line-p.Line) }
	for _, name := range files {
		data, _ := fs.ReadFile(c.snap.Trees.Head, name) // one that is gone has no lines
		for i, line := range strings.Split(textenc.Decode(data), "\n") {
			if !like(f.Quote, line) {
				continue
			}
			place, err := c.index.Locate(source.Citation{File: name, Line: i + 1})
			if err == nil && accept(place) && (!found || distance(place) < distance(best)) {
				best, found = place, true
			}
		}
		if found {
			break
		}
	}
	return best, found
}

func (c *checker) inHead(file string) bool { return scope.Exists(c.snap.Trees.Head, file) }

// isGone reports whether the code that f is about is no longer in the head.
func (c *checker) isGone(f panel.Finding) bool {
	if hasWholeQuote(f) {
		_, found := c.inItsFunction(f)
		return !found
	}
	return f.File != "" && !c.inHead(f.File) && !c.inHead(renames(c.snap.Subject.Files)[f.File])
}

// isInPlace reports whether the line that f accuses is in the same function and file of the head.
func (c *checker) isInPlace(f panel.Finding) bool {
	if !hasWholeQuote(f) || f.Function == "" {
		return false
	}
	place, found := c.inItsFunction(f)
	return found && place.File == f.File
}

func hasWholeQuote(f panel.Finding) bool {
	return f.Quote != "" && !strings.Contains(f.Quote, secret.Masked) && !strings.HasSuffix(f.Quote, "…")
}
