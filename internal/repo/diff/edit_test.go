package diff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditOf(t *testing.T) {
	for _, c := range []struct {
		content, hunks string
		want           Edit
	}{
		{"a\nb\nc\n", "@@ -70,9 +1 @@\n a\n-b\n+B", Edit{2, 2, "B\n"}},
		{"a\nb\nc\n", "@@\n-b", Edit{2, 2, ""}},
		{"a\nb\n", "@@\n b\n+c", Edit{2, 2, "b\nc\n"}},
		{"x\ny\nx\n", "@@ -3 +3 @@\n-x\n+z", Edit{3, 3, "z\n"}},
		{"a\r\nb\r\nc\r\n", "@@\n-a\n+A\n@@\n-c\n+C", Edit{1, 3, "A\r\nb\r\nC\r\n"}},
	} {
		got, err := EditOf(c.content, c.hunks)
		require.NoError(t, err, c.hunks)
		assert.Equal(t, c.want, got, c.hunks)
	}
	for _, hunks := range []string{"", "@@\n+a", "@@\n-z", "@@\n a"} {
		_, err := EditOf("a\n", hunks)
		assert.Error(t, err, hunks)
	}
}

func FuzzEditOf(f *testing.F) {
	f.Add("a\nb\n", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n")
	f.Fuzz(func(t *testing.T, content, patch string) {
		_, hunks, _ := Target(patch)
		if edit, err := EditOf(content, hunks); err == nil {
			assert.LessOrEqual(t, edit.First, edit.Last)
			assert.Contains(t, edit.Apply(content), edit.Text)
		}
	})
}
