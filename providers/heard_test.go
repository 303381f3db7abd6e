package providers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
)

func TestAServerThatDropsTheDiff(t *testing.T) {
	a := assignment(testrepo.Files{"big.go": strings.Repeat("// some padding\n", 250)}) // 5 KB as it is read
	for name, c := range map[string]struct {
		input    []int64 // of each turn; all but the last read the file
		output   int64
		maxSteps int
		dropped  bool
	}{
		"it grows":                    {input: []int64{3000, 4200, 5400}},
		"no counts":                   {input: []int64{0, 0}},
		"a count is missing":          {input: []int64{3000, 0, 5400}},
		"reasoning is dropped":        {input: []int64{3000, 9200, 5400}, output: 5000},
		"the tools are left out":      {input: []int64{3000, 3100}, maxSteps: 1},
		"it shrinks":                  {input: []int64{3000, 2500}, output: 5000, dropped: true},
		"it stands still":             {input: []int64{3000, 3000}, dropped: true},
		"it stands still later":       {input: []int64{3000, 4200, 5400, 5400}, output: 30, dropped: true},
		"it shrinks on the last turn": {input: []int64{9000, 4000}, maxSteps: 1, dropped: true},
	} {
		m := new(fake.Model)
		for i, input := range c.input {
			turn := calls("read_file", `{"path": "big.go"}`)
			if i == len(c.input)-1 {
				turn = says(clean)
			}
			turn.Usage = panel.Usage{InputTokens: input, OutputTokens: c.output}
			m.Turns = append(m.Turns, turn)
		}
		_, err := providers.NewSkeptic(m, &providers.Options{MaxSteps: c.maxSteps}).Attack(t.Context(), a)
		if !c.dropped {
			assert.NoError(t, err, name)
			continue
		}
		require.ErrorContains(t, err, "dropped the start", name)
		assert.NotErrorIs(t, err, panel.ErrUnreadable, "%s: asking again would not help", name)
	}
}

func TestAPromptThatWasCutToFit(t *testing.T) {
	req := providers.Request{Messages: []providers.Message{{Text: strings.Repeat("some code\n", 3000)}}}
	for tokens, cut := range map[int64]bool{4096: true, 4095: true, 4300: false, 8192: false} {
		turn := says("ok")
		turn.Usage.InputTokens = tokens
		_, err := providers.Ask(t.Context(), &fake.Model{Turns: []providers.Response{turn}}, req)
		assert.Equal(t, cut, err != nil, "%d tokens: %v", tokens, err)
	}
}

func TestWhatWeakenedASeatIsNoted(t *testing.T) {
	answer := says(clean)
	answer.SchemaRefused = true
	m := &fake.Model{Turns: []providers.Response{calls("list_files", "{}"), answer}}
	reply, err := providers.NewSkeptic(m, &providers.Options{MaxSteps: 1}).Attack(t.Context(), assignment(nil))
	require.NoError(t, err)
	require.Len(t, reply.Notes, 2)
	assert.Contains(t, reply.Notes[0], "takes no schema")
	assert.Contains(t, reply.Notes[1], "limit on tools")
}
