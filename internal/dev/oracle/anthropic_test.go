package oracle

import (
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	sdk2 "github.com/anthropics/anthropic-sdk-go/v2"
	option2 "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
)

func TestAnthropic(t *testing.T) {
	ours := func(url string, stream bool) providers.Model {
		return anthropic.New(model, &anthropic.Options{APIKey: key, BaseURL: url, NoStream: !stream, Effort: "high", Thinking: true})
	}
	agree(t, wiretest.Anthropic, []string{"X-Api-Key", "Anthropic-Version"}, ours, func(t *testing.T, url string, stream bool) (readings []reading) {
		client := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey(key), option.WithMaxRetries(0))
		first := sdk.ContentBlockParamUnion{OfText: &sdk.TextBlockParam{Text: shared, CacheControl: sdk.NewCacheControlEphemeralParam()}}
		params := sdk.MessageNewParams{
			Model: model, MaxTokens: maxTokens, System: []sdk.TextBlockParam{{Text: system}},
			Messages:     []sdk.MessageParam{sdk.NewUserMessage(first, sdk.NewTextBlock(own))},
			Thinking:     sdk.ThinkingConfigParamUnion{OfAdaptive: &sdk.ThinkingConfigAdaptiveParam{}},
			OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffortHigh, Format: sdk.JSONOutputFormatParam{Schema: object(answerSchemaText)}},
			Tools: []sdk.ToolUnionParam{{OfTool: &sdk.ToolParam{Name: tool, Description: sdk.String(toolText), InputSchema: sdk.ToolInputSchemaParam{
				Properties: object(toolSchemaText)["properties"], Required: []string{"path"}, ExtraFields: map[string]any{"additionalProperties": false},
			}}}},
		}
		for range turns {
			m := message(t, client, params, stream)
			u := m.Usage
			r := reading{Reason: string(m.StopReason), Model: m.Model, Usage: panel.Usage{
				InputTokens: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, OutputTokens: u.OutputTokens, CachedTokens: u.CacheReadInputTokens,
			}}
			for _, block := range m.Content {
				switch b := block.AsAny().(type) {
				case sdk.TextBlock:
					r.Text += b.Text
				case sdk.ToolUseBlock:
					r.Calls = append(r.Calls, providers.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
				}
			}
			readings = append(readings, r)
			worked := sdk.ContentBlockParamUnion{OfToolResult: &sdk.ToolResultBlockParam{
				ToolUseID: "c1", Content: []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: result}}},
			}}
			params.ToolChoice.OfNone = new(sdk.NewToolChoiceNoneParam())
			params.Messages = append(params.Messages, m.ToParam(), sdk.NewUserMessage(worked, sdk.NewToolResultBlock("c2", failure, true), sdk.NewTextBlock(lastWord)))
		}
		return readings
	})
}

func message(t *testing.T, client sdk.Client, params sdk.MessageNewParams, stream bool) *sdk.Message {
	if !stream {
		m, err := client.Messages.New(t.Context(), params)
		require.NoError(t, err)
		return m
	}
	events := client.Messages.NewStreaming(t.Context(), params)
	var m sdk.Message
	for events.Next() {
		require.NoError(t, m.Accumulate(events.Current()))
	}
	require.NoError(t, events.Err())
	return &m
}

// The SDK's second version speaks a later version of the API, and sends the key differently.
func TestAnthropicLaterVersion(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Anthropic, wiretest.Turns(turns[1]))
	client := sdk2.NewClient(option2.WithoutEnvironmentDefaults(), option2.WithBaseURL(server.URL), option2.WithAPIKey(key))
	want, err := client.Messages.New(t.Context(), sdk2.MessageNewParams{
		Model: model, MaxTokens: maxTokens, Messages: []sdk2.MessageParam{sdk2.NewUserMessage(sdk2.NewTextBlock(own))},
	})
	require.NoError(t, err)

	ours := anthropic.New(model, &anthropic.Options{APIKey: key, BaseURL: server.URL, NoStream: true, Version: "2026-10-21"})
	got, err := ours.Generate(t.Context(), providers.Request{MaxTokens: maxTokens, Messages: []providers.Message{{Text: own}}})
	require.NoError(t, err)
	assert.Equal(t, want.Content[0].Text, got.Text)

	sent := server.Requests()
	assert.JSONEq(t, sent[0].Body, sent[1].Body)
	for _, h := range []string{"Authorization", "X-Api-Key", "Anthropic-Version"} {
		assert.Equal(t, sent[0].Header.Get(h), sent[1].Header.Get(h), h)
	}
}
