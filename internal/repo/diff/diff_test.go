package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/repo/diff"
)

// FuzzLines checks that each line of a hunk is the line of that number in its file.
func FuzzLines(f *testing.F) {
	f.Add("a\n@@ -1 +1 @@\n\\ b\n", "a\n--- c\n\n+d")
	f.Add("", "x\r\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
		hunks := diff.Compute([]byte(before), []byte(after))
		require.Equal(t, before == after, hunks == "")
		require.NoError(t, diff.Check(hunks))
		_ = diff.Check(before) // any text, without a panic
		for line := range diff.Lines(hunks) {
			if line.Op == ' ' || line.Op == '-' {
				require.Equal(t, old[line.Old-1], line.Text)
			}
			if line.Op == ' ' || line.Op == '+' {
				require.Equal(t, now[line.New-1], line.Text)
			}
		}
	})
}
