package gemini

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// A chunk is an event of a stream, or a whole response.
type chunk struct {
	ModelVersion   string
	PromptFeedback struct{ BlockReason string }
	Candidates     []struct {
		Content      struct{ Parts []json.RawMessage }
		FinishReason string
	}
	UsageMetadata struct {
		PromptTokenCount, ToolUsePromptTokenCount, CachedContentTokenCount int64
		CandidatesTokenCount, ThoughtsTokenCount                           int64
	}
}

var stops = map[string]providers.Stop{
	"STOP":       providers.Done,
	"MAX_TOKENS": providers.Truncated, "CONTINUATION": providers.Truncated,
	"SAFETY": providers.Refused, "RECITATION": providers.Refused, "LANGUAGE": providers.Refused,
	"BLOCKLIST": providers.Refused, "PROHIBITED_CONTENT": providers.Refused, "SPII": providers.Refused,
}

func (dialect) Decode(body modelapi.Body) (providers.Response, error) {
	var resp providers.Response
	var parts []json.RawMessage
	err := modelapi.Each(body, func(c chunk) error {
		resp.Model = cmp.Or(c.ModelVersion, resp.Model)
		if u := c.UsageMetadata; u.PromptTokenCount > 0 {
			resp.Usage = panel.Usage{
				InputTokens:  u.PromptTokenCount + u.ToolUsePromptTokenCount,
				OutputTokens: u.CandidatesTokenCount + u.ThoughtsTokenCount,
				CachedTokens: u.CachedContentTokenCount,
			}
		}
		if reason := c.PromptFeedback.BlockReason; reason != "" {
			resp.Stop, resp.Reason = providers.Refused, reason
		}
		if len(c.Candidates) > 0 {
			parts = append(parts, c.Candidates[0].Content.Parts...)
			if reason := c.Candidates[0].FinishReason; reason != "" {
				resp.Stop, resp.Reason = stops[reason], reason
			}
		}
		return nil
	})
	if err != nil {
		return providers.Response{}, err
	}
	if resp.Reason == "" {
		return providers.Response{}, body.Unfinished()
	}
	var text strings.Builder
	err = modelapi.Each(modelapi.Body{Events: parts}, func(p part) error {
		if call := p.FunctionCall; call.Name != "" {
			resp.Calls = append(resp.Calls, providers.ToolCall{
				ID: call.ID, Name: call.Name, Arguments: string(modelapi.Object(string(call.Args))),
			})
		}
		if !p.Thought {
			text.WriteString(p.Text)
		}
		return nil
	})
	resp.Text, resp.State = text.String(), modelapi.Raw(parts)
	return resp, err
}
