package openai

import (
	"bytes"
	"encoding/json"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// chat is the dialect of Chat Completions.
type chat struct{ settings }

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []any           `json:"messages"` // a chatMessage, or a turn's State
	Tools               []chatTool      `json:"tools,omitempty"`
	ToolChoice          string          `json:"tool_choice,omitempty"`
	ResponseFormat      chatFormat      `json:"response_format,omitzero"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	ReasoningEffort     string          `json:"reasoning_effort,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	Stream              bool            `json:"stream,omitempty"`
	StreamOptions       json.RawMessage `json:"stream_options,omitempty"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatFormat struct {
	Type       string `json:"type"`
	JSONSchema schema `json:"json_schema"`
}

type schema struct {
	Type   string          `json:"type,omitempty"`
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type chatMessage struct {
	Role       string     `json:"role"`
	Content    content    `json:"content"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`

	// Compatible servers add these, and want them back.
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

type chatCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string  `json:"name"`
		Arguments content `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// content is a string, which some servers send as a list of parts or, for
// arguments, as the object itself.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		*c = content(data)
		return nil
	case '[':
		var parts []struct{ Type, Text string }
		err := json.Unmarshal(data, &parts)
		for _, p := range parts {
			if p.Type == "text" {
				*c += content(p.Text)
			}
		}
		return err
	}
	return json.Unmarshal(data, (*string)(c))
}

func (d chat) Encode(req providers.Request, q modelapi.Quirks) (string, any) {
	body := chatRequest{Model: d.Model, ReasoningEffort: d.Effort, Temperature: d.Temperature, Stream: !q.NoStream}
	if req.System != "" {
		body.Messages = append(body.Messages, chatMessage{Role: "system", Content: content(req.System)})
	}
	for _, m := range modelapi.Turns(req.Messages) {
		body.Messages = append(body.Messages, chatMessages(m)...)
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, chatTool{"function", function{t.Name, t.Description, t.Schema}})
	}
	if req.NoCalls {
		body.ToolChoice = "none"
	}
	if req.Schema != nil {
		body.ResponseFormat = chatFormat{"json_schema", schema{Name: "reply", Strict: true, Schema: req.Schema}}
	}
	if q.OldCap {
		body.MaxTokens = req.MaxTokens
	} else {
		body.MaxCompletionTokens = req.MaxTokens
	}
	if body.Stream && !q.NoExtras {
		body.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	return "/chat/completions", body
}

func chatMessages(m providers.Message) (out []any) {
	if bytes.HasPrefix(m.State, []byte("{")) { // a list is the state of a turn in the Responses API
		return []any{m.State}
	}
	if m.Assistant {
		turn := chatMessage{Role: "assistant", Content: content(m.Text)}
		for _, c := range m.Calls {
			call := chatCall{ID: c.ID, Type: "function"}
			call.Function.Name, call.Function.Arguments = c.Name, content(c.Arguments)
			turn.ToolCalls = append(turn.ToolCalls, call)
		}
		return []any{turn}
	}
	for _, r := range m.Results {
		out = append(out, chatMessage{Role: "tool", ToolCallID: r.ID, Content: content(modelapi.ResultText(r))})
	}
	if m.Text != "" {
		out = append(out, chatMessage{Role: "user", Content: content(m.Text)})
	}
	return out
}
