package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Model takes one turn in a conversation.
//
// Generate is called concurrently, and keeps nothing between calls. It must not
// change the request, and gives up the response. It must return promptly once
// the context ends. It does its own retrying: an error is final, and holds no
// key. A refusal or a truncation is no error, but a [Stop]. The suite
// modeltest.Run checks this.
//
// A model can have two more methods, which a wrapper should forward:
//
//	Ready(context.Context) error // why no request could succeed, such as a missing key
//	ID() string                  // the model, and each setting that changes its answers; needed for a cache
type Model interface {
	Generate(context.Context, Request) (Response, error)
}

// ModelFunc makes a function a [Model].
type ModelFunc func(context.Context, Request) (Response, error)

// Generate calls f.
func (f ModelFunc) Generate(ctx context.Context, r Request) (Response, error) { return f(ctx, r) }

// A Request is a conversation so far, and what its next turn may be.
type Request struct {
	System   string    `json:"system,omitempty"`
	Messages []Message `json:"messages"` // the first and the last are the user's

	Tools   []Tool `json:"tools,omitempty"`
	NoCalls bool   `json:"no_calls,omitempty"` // this turn may call none of the tools

	// Schema is a JSON Schema for the text of the answer; nil means any text.
	// A server may ignore it, so the prompt should describe the format too. To suit
	// every vendor, use an object root, require every property, set
	// additionalProperties to false, and keep to types, items and string enums.
	Schema json.RawMessage `json:"schema,omitempty"`

	MaxTokens int `json:"max_tokens,omitempty"` // of output, reasoning included; zero leaves it to the back end
}

// A Message is one turn, or a piece of one: several of the user's may follow each other.
type Message struct {
	Assistant bool   `json:"assistant,omitempty"` // the model's turn; otherwise the user's
	Text      string `json:"text,omitempty"`

	Calls   []ToolCall   `json:"calls,omitempty"`   // in the model's turn
	Results []ToolResult `json:"results,omitempty"` // in the user's next, one for each call, before its Text

	// State is the model's turn as its vendor wrote it, with reasoning and
	// signatures. If set, it is sent back unchanged, in place of Text and Calls.
	State json.RawMessage `json:"state,omitempty"`

	// Cache says that other requests will begin with everything up to here.
	Cache bool `json:"cache,omitempty"`
}

// A Tool is a function that a model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"` // of its arguments, with an object root
}

// A ToolCall is a model's request to use a [Tool].
type ToolCall struct {
	ID        string `json:"id"` // empty where the vendor gives none
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // JSON, unless the model erred
}

// A ToolResult answers the [ToolCall] with its ID and Name.
type ToolResult struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"` // Text is an error
}

// A Response is a model's turn.
type Response struct {
	Message // the model's turn; a Model need not set its Assistant

	Stop   Stop   `json:"stop"`
	Reason string `json:"reason,omitempty"` // the vendor's own word for Stop
	Detail string `json:"detail,omitempty"` // what more it said of that, such as a refusal's category and explanation
	Model  string `json:"model,omitempty"`  // the one that answered

	// Usage has the tokens, or zeros if the server gave none. Its Cost may be left zero.
	Usage       panel.Usage `json:"usage"`
	CacheWrites int64       `json:"cache_writes,omitempty"` // the input tokens that the vendor wrote to its cache

	ToolsRefused bool `json:"tools_refused,omitempty"` // the server takes no tools, so it was asked without them

	// SchemaRefused says that the server takes no schema, so it was asked without one.
	SchemaRefused bool `json:"schema_refused,omitempty"`

	// SchemaWithheld says that the schema was left out, since it might have kept
	// the model from calling a tool. A request with NoCalls would carry it.
	SchemaWithheld bool `json:"schema_withheld,omitempty"`
}

// A Stop says why a model ended its turn. The zero value is a reason that is
// not known, and is no answer.
type Stop string

// The known reasons.
const (
	Done      Stop = "done"      // the turn is whole: an answer, or tool calls
	Truncated Stop = "truncated" // it ran out of output tokens or of context
	Refused   Stop = "refused"   // the model, or the vendor's filter, declined
)

// Ask returns m's answer to a request without tools. Unlike Generate, it gives
// an error for all but a whole answer to the whole prompt. Where asking again
// may help, that error wraps [panel.ErrUnreadable]. Usage is valid beside it.
func Ask(ctx context.Context, m Model, req Request) (Response, error) {
	resp, err := m.Generate(ctx, req)
	resp.Assistant = true
	err = cmp.Or(err, resp.heard(req), resp.whole())
	if err == nil && strings.TrimSpace(resp.Text) == "" {
		err = unreadable("it is empty")
	}
	return resp, err
}

// AskJSON is [Ask] for an answer that is one JSON object, which it stores in v
// as [json.Unmarshal] does. It forgives what [ParseReply] forgives: prose and
// fences around the object, a reasoning section, harmless damage.
func AskJSON(ctx context.Context, m Model, req Request, v any) (Response, error) {
	resp, err := Ask(ctx, m, req)
	if err != nil {
		return resp, err
	}
	answer, err := onlyAnswer(resp.Text, shapeOf(req.Schema))
	if err != nil {
		return resp, err
	}
	if err := json.Unmarshal(answer.JSON(), v); err != nil {
		return resp, unreadable("%v", err)
	}
	return resp, nil
}

// shapeOf returns the keys at the root of schema. With none, any object fits.
func shapeOf(schema json.RawMessage) shape {
	var root struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(schema, &root) // the server is the judge of a schema
	return slice.Map(slices.Collect(maps.Keys(root.Properties)), loosejson.Fold)
}

// whole reports why the turn did not come to its natural end, or nil.
func (r Response) whole() error {
	switch r.Stop {
	case Done:
		return nil
	case Truncated:
		return unreadable("it is cut short at the limit on output (%s)", textenc.Brief(r.Reason))
	case Refused:
		why := strings.TrimSpace(r.Reason + " " + cmp.Or(r.Detail, r.Text))
		return fmt.Errorf("the model refused: %q", textenc.Clip(why, 500))
	}
	return unreadable("the model stopped for the unknown reason %s",
		textenc.Brief(strings.TrimSpace(r.Reason+" "+r.Detail)))
}
