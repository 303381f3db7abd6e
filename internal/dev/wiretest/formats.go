package wiretest

import (
	"encoding/json"
	"maps"

	"github.com/crossexam/crossexam/providers"
)

const model = "owl-9-2026"

func with(o Object, more Object) Object {
	o = maps.Clone(o)
	maps.Copy(o, more)
	return o
}

// Chat is the [Format] of OpenAI's Chat Completions.
func Chat(r providers.Response) (whole Object, events []Object) {
	head := Object{"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": model}
	delta := func(d Object, finish any) {
		choice := Object{"index": 0, "delta": d, "finish_reason": finish}
		events = append(events, with(head, Object{"choices": []Object{choice}}))
	}
	delta(Object{"role": "assistant", "content": nil}, nil)
	for _, piece := range halves(r.Text) {
		delta(Object{"content": piece}, nil)
	}
	var calls []Object
	for i, c := range r.Calls {
		call := Object{"id": c.ID, "type": "function", "function": Object{"name": c.Name, "arguments": c.Arguments}}
		calls = append(calls, call)
		opening := with(call, Object{"index": i, "function": Object{"name": c.Name, "arguments": ""}})
		delta(Object{"tool_calls": []Object{opening}}, nil)
		for _, piece := range halves(c.Arguments) {
			delta(Object{"tool_calls": []Object{{"index": i, "function": Object{"arguments": piece}}}}, nil)
		}
	}
	finish := reason(r, "stop", "tool_calls", "length", "content_filter")
	delta(Object{}, finish)
	u := r.Usage
	usage := Object{"prompt_tokens": u.InputTokens, "completion_tokens": u.OutputTokens, "total_tokens": u.Tokens(),
		"prompt_tokens_details": Object{"cached_tokens": u.CachedTokens}}
	message := Object{"role": "assistant", "content": r.Text, "refusal": nil, "tool_calls": calls}
	choice := Object{"index": 0, "message": message, "finish_reason": finish}
	whole = with(head, Object{"object": "chat.completion", "usage": usage, "choices": []Object{choice}})
	return whole, append(events, with(head, Object{"choices": []Object{}, "usage": usage}), nil)
}

