package render_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

func TestAnchorIn(t *testing.T) {
	const patch = "--- a/x\n+++ b/x\n@@ -1,3 +1,4 @@\n one\n+two\n+three\n-gone\n four\n" +
		"@@ -20,2 +21,2 @@ func f()\n a\n-b\n\\ No newline at end of file\n+c"
	over := func(first, last int, text string) *panel.Suggestion {
		return &panel.Suggestion{File: "x", Line: first, EndLine: last, Text: text}
	}
	for name, c := range map[string]struct {
		line       int
		suggestion *panel.Suggestion
		want       render.Anchor
	}{
		"added":                     {2, nil, render.Anchor{Line: 2}},
		"context":                   {4, nil, render.Anchor{Line: 4, OldLine: 3}},
		"last":                      {22, nil, render.Anchor{Line: 22}},
		"between hunks":             {5, nil, render.Anchor{}},
		"past the end":              {23, nil, render.Anchor{}},
		"no line":                   {0, nil, render.Anchor{}},
		"a suggestion":              {2, over(1, 3, "x\n"), render.Anchor{StartLine: 1, Line: 3, Suggests: true}},
		"one that deletes":          {9, over(2, 2, ""), render.Anchor{Line: 2, Suggests: true}},
		"one across hunks":          {2, over(4, 21, "x\n"), render.Anchor{Line: 2}},
		"one across a removed line": {2, over(3, 4, "x\n"), render.Anchor{Line: 2}},
		"one with hidden text":      {2, over(2, 2, "\u202e\n"), render.Anchor{Line: 2}},
		"one for another file":      {2, &panel.Suggestion{File: "y", Line: 2, EndLine: 2}, render.Anchor{Line: 2}},
	} {
		got, ok := render.AnchorIn(patch, panel.Finding{File: "x", Line: c.line, Suggestion: c.suggestion})
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want.Line > 0, ok, name)
	}
}

func TestSuggestionsAreGivenToTheLetter(t *testing.T) {
	r := failed(t)
	e := &r.Confirmed[0]
	e.Suggestion = &panel.Suggestion{File: "mean.go", Line: 8, EndLine: 9, Text: "\t// ```\n\treturn 0\n"}
	at, _ := render.AnchorIn(r.Diff[0].Patch, e.Finding)
	body := render.Inline(r, *e, at)
	assert.True(t, strings.HasSuffix(body, "\n\n````suggestion\n\t// ```\n\treturn 0\n````"), body)
	assert.Equal(t, 1, strings.Count(body, "\treturn 0"))
	assert.NotContains(t, render.Inline(r, *e, render.Anchor{Line: 9}), "```suggestion", "it would replace other lines")

	compact := strings.Join(strings.Fields(rendered(t, render.RDJSON{}, r)), "")
	assert.Contains(t, compact, `"range":{"start":{"line":8},"end":{"line":9}}},`)
	assert.Contains(t, compact, `"suggestions":[{"range":{"start":{"line":8},"end":{"line":9}},"text":"\t//`+"```"+`\n\treturn0"}]`)
}

func TestInlineKeepsTextInert(t *testing.T) {
	verifytest.Renderer(t, verify.RendererFunc(func(w io.Writer, r *verify.Report) error {
		text := string(r.Outcome)
		for _, e := range r.Confirmed {
			text += "\n\n" + render.Inline(r, e, render.Anchor{Suggests: true})
		}
		_, err := io.WriteString(w, text)
		return err
	}), &verifytest.RendererOptions{Markdown: true})
}

func TestAdviceIsNoErrorAndSendsNoAgentBack(t *testing.T) {
	r := crowded(t, 2)
	r.Confirmed[0].Advice = true
	assert.Equal(t, "warning", sarif(t, r).Results[0].Level)
	assert.Equal(t, 1, strings.Count(rendered(t, render.Brief{}, r), "Mean divides"))
}
