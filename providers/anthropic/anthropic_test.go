package anthropic_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
)

// What all back ends do alike is tested in internal/modelapi.

func TestEnvironment(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Anthropic, wiretest.Turns(providers.Response{Stop: providers.Done}))
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_API_KEY", "")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "")
	require.ErrorContains(t, anthropic.New("owl-9", nil).Ready(t.Context()), "set ANTHROPIC_API_KEY")

	for _, variable := range []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"} {
		t.Setenv(variable, "dummy")
		_, err := anthropic.New("owl-9", nil).Generate(t.Context(), providers.Request{Messages: []providers.Message{{Text: "?"}}})
		require.NoError(t, err)
	}
	sent := server.Requests()
	assert.Equal(t, "/v1/messages", sent[0].URI)
	assert.Equal(t, "2023-06-01", sent[0].Header.Get("Anthropic-Version"))
	assert.Equal(t, "Bearer dummy", sent[0].Header.Get("Authorization"))
	assert.Equal(t, "dummy", sent[1].Header.Get("X-Api-Key"))
	assert.Empty(t, sent[1].Header.Get("Authorization"))
}

func TestPromptCaching(t *testing.T) {
	usage := panel.Usage{InputTokens: 100, CachedTokens: 60, OutputTokens: 5}
	server := wiretest.Serve(t, wiretest.Anthropic, wiretest.Turns(providers.Response{Stop: providers.Done, Usage: usage, CacheWrites: 30}))
	req := providers.Request{Messages: []providers.Message{{Text: "shared", Cache: true}}}
	for range 6 {
		req.Messages = append(req.Messages, providers.Message{Assistant: true, Text: "a"}, providers.Message{Text: "q", Cache: true})
	}
	resp, err := anthropic.New("owl-9", &anthropic.Options{BaseURL: server.URL, NoKey: true}).Generate(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, usage, resp.Usage)
	assert.EqualValues(t, 30, resp.CacheWrites)

	body := server.Requests()[0].Body
	assert.Equal(t, 4, strings.Count(body, "cache_control"), "the API allows four marks")
	assert.Contains(t, body, `"text":"shared","cache_control"`)
}
