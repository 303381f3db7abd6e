package oracle_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/modeltest"
)

// sdkModel is a providers.Model on OpenAI's own SDK.
type sdkModel struct {
	client openai.Client
	name   string
}

func (m sdkModel) Generate(ctx context.Context, req providers.Request) (providers.Response, error) {
	completion, err := m.client.Chat.Completions.New(ctx, m.params(req))
	if err != nil {
		return providers.Response{}, err
	}
	if len(completion.Choices) == 0 {
		return providers.Response{}, fmt.Errorf("%s gave no choice", m.name)
	}
	choice, usage := completion.Choices[0], completion.Usage
	resp := providers.Response{
		Message: providers.Message{Assistant: true, Text: choice.Message.Content},
		Model:   completion.Model,
		Reason:  choice.FinishReason,
		Usage:   panel.Usage{InputTokens: usage.PromptTokens, OutputTokens: usage.CompletionTokens, CachedTokens: usage.PromptTokensDetails.CachedTokens},
	}
	for _, call := range choice.Message.ToolCalls {
		resp.Calls = append(resp.Calls, providers.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	switch {
	case choice.Message.Refusal != "" || resp.Reason == "content_filter":
		resp.Stop = providers.Refused
	case resp.Reason == "length":
		resp.Stop = providers.Truncated
	case resp.Reason == "stop" || resp.Reason == "tool_calls":
		resp.Stop = providers.Done
	}
	return resp, nil
}

func (m sdkModel) params(req providers.Request) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: m.name, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(req.System)}}
	if req.MaxTokens > 0 {
		p.MaxCompletionTokens = openai.Int(int64(req.MaxTokens))
	}
	if req.NoCalls {
		p.ToolChoice.OfAuto = openai.String("none")
	}
	for _, tool := range req.Tools {
		f := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		f.SetExtraFields(map[string]any{"parameters": tool.Schema})
		p.Tools = append(p.Tools, openai.ChatCompletionFunctionTool(f))
	}
	for _, message := range req.Messages {
		for _, result := range message.Results {
			p.Messages = append(p.Messages, openai.ToolMessage(result.Text, result.ID))
		}
		if message.Assistant {
			p.Messages = append(p.Messages, assistantTurn(message))
		} else if message.Text != "" {
			p.Messages = append(p.Messages, openai.UserMessage(message.Text))
		}
	}
	return p
}

func assistantTurn(message providers.Message) openai.ChatCompletionMessageParamUnion {
	turn := openai.AssistantMessage(message.Text)
	for _, call := range message.Calls {
		f := openai.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		f.Function.Name, f.Function.Arguments = call.Name, call.Arguments
		turn.OfAssistant.ToolCalls = append(turn.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: &f})
	}
	return turn
}

func newSDKModel(url string) sdkModel {
	return sdkModel{openai.NewClient(option.WithBaseURL(url), option.WithAPIKey("dummy")), "owl-9"}
}

func Example_wrapAnSDK() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}]}`, `{"findings": [{"id": "off-by-one", "isReal": true}]}`)
	}))
	defer server.Close()

	skeptic := providers.NewSkeptic(newSDKModel(server.URL), nil)
	ballots, err := panel.Of(skeptic).Convene(context.Background(), panel.Assignment{Task: panel.Hunt()}, nil)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(ballots[0].Findings[0].ID)
	// Output: off-by-one
}

func TestWrappedSDKConforms(t *testing.T) {
	modeltest.Run(t, func(t *testing.T, v modeltest.Vendor) providers.Model {
		return newSDKModel(wiretest.Serve(t, wiretest.Chat, v).URL)
	}, nil)
}
