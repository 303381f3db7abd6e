package openai

import (
	"cmp"
	"encoding/json"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/internal/figures"
	"github.com/crossexam/crossexam/providers/internal/modelapi"
)

// responses is the dialect of the Responses API.
type responses struct{ settings }

type responsesRequest struct {
	Model           string          `json:"model"`
	Instructions    string          `json:"instructions,omitempty"`
	Input           []any           `json:"input"` // an inputItem, or an item of a turn's State
	Tools           []responsesTool `json:"tools,omitempty"`
	ToolChoice      string          `json:"tool_choice,omitempty"`
	MaxOutputTokens int             `json:"max_output_tokens,omitempty"`
	Temperature     *float64        `json:"temperature,omitempty"`
	Stream          bool            `json:"stream,omitempty"`
	Store           bool            `json:"store"`
	Include         []string        `json:"include,omitempty"`
	Text            struct {
		Format schema `json:"format"`
	} `json:"text,omitzero"`
	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict bool `json:"strict"`
}

type inputItem struct {
	Type      string  `json:"type,omitempty"`
	Role      string  `json:"role,omitempty"`
	Content   string  `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Output    *string `json:"output,omitempty"`
}

func (d responses) Encode(req providers.Request, q modelapi.Quirks) (string, any) {
	body := responsesRequest{
		Model: d.Model, Instructions: req.System, MaxOutputTokens: req.MaxTokens,
		Temperature: d.Temperature, Stream: !q.NoStream,
	}
	body.Reasoning.Effort = d.Effort
	if !q.NoExtras {
		body.Include = []string{"reasoning.encrypted_content"} // nothing is stored, so we must carry it
	}
	for _, m := range modelapi.Turns(req.Messages) {
		body.Input = append(body.Input, inputItems(m)...)
	}
	for _, t := range req.Tools {
		body.Tools = append(body.Tools, responsesTool{
			Type: "function", function: function{t.Name, t.Description, t.Schema},
		})
	}
	if req.NoCalls {
		body.ToolChoice = "none"
	}
	if req.Schema != nil {
		body.Text.Format = schema{Type: "json_schema", Name: "reply", Strict: true, Schema: req.Schema}
	}
	return "/responses", body
}

func inputItems(m providers.Message) (items []any) {
	var state []json.RawMessage
	if json.Unmarshal(m.State, &state) == nil {
		for _, item := range state {
			items = append(items, item)
		}
		return items
	}
	for _, r := range m.Results {
		output := modelapi.ResultText(r)
		items = append(items, inputItem{Type: "function_call_output", CallID: r.ID, Output: &output})
	}
	role := "user"
	if m.Assistant {
		role = "assistant"
	}
	if m.Text != "" {
		items = append(items, inputItem{Role: role, Content: m.Text})
	}
	for _, c := range m.Calls {
		items = append(items, inputItem{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: c.Arguments})
	}
	return items
}

type responseObject struct {
	Model             string
	Status            string
	Output            []json.RawMessage
	IncompleteDetails struct{ Reason string } `json:"incomplete_details"`
	Usage             figures.Value
}

type outputItem struct {
	Type, Phase     string
	Name, Arguments string
	CallID          string `json:"call_id"`
	Content         []struct{ Type, Text, Refusal string }
}

func (responses) Decode(body modelapi.Body) (providers.Response, error) {
	r, err := finalResponse(body)
	if err != nil {
		return providers.Response{}, err
	}
	resp := providers.Response{
		Model: r.Model, Reason: cmp.Or(r.IncompleteDetails.Reason, r.Status),
		Usage: panel.Usage{
			InputTokens:  r.Usage.Count("input_tokens"),
			OutputTokens: r.Usage.Count("output_tokens"),
			CachedTokens: r.Usage.Count("input_tokens_details", "cached_tokens"),
			Cost:         r.Usage.At("cost").Dollars(),
		},
		CacheWrites: r.Usage.Count("input_tokens_details", "cache_write_tokens"),
	}
	resp.State = modelapi.Raw(r.Output)
	resp.Stop = modelapi.StopOf(resp.Reason)
	if r.Status == "incomplete" && resp.Stop == providers.Done {
		resp.Stop = "" // whatever word a gateway gives as its reason
	}
	err = modelapi.Each(modelapi.Body{Events: r.Output}, func(item outputItem) error {
		if item.Type == "function_call" {
			resp.Calls = append(resp.Calls, providers.ToolCall{
				ID: item.CallID, Name: item.Name, Arguments: item.Arguments,
			})
		}
		for _, part := range item.Content {
			switch {
			case part.Type == "output_text" && item.Phase != "commentary":
				resp.Text += part.Text
			case part.Type == "refusal":
				resp.Stop, resp.Reason, resp.Text = providers.Refused, "refusal", part.Refusal
			}
		}
		return nil
	})
	return resp, err
}

// finalResponse returns the whole response, which a stream repeats in its last event.
func finalResponse(body modelapi.Body) (responseObject, error) {
	whole := body
	var items []json.RawMessage
	if body.Streamed {
		whole.Events = nil
		err := modelapi.Each(body, func(e struct {
			Type           string
			Item, Response json.RawMessage
		}) error {
			switch e.Type {
			case "response.output_item.done":
				items = append(items, e.Item)
			case "response.completed", "response.incomplete", "response.failed":
				whole.Events = []json.RawMessage{e.Response}
				if f := modelapi.FailureIn(e.Response); f != nil {
					return f
				}
			}
			return nil
		})
		if err != nil {
			return responseObject{}, err
		}
	}
	var final responseObject
	if err := modelapi.Each(whole, func(r responseObject) error { final = r; return nil }); err != nil {
		return final, err
	}
	if final.Status == "" {
		return final, body.Unfinished()
	}
	if len(final.Output) == 0 {
		final.Output = items // some gateways do not repeat them
	}
	return final, nil
}
