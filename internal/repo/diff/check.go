package diff

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// Check reports the first part of a patch that git apply would pass over in
// silence, as it does with all that it takes for a mail's text.
func Check(patch string) error {
	var oldLeft, newLeft, n int
	afterHunk := false
	for line := range strings.Lines(patch) {
		n++
		if oldLeft > 0 || newLeft > 0 {
			if line[0] != '+' && line[0] != '\\' {
				oldLeft--
			}
			if line[0] != '-' && line[0] != '\\' {
				newLeft--
			}
			afterHunk = true
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		header := hunkHeader.FindStringSubmatch(line)
		switch {
		case header != nil:
			oldLeft, newLeft = count(header[1]), count(header[2])
		case strings.HasPrefix(line, "diff --cc "), strings.HasPrefix(line, "diff --combined "):
			return fmt.Errorf("line %d of the patch starts a merge's combined diff, which cannot be applied: "+
				"write it with git diff BASE HEAD", n)
		case strings.HasPrefix(line, "@@"):
			return fmt.Errorf("line %d of the patch is a hunk header without line numbers: "+
				"write the patch again with git diff", n)
		case strings.TrimSpace(line) == "", line[0] == '\\':
		case strings.HasPrefix(line, "--- "), strings.TrimSpace(line) == "--": // the next file, or a mail's signature
			afterHunk = false
		case afterHunk && strings.ContainsRune("+- ", rune(line[0])):
			return fmt.Errorf("line %d of the patch is beyond the lines that its hunk's header counts: "+
				"write the patch again with git diff", n)
		default:
			afterHunk = false
		}
	}
	return nil
}

func count(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return 1
}