// Responses is the [Format] of OpenAI's Responses API.
func Responses(r providers.Response) (whole Object, events []Object) {
	var output []Object
	if len(r.Calls) > 0 {
		thought := Object{"type": "reasoning", "id": "rs_1", "summary": []Object{}, "encrypted_content": Signature}
		output = append(output, thought)
	}
	if r.Text != "" {
		output = append(output, Object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
			"content": []Object{{"type": "output_text", "text": r.Text, "annotations": []Object{}}}})
	}
	for _, c := range r.Calls {
		output = append(output, Object{
			"type": "function_call", "id": "fc_" + c.ID, "status": "completed",
			"call_id": c.ID, "name": c.Name, "arguments": c.Arguments,
		})
	}
	u := r.Usage
	head := Object{
		"id": "resp_1", "object": "response", "model": model,
		"status": "in_progress", "error": nil, "output": []Object{},
	}
	usage := Object{
		"input_tokens": u.InputTokens, "output_tokens": u.OutputTokens, "total_tokens": u.Tokens(),
		"input_tokens_details": Object{"cached_tokens": u.CachedTokens},
	}
	whole = with(head, Object{"status": "completed", "output": output, "usage": usage})
	last := "response.completed"
	if r.Stop != providers.Done {
		last, whole["status"] = "response.incomplete", "incomplete"
		whole["incomplete_details"] = Object{"reason": reason(r, "", "", "max_output_tokens", "content_filter")}
	}
	events = []Object{{"type": "response.created", "response": head}}
	for _, piece := range halves(r.Text) {
		events = append(events, Object{"type": "response.output_text.delta", "item_id": "msg_1", "delta": piece})
	}
	for i, item := range output {
		events = append(events, Object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	return whole, append(events, Object{"type": last, "response": whole})
}

// Anthropic is the [Format] of Anthropic's Messages API.
func Anthropic(r providers.Response) (whole Object, events []Object) {
	u := r.Usage
	usage := Object{"input_tokens": u.InputTokens - u.CachedTokens - r.CacheWrites, "output_tokens": 1,
		"cache_read_input_tokens": u.CachedTokens, "cache_creation_input_tokens": r.CacheWrites}
	head := Object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": model,
		"content": []Object{}, "stop_reason": nil, "usage": usage,
	}
	events = []Object{{"type": "message_start", "message": head}, {"type": "ping"}}
	var content []Object
	block := func(full, empty Object, deltas ...Object) {
		at := Object{"index": len(content)}
		content = append(content, full)
		events = append(events, with(at, Object{"type": "content_block_start", "content_block": with(full, empty)}))
		for _, d := range deltas {
			events = append(events, with(at, Object{"type": "content_block_delta", "delta": d}))
		}
		events = append(events, with(at, Object{"type": "content_block_stop"}))
	}
	deltas := func(kind, field, text string) (all []Object) {
		for _, piece := range halves(text) {
			all = append(all, Object{"type": kind, field: piece})
		}
		return all
	}
	if len(r.Calls) > 0 {
		thought := Object{"type": "thinking", "thinking": "Let me look.", "signature": Signature}
		pieces := deltas("thinking_delta", "thinking", "Let me look.")
		pieces = append(pieces, Object{"type": "signature_delta", "signature": Signature})
		block(thought, Object{"thinking": "", "signature": ""}, pieces...)
	}
	if r.Text != "" {
		block(Object{"type": "text", "text": r.Text}, Object{"text": ""}, deltas("text_delta", "text", r.Text)...)
	}
	for _, c := range r.Calls {
		call := Object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(c.Arguments)}
		block(call, Object{"input": Object{}}, deltas("input_json_delta", "partial_json", c.Arguments)...)
	}
	stop := Object{"stop_reason": reason(r, "end_turn", "tool_use", "max_tokens", "refusal")}
	output := Object{"output_tokens": u.OutputTokens}
	whole = with(with(head, stop), Object{"content": content, "usage": with(usage, output)})
	events = append(events, Object{"type": "message_delta", "delta": stop, "usage": output})
	return whole, append(events, Object{"type": "message_stop"})
}

// Gemini is the [Format] of the Gemini API.
func Gemini(r providers.Response) (whole Object, events []Object) {
	var parts []Object
	if len(r.Calls) > 0 {
		parts = append(parts, Object{"text": "Let me look.", "thought": true})
	}
	for _, piece := range halves(r.Text) {
		parts = append(parts, Object{"text": piece})
	}
	for i, c := range r.Calls {
		part := Object{"functionCall": Object{"id": c.ID, "name": c.Name, "args": json.RawMessage(c.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = Signature
		}
		parts = append(parts, part)
	}
	chunk := func(parts []Object, last bool) Object {
		u := r.Usage
		candidate := Object{"content": Object{"role": "model", "parts": parts}}
		usage := Object{"promptTokenCount": u.InputTokens}
		if last {
			candidate["finishReason"] = reason(r, "STOP", "STOP", "MAX_TOKENS", "SAFETY")
			thoughts := u.OutputTokens / 3
			usage = with(usage, Object{
				"candidatesTokenCount": u.OutputTokens - thoughts, "thoughtsTokenCount": thoughts,
				"cachedContentTokenCount": u.CachedTokens, "totalTokenCount": u.Tokens(),
			})
		}
		return Object{"modelVersion": model, "candidates": []Object{candidate}, "usageMetadata": usage}
	}
	for _, part := range parts {
		events = append(events, chunk([]Object{part}, false))
	}
	return chunk(parts, true), append(events, chunk(nil, true))
}
