package oracle

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/gemini"
)

func TestGemini(t *testing.T) {
	ours := func(url string, stream bool) providers.Model {
		return gemini.New(model, &gemini.Options{APIKey: key, BaseURL: url, NoStream: !stream, Version: "v1", Effort: "high", Temperature: new(0.5)})
	}
	agree(t, wiretest.Gemini, []string{"X-Goog-Api-Key"}, ours, func(t *testing.T, url string, stream bool) (readings []reading) {
		client, err := genai.NewClient(t.Context(), &genai.ClientConfig{APIKey: key, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: url, APIVersion: "v1"}})
		require.NoError(t, err)
		config := &genai.GenerateContentConfig{
			SystemInstruction: genai.NewContentFromText(system, genai.RoleUser), MaxOutputTokens: maxTokens, Temperature: new(float32(0.5)),
			ResponseMIMEType: "application/json", ResponseJsonSchema: object(answerSchemaText),
			ThinkingConfig: &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevelHigh},
			Tools:          []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: tool, Description: toolText, ParametersJsonSchema: object(toolSchemaText)}}}},
		}
		contents := genai.Text(shared + "\n" + own)
		for range turns {
			var r reading
			turn := &genai.Content{Role: genai.RoleModel}
			for _, c := range generate(t, client, contents, config, stream) {
				u := c.UsageMetadata
				r.Text, r.Reason, r.Model = r.Text+textOf(c), string(c.Candidates[0].FinishReason), c.ModelVersion
				r.Usage = panel.Usage{InputTokens: int64(u.PromptTokenCount), OutputTokens: int64(u.TotalTokenCount - u.PromptTokenCount), CachedTokens: int64(u.CachedContentTokenCount)}
				for _, call := range c.FunctionCalls() {
					r.Calls = append(r.Calls, providers.ToolCall{ID: call.ID, Name: call.Name, Arguments: wiretest.JSON(call.Args)})
				}
				turn.Parts = append(turn.Parts, c.Candidates[0].Content.Parts...)
			}
			readings = append(readings, r)
			config.ToolConfig = &genai.ToolConfig{FunctionCallingConfig: &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone}}
			contents = append(contents, turn, genai.NewContentFromParts([]*genai.Part{
				{FunctionResponse: &genai.FunctionResponse{ID: "c1", Name: tool, Response: map[string]any{"output": result}}},
				{FunctionResponse: &genai.FunctionResponse{ID: "c2", Name: tool, Response: map[string]any{"error": failure}}},
				genai.NewPartFromText(lastWord),
			}, genai.RoleUser))
		}
		return readings
	})
}

// textOf is the SDK's Text, less the warning that it logs where there are calls.
func textOf(c *genai.GenerateContentResponse) (text string) {
	for _, part := range c.Candidates[0].Content.Parts {
		if !part.Thought {
			text += part.Text
		}
	}
	return text
}

func generate(t *testing.T, client *genai.Client, contents []*genai.Content, config *genai.GenerateContentConfig, stream bool) (chunks []*genai.GenerateContentResponse) {
	if !stream {
		c, err := client.Models.GenerateContent(t.Context(), model, contents, config)
		require.NoError(t, err)
		return append(chunks, c)
	}
	for c, err := range client.Models.GenerateContentStream(t.Context(), model, contents, config) {
		require.NoError(t, err)
		chunks = append(chunks, c)
	}
	return chunks
}
