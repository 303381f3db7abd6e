package modelapi

import (
	"encoding/json"
	"strings"

	"github.com/crossexam/crossexam/providers"
)

// Turns joins neighbouring messages of the user into one, since many servers
// insist that the roles alternate.
func Turns(messages []providers.Message) []providers.Message {
	var turns []providers.Message
	for _, m := range messages {
		last := len(turns) - 1
		if last < 0 || m.Assistant || turns[last].Assistant || len(m.Results) > 0 {
			turns = append(turns, m)
			continue
		}
		turns[last].Text = strings.TrimPrefix(turns[last].Text+"\n"+m.Text, "\n")
	}
	return turns
}

// Object returns a call's arguments for an API that takes only an object.
func Object(arguments string) json.RawMessage {
	if !strings.HasPrefix(strings.TrimSpace(arguments), "{") || !json.Valid([]byte(arguments)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(arguments)
}

// Raw marshals plain data.
func Raw(v any) json.RawMessage {
	data, _ := json.Marshal(v) // its raw parts were checked as they came in
	return data
}

// ResultText returns a tool's result for an API that has no flag for failure.
func ResultText(r providers.ToolResult) string {
	if r.Failed {
		return "Error: " + r.Text
	}
	return r.Text
}
