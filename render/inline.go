package render

import (
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// An Anchor is the lines, of the head's file, that a comment is attached to.
type Anchor struct {
	StartLine int // the first of several; zero for a single line
	Line      int // the last
	OldLine   int // Line's number in the base, which GitLab asks for; zero if the change added it

	// Suggests says that these are just the lines that the finding's suggestion replaces.
	Suggests bool
}

// AnchorIn returns where a comment on f can be attached, and false if nowhere.
//
// The patch is that of f's file, and should be the forge's own: a forge refuses a
// comment outside its hunks, which may differ from those in a report.
func AnchorIn(patch string, f panel.Finding) (Anchor, bool) {
	if s := offered(f); s != nil {
		if at, ok := anchorOf(patch, s.Line, s.EndLine); ok {
			at.Suggests = true
			return at, true
		}
	}
	return anchorOf(patch, f.Line, f.Line)
}

// anchorOf finds the lines first to last, with no removed line and no hunk's end among them.
func anchorOf(patch string, first, last int) (at Anchor, ok bool) {
	inHunk := false
	found := 0
	for line := range diff.Lines(patch) {
		switch {
		case line.Op == '@' || line.Op == '-':
			inHunk = inHunk || line.Op == '@'
			found = 0
		case line.Op == '\\' || !inHunk || line.New < first:
		case line.New < last:
			found++
		case line.New == last && found == last-first && first > 0:
			at.Line = last
			if first < last {
				at.StartLine = first
			}
			if line.Op == ' ' {
				at.OldLine = line.Old
			}
			return at, true
		}
	}
	return Anchor{}, false
}

// offered returns f's suggestion, if a forge can be given it to the letter. One
// that had to be made inert or cut would no longer be the patch that was tested.
func offered(f panel.Finding) *panel.Suggestion {
	s := f.Suggestion
	if s == nil || s.File != f.File || len(s.Text) > 10_000 || Inert(s.Text) != s.Text {
		return nil
	}
	if onlyBlankLines := s.Text != "" && strings.TrimSpace(s.Text) == ""; onlyBlankLines {
		return nil // a forge takes that for a deletion
	}
	return s
}

// Inline returns one of r's findings as Markdown, for a comment at an anchor from
// [AnchorIn], or at the zero Anchor for one on no line. Where the anchor Suggests,
// it ends in a block that GitHub offers to commit. It fits in a comment.
func Inline(r *verify.Report, e verify.Entry, at Anchor) string {
	it := entries(r, []verify.Entry{e})[0]
	it.Title = shorten(it.Title, briefChars)
	suggestion := offered(e.Finding)
	if !at.Suggests {
		suggestion = nil
	} else if suggestion != nil {
		it.Suggestion = nil // shown once is enough
	}
	d := new(markdown)
	d.block("**" + heading(it) + "**")
	d.block(prose(shorten(it.Standing(), briefChars)))
	for _, f := range slices.Concat(it.briefFields(), it.Test()) {
		part := new(markdown)
		part.fields([]field{f})
		if d.Len()+part.Len() < inlineBytes {
			d.WriteString(part.String())
		}
	}
	if suggestion != nil {
		fence := fenceFor(suggestion.Text, 3)
		d.block(say.Join("\n", fence+"suggestion", strings.TrimSuffix(suggestion.Text, "\n"), fence))
	}
	return inert.Disarm(strings.TrimSpace(d.String()))
}

// inlineBytes leaves room, within GitHub's 65,536 characters, for a suggestion and its fences.
const inlineBytes = 30_000
