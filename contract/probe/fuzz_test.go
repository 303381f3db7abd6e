package probe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/repo/diff"
)

func FuzzRevert(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nx\nc\nd\n")
	f.Add("", "a\n")
	f.Add("a\n", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		revert(after, before) // hunks of any kind must not panic
		if strings.ContainsAny(before+after, "\r\ufeff") {
			return
		}
		got, ok := revert(after, diff.Compute([]byte(before), []byte(after)))
		require.True(t, ok)
		require.Equal(t, strings.TrimRight(before, "\n"), strings.TrimRight(got, "\n"))
	})
}

func FuzzSmallParsers(f *testing.F) {
	f.Add("X=1 go test -run 'A|B' ./... -args x")
	f.Add("func (c *Cart[T]) Total(a, b int) error")
	f.Fuzz(func(t *testing.T, text string) {
		if cmd, ok := parseGoTest(text, "", nil); ok {
			require.NotEmpty(t, cmd.Packages)
		}
		if signature := parseSignature(text); signature != nil {
			require.Equal(t, shape(signature), shape(signature))
		}
		occurrences(tokenize(text), text)
	})
}
