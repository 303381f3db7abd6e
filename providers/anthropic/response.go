package anthropic

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/figures"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

type response struct {
	Model       string
	Content     []rawBlock
	StopReason  string          `json:"stop_reason"`
	StopDetails json.RawMessage `json:"stop_details"`
	Usage       usage
}

// detail returns the category and the explanation of a refusal.
func (r response) detail() string {
	var details rawBlock
	_ = json.Unmarshal(r.StopDetails, &details) // most turns have none
	return strings.Trim(details.text("category")+": "+details.text("explanation"), ": ")
}

// A rawBlock keeps every field, known to us or not, for sending back.
type rawBlock map[string]json.RawMessage

func (b rawBlock) text(field string) (s string) {
	_ = json.Unmarshal(b[field], &s) // a missing field is empty
	return s
}

type usage struct{ Input, Output, Read, Written int64 }

func (u *usage) UnmarshalJSON(data []byte) error {
	var v figures.Value
	err := v.UnmarshalJSON(data)
	*u = usage{
		Input: v.Count("input_tokens"), Output: v.Count("output_tokens"),
		Read: v.Count("cache_read_input_tokens"), Written: v.Count("cache_creation_input_tokens"),
	}
	return err
}

func (dialect) Decode(body modelapi.Body) (providers.Response, error) {
	var s stream
	var err error
	if body.Streamed {
		err = modelapi.Each(body, s.add)
		s.finish()
	} else {
		err = modelapi.Each(body, func(r response) error { s.response, s.ended = r, true; return nil })
	}
	if err != nil {
		return providers.Response{}, err
	}
	if !s.ended || s.StopReason == "" {
		return providers.Response{}, body.Unfinished()
	}
	u := s.Usage
	resp := providers.Response{
		Model: s.Model, Stop: modelapi.StopOf(s.StopReason), Reason: s.StopReason,
		Detail: s.detail(), CacheWrites: u.Written,
		Usage: panel.Usage{InputTokens: u.Input + u.Read + u.Written, OutputTokens: u.Output, CachedTokens: u.Read},
	}
	var state []rawBlock
	for _, b := range s.Content {
		switch b.text("type") {
		case "text":
			if b.text("text") == "" {
				continue // the API sends these, and refuses to take them back
			}
			resp.Text += b.text("text")
		case "tool_use":
			resp.Calls = append(resp.Calls, providers.ToolCall{
				ID: b.text("id"), Name: b.text("name"), Arguments: string(b["input"]),
			})
		}
		state = append(state, b)
	}
	resp.State = modelapi.Raw(state)
	return resp, nil
}

type event struct {
	Type         string
	Index        int
	Message      response
	ContentBlock rawBlock `json:"content_block"`
	Usage        usage
	Delta        struct {
		Text, Thinking, Signature string
		PartialJSON               string          `json:"partial_json"`
		StopReason                string          `json:"stop_reason"`
		StopDetails               json.RawMessage `json:"stop_details"`
	}
}

// A stream builds a response from its events.
type stream struct {
	response
	added []additions // for each block
	ended bool
}

type additions struct{ text, thinking, signature, input []byte }

func (s *stream) add(e event) error {
	switch e.Type {
	case "message_start":
		s.Model, s.Usage = e.Message.Model, e.Message.Usage
	case "content_block_start":
		if e.Index != len(s.Content) || e.ContentBlock == nil {
			return errors.New("the stream starts a block out of order")
		}
		s.Content, s.added = append(s.Content, e.ContentBlock), append(s.added, additions{})
	case "content_block_delta":
		if e.Index < 0 || e.Index >= len(s.added) {
			return errors.New("the stream adds to a block that it never started")
		}
		a, d := &s.added[e.Index], e.Delta
		a.text, a.thinking = append(a.text, d.Text...), append(a.thinking, d.Thinking...)
		a.signature, a.input = append(a.signature, d.Signature...), append(a.input, d.PartialJSON...)
	case "message_delta":
		// Counts are totals so far, and one that is left out stands.
		now, old := e.Usage, s.Usage
		s.Usage = usage{
			cmp.Or(now.Input, old.Input), cmp.Or(now.Output, old.Output),
			cmp.Or(now.Read, old.Read), cmp.Or(now.Written, old.Written),
		}
		s.StopReason = cmp.Or(e.Delta.StopReason, s.StopReason)
		if e.Delta.StopReason != "" {
			s.StopDetails = e.Delta.StopDetails
		}
	case "message_stop":
		s.ended = true
	}
	return nil
}

func (s *stream) finish() {
	for i, a := range s.added {
		b := s.Content[i]
		for field, added := range map[string][]byte{"text": a.text, "thinking": a.thinking, "signature": a.signature} {
			if len(added) > 0 {
				b[field] = modelapi.Raw(b.text(field) + string(added))
			}
		}
		if len(a.input) > 0 {
			b["input"] = modelapi.Object(string(a.input))
		}
	}
}
