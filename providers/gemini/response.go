package gemini

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/figures"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// A chunk is an event of a stream, or a whole response.
type chunk struct {
	ModelVersion   string
	PromptFeedback struct{ BlockReason, BlockReasonMessage string }
	Candidates     []struct {
		Content                     struct{ Parts []json.RawMessage }
		FinishReason, FinishMessage string
	}
	UsageMetadata figures.Value
}

func (dialect) Decode(body modelapi.Body) (providers.Response, error) {
	var resp providers.Response
	var parts []json.RawMessage
	err := modelapi.Each(body, func(c chunk) error {
		resp.Model = cmp.Or(c.ModelVersion, resp.Model)
		if u := c.UsageMetadata; u.Count("promptTokenCount") > 0 {
			resp.Usage = panel.Usage{
				InputTokens:  u.Count("promptTokenCount") + u.Count("toolUsePromptTokenCount"),
				OutputTokens: u.Count("candidatesTokenCount") + u.Count("thoughtsTokenCount"),
				CachedTokens: u.Count("cachedContentTokenCount"),
			}
		}
		if reason := c.PromptFeedback.BlockReason; reason != "" {
			resp.Stop, resp.Reason = providers.Refused, reason
			resp.Detail = c.PromptFeedback.BlockReasonMessage
		}
		if len(c.Candidates) > 0 {
			parts = append(parts, c.Candidates[0].Content.Parts...)
			if reason := c.Candidates[0].FinishReason; reason != "" {
				resp.Stop, resp.Reason = modelapi.StopOf(reason), reason
				resp.Detail = c.Candidates[0].FinishMessage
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
