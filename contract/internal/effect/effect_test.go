package effect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract/internal/effect"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]effect.Effect{
		"panic":               {Kind: effect.Panic},
		"writes: *.bak":       {Kind: effect.Writes, Arg: "*.bak"},
		"keeps order: always": {Kind: effect.Prose, Arg: "keeps order: always"},
	} {
		got, err := effect.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	printed, err := effect.Parse("stdout:^done$")
	require.NoError(t, err)
	assert.True(t, printed.Pattern.MatchString("working\ndone\n"), "anchors match at each line")
}

func TestASlipIsNoProse(t *testing.T) {
	for text, want := range map[string]string{
		"":         "empty",
		"panics":   `did you mean "panic"`,
		"calls:":   "after the colon",
		"writes:[": "bad pattern",
		"stderr:(": "bad pattern",
	} {
		_, err := effect.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}
