package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

type dialect struct {
	Model, Effort string
	Thinking      bool
}

type request struct {
	Model        string    `json:"model"`
	MaxTokens    int       `json:"max_tokens"`
	System       []block   `json:"system,omitempty"`
	Messages     []message `json:"messages"`
	Tools        []tool    `json:"tools,omitempty"`
	ToolChoice   tag       `json:"tool_choice,omitzero"`
	Thinking     tag       `json:"thinking,omitzero"`
	Stream       bool      `json:"stream,omitempty"`
	OutputConfig struct {
		Effort string `json:"effort,omitempty"`
		Format format `json:"format,omitzero"`
	} `json:"output_config,omitzero"`
}

// A tag is an object that has only a type.
type tag struct {
	Type string `json:"type"`
}

type format struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string `json:"role"`
	Content []any  `json:"content"` // a *block, or a block of a turn's State
}

type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      []block         `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	CacheControl tag             `json:"cache_control,omitzero"`
}

func (d dialect) Encode(req providers.Request, q modelapi.Quirks) (string, any) {
	// The cap is required. Every model takes this one.
	body := request{
		Model: d.Model, MaxTokens: cmp.Or(req.MaxTokens, 4096),
		Messages: messagesOf(req.Messages), Stream: !q.NoStream,
	}
	body.OutputConfig.Effort = d.Effort
	if req.System != "" {
		body.System = []block{{Type: "text", Text: req.System}}
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, tool{t.Name, t.Description, t.Schema})
	}
	if req.NoCalls {
		body.ToolChoice.Type = "none"
	}
	if d.Thinking {
		body.Thinking.Type = "adaptive"
	}
	if req.Schema != nil {
		body.OutputConfig.Format = format{"json_schema", req.Schema}
	}
	return "/v1/messages", body
}

func messagesOf(turns []providers.Message) []message {
	var messages []message
	var marked []*block
	for _, m := range turns {
		role := "user"
		if m.Assistant {
			role = "assistant"
		}
		if len(messages) == 0 || messages[len(messages)-1].Role != role {
			messages = append(messages, message{Role: role})
		}
		blocks := blocksOf(m)
		last := &messages[len(messages)-1]
		last.Content = append(last.Content, blocks...)
		if m.Cache && len(blocks) > 0 {
			if b, ours := blocks[len(blocks)-1].(*block); ours {
				marked = append(marked, b)
			}
		}
	}
	// Only four marks are allowed. The first serves other seats, the latest serve this one.
	for i, b := range marked {
		if i == 0 || i >= len(marked)-3 {
			b.CacheControl.Type = "ephemeral"
		}
	}
	return messages
}

func blocksOf(m providers.Message) (blocks []any) {
	var state []json.RawMessage
	if json.Unmarshal(m.State, &state) == nil {
		for _, b := range state {
			blocks = append(blocks, b)
		}
		return blocks
	}
	for _, r := range m.Results {
		result := &block{Type: "tool_result", ToolUseID: r.ID, IsError: r.Failed}
		if r.Text != "" {
			result.Content = []block{{Type: "text", Text: r.Text}}
		}
		blocks = append(blocks, result)
	}
	if m.Text != "" {
		blocks = append(blocks, &block{Type: "text", Text: m.Text})
	}
	for _, c := range m.Calls {
		blocks = append(blocks, &block{Type: "tool_use", ID: c.ID, Name: c.Name, Input: modelapi.Object(c.Arguments)})
	}
	return blocks
}
