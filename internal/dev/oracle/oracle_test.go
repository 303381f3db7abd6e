package oracle

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// The conversation: a question, two tool calls of which one fails, and an answer.
const (
	model, key       = "owl-9", "dummy"
	system           = "Attack it."
	shared, own      = "The diff: a < b && c", "Your angle."
	tool, toolText   = "read_file", "Read a file."
	result, failure  = "1\tpackage m", "no such file"
	lastWord         = "Reply now."
	maxTokens        = 16000
	toolSchemaText   = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false}`
	answerSchemaText = `{"type":"object","properties":{"refuted":{"type":"boolean"}},"required":["refuted"],"additionalProperties":false}`
)

func object(text string) (o map[string]any) {
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		panic(err)
	}
	return o
}

var turns = []providers.Response{
	{Stop: providers.Done, Usage: panel.Usage{InputTokens: 100, OutputTokens: 30, CachedTokens: 40}, Message: providers.Message{
		Text:  "Looking.",
		Calls: []providers.ToolCall{{ID: "c1", Name: tool, Arguments: `{"path":"m.go"}`}, {ID: "c2", Name: tool, Arguments: `{"path":"größe.go"}`}},
	}},
	{Stop: providers.Done, Usage: panel.Usage{InputTokens: 200, OutputTokens: 9, CachedTokens: 100}, Message: providers.Message{Text: `{"refuted":true}`}},
}

// A reading is what a client made of one response.
type reading struct {
	Text, Reason, Model string
	Calls               []providers.ToolCall
	Usage               panel.Usage
}

// converse holds the conversation through a back end.
func converse(t *testing.T, m providers.Model) (readings []reading) {
	req := providers.Request{
		System: system, Messages: []providers.Message{{Text: shared, Cache: true}, {Text: own}}, MaxTokens: maxTokens,
		Tools: []providers.Tool{{Name: tool, Description: toolText, Schema: []byte(toolSchemaText)}}, Schema: []byte(answerSchemaText),
	}
	for range turns {
		r, err := m.Generate(t.Context(), req)
		require.NoError(t, err)
		readings = append(readings, reading{r.Text, r.Reason, r.Model, r.Calls, r.Usage})
		req.NoCalls = true
		req.Messages = append(req.Messages, r.Message, providers.Message{Text: lastWord, Results: []providers.ToolResult{
			{ID: "c1", Name: tool, Text: result}, {ID: "c2", Name: tool, Text: failure, Failed: true},
		}})
	}
	return readings
}

// agree holds the conversation both ways, streamed and whole, and compares.
// The last turn ends in each way that a turn can.
func agree(t *testing.T, format wiretest.Format, headers []string, ours func(url string, stream bool) providers.Model, sdk func(t *testing.T, url string, stream bool) []reading) {
	for name, stream := range map[string]bool{"streamed": true, "whole": false} {
		for _, stop := range []providers.Stop{providers.Done, providers.Truncated, providers.Refused} {
			t.Run(name+"/"+string(stop), func(t *testing.T) {
				last := turns[1]
				last.Stop = stop
				server := wiretest.Serve(t, format, wiretest.Turns(turns[0], last))
				want := sdk(t, server.URL, stream)
				require.Equal(t, turns[0].Calls, want[0].Calls)
				require.Equal(t, last.Usage, want[1].Usage)
				assert.Equal(t, want, converse(t, ours(server.URL, stream)))

				sent := server.Requests()
				require.Len(t, sent, 4)
				for i, theirs := range sent[:2] {
					mine := sent[2+i]
					assert.Equal(t, theirs.URI, mine.URI)
					assert.JSONEq(t, theirs.Body, mine.Body)
					for _, h := range append(headers, "Content-Type") {
						assert.NotEmpty(t, theirs.Header.Get(h), h)
						assert.Equal(t, theirs.Header.Get(h), mine.Header.Get(h), h)
					}
				}
			})
		}
	}
}
