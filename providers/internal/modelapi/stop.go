package modelapi

import (
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/providers"
)

// stops has every vendor's words, since a gateway may pass on those of the server behind it.
var stops = map[providers.Stop][]string{
	providers.Done: {
		"stop", "end_turn", "eos", "eos_token", "end", "stop_sequence", "complete", "completed",
		"tool_calls", "tool_call", "tool_use", "function_call",
	},
	providers.Truncated: {
		"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "continuation",
	},
	providers.Refused: {
		"refusal", "content_filter", "content_filtered", "guardrail_intervened",
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii",
	},
}

// StopOf returns what a server's reason to stop means. One that is not known is no answer.
func StopOf(reason string) providers.Stop {
	reason = loosejson.Fold(strings.TrimSpace(reason))
	for stop, words := range stops {
		for _, word := range words {
			if loosejson.Fold(word) == reason {
				return stop
			}
		}
	}
	return ""
}
