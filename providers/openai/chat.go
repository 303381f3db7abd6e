package openai

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/panel"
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
	if len(m.State) > 0 {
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

// A chatChunk is an event of a stream, or a whole response.
type chatChunk struct {
	Model   string
	Choices []struct {
		Message      *chatMessage
		Delta        *chatMessage
		FinishReason string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int64 `json:"prompt_tokens"`
		Output  int64 `json:"completion_tokens"`
		Cost    float64
		Details tokenDetails `json:"prompt_tokens_details"`
	}
}

type tokenDetails struct {
	Cached  int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

func (chat) Decode(body modelapi.Body) (providers.Response, error) {
	var resp providers.Response
	var turn chatTurn
	err := modelapi.Each(body, func(c chatChunk) error {
		resp.Model = cmp.Or(c.Model, resp.Model)
		if u := c.Usage; u != nil {
			resp.Usage = panel.Usage{
				InputTokens: u.Input, OutputTokens: u.Output, CachedTokens: u.Details.Cached, Cost: u.Cost,
			}
			resp.CacheWrites = u.Details.Written
		}
		if len(c.Choices) > 0 {
			choice := c.Choices[0]
			turn.add(cmp.Or(choice.Delta, choice.Message, &chatMessage{}))
			resp.Reason = cmp.Or(choice.FinishReason, resp.Reason)
		}
		return nil
	})
	if err != nil {
		return providers.Response{}, err
	}
	if resp.Reason == "" {
		return providers.Response{}, body.Unfinished()
	}
	resp.Message = turn.message()
	switch {
	case turn.refusal.Len() > 0:
		resp.Stop, resp.Reason, resp.Text = providers.Refused, "refusal", turn.refusal.String()
	case resp.Reason == "content_filter":
		resp.Stop = providers.Refused
	case resp.Reason == "length":
		resp.Stop = providers.Truncated
	case resp.Reason == "stop" || resp.Reason == "tool_calls":
		resp.Stop = providers.Done
	}
	return resp, nil
}

// A chatTurn gathers the pieces of a streamed message.
type chatTurn struct {
	text, refusal, reasoning strings.Builder
	details                  []json.RawMessage
	calls                    []*pendingCall
}

type pendingCall struct {
	chatCall
	arguments strings.Builder
}

func (t *chatTurn) add(m *chatMessage) {
	t.text.WriteString(string(m.Content))
	t.refusal.WriteString(m.Refusal)
	t.reasoning.WriteString(m.ReasoningContent)
	t.details = append(t.details, m.ReasoningDetails...)
	for _, piece := range m.ToolCalls {
		call := t.callOf(piece)
		call.Function.Name = cmp.Or(call.Function.Name, piece.Function.Name)
		call.arguments.WriteString(string(piece.Function.Arguments))
		if piece.ExtraContent != nil {
			call.ExtraContent = piece.ExtraContent
		}
	}
}

// callOf returns the call that a piece continues, or a new one. Some servers
// give no index, and some give every call the same.
func (t *chatTurn) callOf(piece chatCall) *pendingCall {
	for i := len(t.calls) - 1; i >= 0; i-- {
		c := t.calls[i]
		if piece.Index != nil && c.Index != nil && *piece.Index != *c.Index {
			continue
		}
		if piece.ID != "" && piece.ID != c.ID || piece.Index == nil && piece.Function.Name != "" {
			break
		}
		return c
	}
	t.calls = append(t.calls, &pendingCall{chatCall: piece})
	return t.calls[len(t.calls)-1]
}

func (t *chatTurn) message() providers.Message {
	m := providers.Message{Text: t.text.String()}
	state := chatMessage{
		Role: "assistant", Content: content(m.Text),
		ReasoningContent: t.reasoning.String(), ReasoningDetails: t.details,
	}
	for i, c := range t.calls {
		arguments := cmp.Or(c.arguments.String(), "{}")
		c.Index, c.Type = nil, "function"
		c.ID = cmp.Or(c.ID, "call_"+strconv.Itoa(i))
		c.Function.Arguments = content(arguments)
		state.ToolCalls = append(state.ToolCalls, c.chatCall)
		m.Calls = append(m.Calls, providers.ToolCall{ID: c.ID, Name: c.Function.Name, Arguments: arguments})
	}
	m.State = modelapi.Raw(state)
	return m
}
