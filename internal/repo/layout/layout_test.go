package layout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/repo/layout"
)

func TestNoCodePassesForOutput(t *testing.T) {
	for name, want := range map[string]bool{
		".crossexam/audit/trail.jsonl":                              true,
		".crossexam/loops/x/state.json":                             true,
		"plans/adversarial-reviews/implementation-validation-r2.md": true,
		"a/.crossexam-tmp-ABC":                                      true,
		".crossexam/loops/x/main.go":                                false,
		".crossexam-tmp-a.go":                                       false,
		"testdata/verify/verify-result.json":                        false,
		layout.Waivers:                                              false,
	} {
		assert.Equal(t, want, layout.IsOutput(name), name)
	}
}

func TestRulesAreReadInOrder(t *testing.T) {
	rules, unread := layout.ReadRules(testrepo.FS(testrepo.Files{
		".claude/rules/z.md": "\uFEFFLast.\r\n", ".claude/rules/a/b.md": "First.", ".claude/other.md": "No rule.",
	}))
	assert.Empty(t, unread)
	assert.Equal(t, []layout.Rule{
		{Name: ".claude/rules/a/b.md", Text: "First."}, {Name: ".claude/rules/z.md", Text: "Last.\n"},
	}, rules)
}
