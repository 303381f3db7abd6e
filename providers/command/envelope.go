package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

var errNoEnvelope = errors.New("it did not print the JSON that this preset expects; check the program's version")

// objects returns the JSON objects that begin a line of out, whatever notices
// the program prints between them. A list of objects counts as its objects.
func objects[T any](out []byte) (all []T) {
	for out = textenc.UTF8(out); len(out) > 0; {
		dec := json.NewDecoder(bytes.NewReader(out))
		var raw json.RawMessage
		if (out[0] == '{' || out[0] == '[') && dec.Decode(&raw) == nil {
			if raw[0] == '{' {
				raw = slices.Concat([]byte("["), raw, []byte("]"))
			}
			var list []T
			if json.Unmarshal(raw, &list) == nil {
				all = append(all, list...)
			}
			out = out[dec.InputOffset():]
		}
		_, out, _ = bytes.Cut(out, []byte("\n"))
	}
	return all
}

func failed(why string) error { return fmt.Errorf("it failed: %s", textenc.Clip(why, 600)) }

func names[V any](models map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(models)), ", ")
}

type claudeResult struct {
	Type, Subtype, Result string
	IsError               bool            `json:"is_error"`
	StopReason            string          `json:"stop_reason"`
	Structured            json.RawMessage `json:"structured_output"`
	Cost                  float64         `json:"total_cost_usd"`
	ModelUsage            map[string]struct{}
	Usage                 struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Read    int64 `json:"cache_read_input_tokens"`
		Written int64 `json:"cache_creation_input_tokens"`
	}
}

func openClaude(stdout []byte) (providers.Response, error) {
	results := slices.DeleteFunc(objects[claudeResult](stdout), func(r claudeResult) bool { return r.Type != "result" })
	if len(results) == 0 {
		return providers.Response{}, errNoEnvelope
	}
	r := results[len(results)-1]
	u := r.Usage
	resp := providers.Response{Model: names(r.ModelUsage), CacheWrites: u.Written,
		Usage: panel.Usage{
			InputTokens: u.Input + u.Read + u.Written, OutputTokens: u.Output, CachedTokens: u.Read, Cost: r.Cost,
		}}
	switch {
	case r.Subtype != "success" || r.IsError:
		return resp, failed(cmp.Or(r.Result, r.Subtype))
	case r.StopReason == "refusal" || r.StopReason == "max_tokens":
		return resp, failed("the model stopped with " + r.StopReason)
	case bytes.HasPrefix(r.Structured, []byte("{")):
		resp.Text = string(r.Structured)
	default:
		resp.Text = r.Result
	}
	return resp, nil
}

type codexEvent struct {
	Type, Message string
	Item          struct{ Type, Text string }
	Error         struct{ Message string }
	Usage         struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func openCodex(stdout []byte) (resp providers.Response, err error) {
	err = errNoEnvelope
	for _, e := range objects[codexEvent](stdout) {
		switch e.Type {
		case "turn.started":
			err = failed("its turn never ended")
		case "item.completed":
			if e.Item.Type == "agent_message" {
				resp.Text = e.Item.Text
			}
		case "error": // it may yet recover
			err = failed(e.Message)
		case "turn.failed":
			return resp, failed(e.Error.Message)
		case "turn.completed":
			resp.Usage = resp.Usage.Add(panel.Usage{
				InputTokens: e.Usage.Input, OutputTokens: e.Usage.Output, CachedTokens: e.Usage.Cached,
			})
			err = nil
		}
	}
	return resp, err
}

type geminiResult struct {
	Response *string
	Error    *struct{ Message string }
	Stats    struct {
		Models map[string]struct {
			Tokens struct{ Prompt, Candidates, Cached, Thoughts int64 }
		}
	}
}

func openGemini(stdout []byte) (providers.Response, error) {
	results := slices.DeleteFunc(objects[geminiResult](stdout),
		func(r geminiResult) bool { return r.Response == nil && r.Error == nil })
	if len(results) == 0 {
		return providers.Response{}, errNoEnvelope
	}
	r := results[len(results)-1]
	resp := providers.Response{Model: names(r.Stats.Models)}
	for _, m := range r.Stats.Models {
		t := m.Tokens
		resp.Usage = resp.Usage.Add(panel.Usage{
			InputTokens: t.Prompt, OutputTokens: t.Candidates + t.Thoughts, CachedTokens: t.Cached,
		})
	}
	if r.Error != nil {
		return resp, failed(r.Error.Message)
	}
	resp.Text = *r.Response
	return resp, nil
}
