package baseline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/match/baseline"
)

// lint reports each line that begins with "bad".
func lint(file string, lines []string) (reports []baseline.Report) {
	for i, line := range lines {
		if strings.HasPrefix(line, "bad") {
			reports = append(reports, baseline.Report{Rule: "r", Message: fmt.Sprint("bad since line ", i), File: file, Line: i + 1})
		}
	}
	return reports
}

// brought returns the lines of the new reports, across a rename.
func brought(before, after []string) (lines []string) {
	c := baseline.Change{
		Base: testrepo.FS(testrepo.Files{"old": strings.Join(before, "\n")}), Head: testrepo.FS(testrepo.Files{"new": strings.Join(after, "\n")}),
		Renamed: map[string]string{"old": "new"},
	}
	head := lint("new", after)
	for i, isNew := range c.Brought(head, lint("old", before)) {
		if isNew {
			lines = append(lines, after[head[i].Line-1])
		}
	}
	return lines
}

func TestBrought(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"an edit of the line", "a bad1 b", "a bad2 b", ""},
		{"a move", "bad1 a b c", "a b c bad1", ""},
		{"a copy", "bad1 a", "bad1 a bad1", "bad1"},
		{"one mended and one made", "bad1 a b", "a b bad2", "bad2"},
	} {
		assert.Equal(t, c.want, strings.Join(brought(strings.Fields(c.before), strings.Fields(c.after)), " "), c.name)
	}
}

func TestExactlyTheInsertedFaultsAreNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var before, after, want []string
		for i := range random.IntN(60) {
			line := fmt.Sprint([]string{"bad", "ok", "ok"}[random.IntN(3)], i)
			if after = append(after, line); random.IntN(5) > 0 {
				before = append(before, line)
			} else if line[0] == 'b' {
				want = append(want, line)
			}
		}
		require.Equal(t, want, brought(slices.Concat(before, []string{""}), append(after, "")), "%v to %v", before, after)
	}
}
