package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Of three known defects, a and b describe g1 alike, a and c describe g2 with no
// word in common, and nobody finds g3.
const madeUpReview = `{"golden": [{}, {}, {}], "findings": [
	{"reviewer": "a", "id": "1", "text": "The lock is never released", "golden": ["g1"]},
	{"reviewer": "b", "id": "2", "text": "Save never releases its lock", "golden": ["g1"]},
	{"reviewer": "a", "id": "3", "text": "Totals overflow", "golden": ["g2"]},
	{"reviewer": "c", "id": "4", "text": "A big sum wraps around", "golden": ["g2"]},
	{"reviewer": "c", "id": "5", "text": "Misspelt comment"}]}`

// madeUp writes the data, with the given files changed, and returns its paths.
func madeUp(t *testing.T, changed map[string]string) []string {
	t.Helper()
	reply := `{"findings": [{"id": "leak", "title": "The file is left open", "file": "a.go", "location": "3", "isReal": true}]}`
	tree := fstest.MapFS{}
	for _, files := range []map[string]string{{
		"reviews.jsonl":                strings.ReplaceAll(madeUpReview, "\n", "") + "\n",
		"cases/one/replies/hunt-a.txt": reply,
		"cases/one/replies/hunt-b.txt": reply,
		"cases/one/labels.json":        `{"findings": [{"seat": "hunt-a", "id": "leak", "group": "x"}, {"seat": "hunt-b", "id": "leak", "group": "x"}]}`,
	}, changed} {
		for name, text := range files {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree))
	return []string{filepath.Join(dir, "reviews.jsonl"), filepath.Join(dir, "cases")}
}

func TestTable(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(&out, madeUp(t, nil)))
	assert.Equal(t, `| measure | method | F1 | precision | recall |
|---|---|---|---|---|
| Duplicate pairs in 1 real changes, over 1 panels of three | by key | 0.000 | 0.00 | 0.00 |
| Duplicate pairs in 1 real changes, over 1 panels of three | by likeness | 0.667 | 1.00 | 0.50 |
| Duplicate pairs in the saved replies to 1 changes | by key | 1.000 | 1.00 | 1.00 |
| Duplicate pairs in the saved replies to 1 changes | by likeness | 1.000 | 1.00 | 1.00 |
| Known defects of the real changes | the best reviewer alone | 0.800 | 1.00 | 0.67 |
| Known defects of the real changes | 2-of-3 over the best three, by key | 0.000 | 0.00 | 0.00 |
| Known defects of the real changes | 2-of-3 over the best three, by likeness | 0.500 | 1.00 | 0.33 |
`, out.String())
}

func TestBadData(t *testing.T) {
	for want, args := range map[string][]string{
		"give two paths":      nil,
		"reviews.jsonl:2":     madeUp(t, map[string]string{"reviews.jsonl": "{}\nprose"}),
		"has 0 reviewers":     madeUp(t, map[string]string{"reviews.jsonl": ""}),
		"holds no case":       {madeUp(t, nil)[0], t.TempDir()},
		"replies/hunt-b.txt":  madeUp(t, map[string]string{"cases/one/replies/hunt-b.txt": "Looks fine."}),
		`no label for "leak"`: madeUp(t, map[string]string{"cases/one/labels.json": "{}"}),
		"has 1 findings":      madeUp(t, map[string]string{"cases/two/labels.json": `{"findings": [{}]}`}),
	} {
		var out strings.Builder
		require.ErrorContains(t, run(&out, args), want)
		assert.Empty(t, out.String())
	}
}
