package oracle

import (
	"cmp"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/openai"
)

func ourOpenAI(api openai.API) func(string, bool) providers.Model {
	return func(url string, stream bool) providers.Model {
		return openai.New(model, &openai.Options{API: api, APIKey: key, BaseURL: url + "/v1", NoStream: !stream, Effort: "high", Temperature: new(0.5)})
	}
}

func openAIClient(url string) sdk.Client {
	return sdk.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey(key), option.WithMaxRetries(0))
}

func TestOpenAIChat(t *testing.T) {
	agree(t, wiretest.Chat, []string{"Authorization"}, ourOpenAI(openai.Chat), func(t *testing.T, url string, stream bool) (readings []reading) {
		params := sdk.ChatCompletionNewParams{
			Model: model, MaxCompletionTokens: sdk.Int(maxTokens), ReasoningEffort: sdk.ReasoningEffortHigh, Temperature: sdk.Float(0.5),
			Messages: []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(system), sdk.UserMessage(shared + "\n" + own)},
			Tools: []sdk.ChatCompletionToolUnionParam{sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
				Name: tool, Description: sdk.String(toolText), Parameters: object(toolSchemaText),
			})},
		}
		format := &sdk.ResponseFormatJSONSchemaParam{
			JSONSchema: sdk.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: sdk.Bool(true), Schema: object(answerSchemaText)},
		}
		for range turns {
			c := complete(t, openAIClient(url), params, stream)
			m := c.Choices[0].Message
			r := reading{Text: m.Content, Reason: c.Choices[0].FinishReason, Model: c.Model, Usage: panel.Usage{
				InputTokens: c.Usage.PromptTokens, OutputTokens: c.Usage.CompletionTokens, CachedTokens: c.Usage.PromptTokensDetails.CachedTokens,
			}}
			for _, call := range m.ToolCalls {
				r.Calls = append(r.Calls, providers.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
			}
			readings = append(readings, r)
			params.ResponseFormat.OfJSONSchema = format // only once no tool may be called
			params.ToolChoice.OfAuto = sdk.String(string(sdk.ChatCompletionToolChoiceOptionAutoNone))
			params.Messages = append(params.Messages, m.ToParam(), sdk.ToolMessage(result, "c1"), sdk.ToolMessage("Error: "+failure, "c2"), sdk.UserMessage(lastWord))
		}
		return readings
	})
}

func complete(t *testing.T, client sdk.Client, params sdk.ChatCompletionNewParams, stream bool) *sdk.ChatCompletion {
	if !stream {
		c, err := client.Chat.Completions.New(t.Context(), params)
		require.NoError(t, err)
		return c
	}
	params.StreamOptions.IncludeUsage = sdk.Bool(true)
	events := client.Chat.Completions.NewStreaming(t.Context(), params)
	var acc sdk.ChatCompletionAccumulator
	for events.Next() {
		require.True(t, acc.AddChunk(events.Current()))
	}
	require.NoError(t, events.Err())
	return &acc.ChatCompletion
}

func TestOpenAIResponses(t *testing.T) {
	agree(t, wiretest.Responses, []string{"Authorization"}, ourOpenAI(openai.Responses), func(t *testing.T, url string, stream bool) (readings []reading) {
		params := responses.ResponseNewParams{
			Model: model, Instructions: sdk.String(system), MaxOutputTokens: sdk.Int(maxTokens), Store: sdk.Bool(false), Temperature: sdk.Float(0.5),
			Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
			Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{
				Name: tool, Description: sdk.String(toolText), Parameters: object(toolSchemaText), Strict: sdk.Bool(false),
			}}},
		}
		params.Reasoning.Effort = sdk.ReasoningEffortHigh
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "reply", Strict: sdk.Bool(true), Schema: object(answerSchemaText)}
		input := &params.Input.OfInputItemList
		*input = append(*input, responses.ResponseInputItemParamOfMessage(shared+"\n"+own, responses.EasyInputMessageRoleUser))
		for range turns {
			resp := respond(t, openAIClient(url), params, stream)
			r := reading{Text: resp.OutputText(), Reason: cmp.Or(resp.IncompleteDetails.Reason, string(resp.Status)), Model: resp.Model, Usage: panel.Usage{
				InputTokens: resp.Usage.InputTokens, OutputTokens: resp.Usage.OutputTokens, CachedTokens: resp.Usage.InputTokensDetails.CachedTokens,
			}}
			for _, item := range resp.Output {
				switch item := item.AsAny().(type) {
				case responses.ResponseReasoningItem:
					*input = append(*input, responses.ResponseInputItemUnionParam{OfReasoning: new(item.ToParam())})
				case responses.ResponseOutputMessage:
					*input = append(*input, responses.ResponseInputItemUnionParam{OfOutputMessage: new(item.ToParam())})
				case responses.ResponseFunctionToolCall:
					*input = append(*input, responses.ResponseInputItemUnionParam{OfFunctionCall: new(item.ToParam())})
					r.Calls = append(r.Calls, providers.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
				}
			}
			readings = append(readings, r)
			params.ToolChoice.OfToolChoiceMode = sdk.Opt(responses.ToolChoiceOptionsNone)
			*input = append(*input, callOutput("c1", result), callOutput("c2", "Error: "+failure),
				responses.ResponseInputItemParamOfMessage(lastWord, responses.EasyInputMessageRoleUser))
		}
		return readings
	})
}

func callOutput(id, text string) responses.ResponseInputItemUnionParam {
	output := responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(id)}
	output.Output.OfString = sdk.String(text)
	return responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &output}
}

func respond(t *testing.T, client sdk.Client, params responses.ResponseNewParams, stream bool) *responses.Response {
	if !stream {
		resp, err := client.Responses.New(t.Context(), params)
		require.NoError(t, err)
		return resp
	}
	events := client.Responses.NewStreaming(t.Context(), params)
	var final responses.Response
	for events.Next() {
		switch e := events.Current().AsAny().(type) {
		case responses.ResponseCompletedEvent:
			final = e.Response
		case responses.ResponseIncompleteEvent:
			final = e.Response
		}
	}
	require.NoError(t, events.Err())
	return &final
}
