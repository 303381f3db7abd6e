package filekind

import (
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// Sample reduces a file of records, or its diff, to its first rows and a line
// that gives its size. Short text is returned whole.
func Sample(text string) string {
	const rows, width = 8, 400
	total := strings.Count(text, "\n")
	if total <= 2*rows && len(text) <= rows*width {
		return text
	}
	var out strings.Builder
	shown := 0
	for line := range strings.Lines(text) {
		if shown == rows {
			break
		}
		out.WriteString(textenc.Clip(strings.TrimSuffix(line, "\n"), width) + "\n")
		shown++
	}
	fmt.Fprintf(&out, "\\ Data file, reduced to a sample: %d of %d lines, %d bytes in all\n",
		shown, max(total, shown), len(text))
	return out.String()
}
