package openai

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/figures"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// A chatChunk is an event of a stream, or a whole response.
type chatChunk struct {
	Model   string
	Choices []struct {
		Message      *chatMessage
		Delta        *chatMessage
		FinishReason string `json:"finish_reason"`
	}
	Usage figures.Value
}

// count takes the figures that a chunk has. They are totals so far, and one that is left out stands.
func count(resp *providers.Response, u figures.Value) {
	input := u.Count("prompt_tokens")
	cached := u.Count("prompt_tokens_details", "cached_tokens")
	if cached > input {
		input += cached // this gateway counts them apart
	}
	old := resp.Usage
	resp.Usage = panel.Usage{
		InputTokens:  cmp.Or(input, old.InputTokens),
		OutputTokens: cmp.Or(u.Count("completion_tokens"), old.OutputTokens),
		CachedTokens: cmp.Or(cached, old.CachedTokens),
		Cost:         cmp.Or(u.At("cost").Dollars(), old.Cost),
	}
	resp.CacheWrites = cmp.Or(u.Count("prompt_tokens_details", "cache_write_tokens"), resp.CacheWrites)
}

func (chat) Decode(body modelapi.Body) (providers.Response, error) {
	var resp providers.Response
	var turn chatTurn
	err := modelapi.Each(body, func(c chatChunk) error {
		resp.Model = cmp.Or(c.Model, resp.Model)
		count(&resp, c.Usage)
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
	if body.Streamed {
		turn.details = joinDetails(turn.details)
	}
	resp.Message = turn.message()
	resp.Stop = modelapi.StopOf(resp.Reason)
	if turn.refusal.Len() > 0 {
		resp.Stop, resp.Reason, resp.Text = providers.Refused, "refusal", turn.refusal.String()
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
