// Package diff computes and reads the hunks of unified diffs.
package diff

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// Compute returns the hunks that turn before into after, with no file header.
func Compute(before, after []byte) string {
	out := diff.Diff("a", before, "b", after)
	if i := bytes.Index(out, []byte("\n@@ ")); i >= 0 {
		return string(out[i+1:])
	}
	return ""
}

// A Line is one line of a hunk.
type Line struct {
	Op       byte   // ' ', '+' or '-'; '@' for a hunk's header and '\\' for a remark
	Text     string // without Op and the newline; whole for a header or remark
	Old, New int    // its number on each side; on a side that lacks it, that of the next line
}

// Lines walks hunks that have no file header, as [Compute] writes them.
func Lines(hunks string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var at Line
		for raw := range strings.Lines(hunks) {
			raw = strings.TrimSuffix(raw, "\n")
			if raw == "" {
				raw = " "
			}
			at.Op, at.Text = raw[0], raw
			switch at.Op {
			case '@':
				at.Old, at.New = start(raw, " -"), start(raw, " +")
			case ' ', '+', '-':
				at.Text = raw[1:]
			}
			if !yield(at) {
				return
			}
			if at.Op == ' ' || at.Op == '-' {
				at.Old++
			}
			if at.Op == ' ' || at.Op == '+' {
				at.New++
			}
		}
	}
}

func start(header, sign string) (n int) {
	_, rest, _ := strings.Cut(header, sign)
	_, _ = fmt.Sscanf(rest, "%d", &n)
	return n
}

// Count returns the numbers of added and deleted lines.
func Count(hunks string) (added, deleted int) {
	for line := range Lines(hunks) {
		switch line.Op {
		case '+':
			added++
		case '-':
			deleted++
		}
	}
	return added, deleted
}

// A File is one file's part of a patch.
type File struct {
	OldPath, Path string // empty on the side where the file does not exist
	Hunks         string
}

// Parse reads a patch as git or diff -u writes it, in any encoding and with any line ends.
func Parse(patch []byte) ([]File, error) {
	text := textenc.Decode(patch)
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("damaged patch (write it again with git diff): %w", err)
	}
	files := make([]File, len(parsed))
	for i, f := range parsed {
		var hunks strings.Builder
		for _, fragment := range f.TextFragments {
			hunks.WriteString(fragment.String())
		}
		files[i] = File{OldPath: f.OldName, Path: f.NewName, Hunks: hunks.String()}
	}
	return files, nil
}
