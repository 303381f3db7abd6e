package panel

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/crossexam/crossexam/internal/repo/diff"
)

// split deals files into parts of about budget bytes, and drops nothing. It
// cuts between files where it can, else between hunks, else between lines.
// There is always at least one part.
func split(files []File, budget int) [][]File {
	const header = 60 // what naming a file costs in a prompt
	parts, size := [][]File{nil}, 0
	for _, f := range files {
		for _, patch := range splitPatch(f.Patch, budget) {
			f.Patch = patch
			cost := header + len(f.Path) + len(patch)
			if size > 0 && size+cost > budget {
				parts, size = append(parts, nil), 0
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], f)
			size += cost
		}
	}
	return parts
}

func splitPatch(patch string, budget int) []string {
	if len(patch) <= budget {
		return []string{patch}
	}
	var pieces []string
	var piece strings.Builder
	for _, h := range hunks(patch, budget) {
		text := h.String()
		if piece.Len() > 0 && piece.Len()+len(text) > budget {
			pieces = append(pieces, piece.String())
			piece.Reset()
		}
		piece.WriteString(text)
	}
	return append(pieces, piece.String())
}

type hunk struct {
	oldStart, oldLines, newStart, newLines int
	body                                   strings.Builder
}

// hunks reads a patch, and cuts each hunk that is over budget into smaller
// ones with headers of their own, so that every line keeps its number.
func hunks(patch string, budget int) []*hunk {
	var all []*hunk
	fresh := true
	for line := range diff.Lines(patch) {
		if line.Op == '@' {
			fresh = true
			continue
		}
		for rest, more := line.Text, true; more; {
			var text string
			text, rest = cut(rest, budget)
			more = rest != ""
			if fresh || all[len(all)-1].body.Len()+len(text) > budget {
				all, fresh = append(all, &hunk{oldStart: line.Old, newStart: line.New}), false
			}
			all[len(all)-1].add(line.Op, text)
			if more {
				all[len(all)-1].add('\\', `\ The line goes on in the next part`)
			}
		}
	}
	return all
}

// cut splits s after about n bytes, at a character boundary.
func cut(s string, n int) (head, tail string) {
	for n < len(s) && !utf8.RuneStart(s[n]) {
		n++
	}
	n = min(n, len(s))
	return s[:n], s[n:]
}

func (h *hunk) add(op byte, text string) {
	if op == ' ' || op == '-' {
		h.oldLines++
	}
	if op == ' ' || op == '+' {
		h.newLines++
	}
	if op == ' ' || op == '+' || op == '-' {
		h.body.WriteByte(op)
	}
	h.body.WriteString(text + "\n")
}

func (h *hunk) String() string {
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s", h.oldStart, h.oldLines, h.newStart, h.newLines, h.body.String())
}
