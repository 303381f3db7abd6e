package providers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
)

func TestExplanationIsAskedForAndReasoningIsRead(t *testing.T) {
	for _, task := range []panel.Task{panel.Hunt(), panel.Refute("x"), panel.Check(panel.Finding{ID: "a", Reasoning: "why"})} {
		m := fake.NewModel("")
		_, _ = providers.NewSkeptic(m, nil).Attack(t.Context(), panel.Assignment{Task: task})
		req := m.Requests()[0]
		for _, text := range []string{string(req.Schema), req.Messages[0].Text} {
			assert.Contains(t, text, "explanation")
			assert.NotContains(t, text, "reasoning")
		}
	}
	for _, key := range []string{"explanation", "reasoning"} {
		reply, err := providers.ParseReply([]byte(`{"findings": [{"id": "a", "isReal": true, "`+key+`": "why"}]}`), panel.Hunt())
		require.NoError(t, err)
		assert.Equal(t, "why", reply.Findings[0].Reasoning)

		reply, err = providers.ParseReply([]byte("VERDICT: REFUTED\nEVIDENCE: a panic\n"+strings.ToUpper(key)+": why"), panel.Refute("x"))
		require.NoError(t, err)
		assert.Equal(t, "why", reply.Verdicts[0].Case.Reasoning)
	}
}
