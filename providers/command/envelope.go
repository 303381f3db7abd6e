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
	"github.com/crossexam/crossexam/providers/internal/figures"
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

func names(models figures.Value) string {
	return strings.Join(slices.Sorted(maps.Keys(models.Members())), ", ")
}

type claudeResult struct {
	Type, Subtype, Result string
	IsError               bool            `json:"is_error"`
	StopReason            string          `json:"stop_reason"`
	Structured            json.RawMessage `json:"structured_output"`
	Cost                  figures.Value   `json:"total_cost_usd"`
	ModelUsage, Usage     figures.Value
}

func openClaude(stdout []byte) (providers.Response, error) {
	results := slices.DeleteFunc(objects[claudeResult](stdout), func(r claudeResult) bool { return r.Type != "result" })
	if len(results) == 0 {
		return providers.Response{}, errNoEnvelope
	}
	r := results[len(results)-1]
	read := r.Usage.Count("cache_read_input_tokens")
	written := r.Usage.Count("cache_creation_input_tokens")
	resp := providers.Response{Model: names(r.ModelUsage), CacheWrites: written, Usage: panel.Usage{
		InputTokens:  r.Usage.Count("input_tokens") + read + written,
		OutputTokens: r.Usage.Count("output_tokens"),
		CachedTokens: read,
		Cost:         r.Cost.Dollars(),
	}}
	switch {
	case r.Subtype != "success" || r.IsError:
		return resp, failed(cmp.Or(r.Result, r.Subtype))
	case r.StopReason == "refusal":
		return resp, failed("the model refused: " + r.Result)
	case r.StopReason == "max_tokens":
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
	Usage         figures.Value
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
				InputTokens:  e.Usage.Count("input_tokens"),
				OutputTokens: e.Usage.Count("output_tokens"),
				CachedTokens: e.Usage.Count("cached_input_tokens"),
			})
			err = nil
		}
	}
	return resp, err
}

type geminiResult struct {
	Response *string
	Error    *struct{ Message string }
	Stats    figures.Value
}

func openGemini(stdout []byte) (providers.Response, error) {
	results := slices.DeleteFunc(objects[geminiResult](stdout),
		func(r geminiResult) bool { return r.Response == nil && r.Error == nil })
	if len(results) == 0 {
		return providers.Response{}, errNoEnvelope
	}
	r := results[len(results)-1]
	resp := providers.Response{Model: names(r.Stats.At("models"))}
	for _, m := range r.Stats.At("models").Members() {
		t := m.At("tokens")
		resp.Usage = resp.Usage.Add(panel.Usage{
			InputTokens:  t.Count("prompt"),
			OutputTokens: t.Count("candidates") + t.Count("thoughts"),
			CachedTokens: t.Count("cached"),
		})
	}
	if r.Error != nil {
		return resp, failed(r.Error.Message)
	}
	resp.Text = *r.Response
	return resp, nil
}
