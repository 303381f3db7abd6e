package openai_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/openai"
)

// What all back ends do alike is tested in internal/modelapi.

var question = providers.Request{Messages: []providers.Message{{Text: "?"}}}

func TestEnvironment(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Chat, wiretest.Turns(providers.Response{Stop: providers.Done}))
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1/?api-version=1")
	t.Setenv("OPENAI_API_KEY", "")
	require.ErrorContains(t, openai.New("owl-9", nil).Ready(t.Context()), "set OPENAI_API_KEY")

	t.Setenv("OPENAI_API_KEY", "dummy\n")
	require.ErrorContains(t, openai.New("", nil).Ready(t.Context()), "no model")
	require.ErrorContains(t, openai.New("owl-9", &openai.Options{BaseURL: "localhost:8080"}).Ready(t.Context()), "http://")
	for _, opts := range []*openai.Options{nil, {NoKey: true, Header: http.Header{"x-team": {"blue"}}}} {
		_, err := openai.New("owl-9", opts).Generate(t.Context(), question)
		require.NoError(t, err)
	}
	sent := server.Requests()
	assert.Equal(t, "/v1/chat/completions?api-version=1", sent[0].URI)
	assert.Equal(t, "Bearer dummy", sent[0].Header.Get("Authorization"))
	assert.JSONEq(t, `{"model":"owl-9","messages":[{"role":"user","content":"?"}],"stream":true,"stream_options":{"include_usage":true}}`, sent[0].Body)
	assert.Empty(t, sent[1].Header.Get("Authorization"))
	assert.Equal(t, "blue", sent[1].Header.Get("X-Team"))

	assert.NotEqual(t, openai.New("owl-9", nil).ID(), openai.New("owl-9", &openai.Options{Effort: "high"}).ID())
}

func generate(t *testing.T, api openai.API, body string) (providers.Response, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	defer server.Close()
	return openai.New("owl-9", &openai.Options{API: api, BaseURL: server.URL, NoKey: true, Attempts: 1}).Generate(t.Context(), question)
}

func TestLooseChatServers(t *testing.T) {
	resp, err := generate(t, openai.Chat, ": keep-alive\r\n\r\n"+`data:{"choices":[{"finish_reason":"stop","delta":{"reasoning_content":"hm",
data: "content":[{"type":"thinking","text":"no"},{"type":"text","text":"yes"}],
data: "tool_calls":[{"function":{"name":"f","arguments":{"a":1}},"extra_content":{"sig":"S"}},{"function":{"name":"g"}}]}}]}`)
	require.NoError(t, err)
	assert.Equal(t, "yes", resp.Text)
	assert.Equal(t, []providers.ToolCall{{ID: "call_0", Name: "f", Arguments: `{"a":1}`}, {ID: "call_1", Name: "g", Arguments: "{}"}}, resp.Calls)
	assert.Contains(t, string(resp.State), `"reasoning_content":"hm"`)
	assert.Contains(t, string(resp.State), `"extra_content":{"sig":"S"}`)
}

func TestRefusals(t *testing.T) {
	for api, body := range map[openai.API]string{
		openai.Chat:      `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"I cannot"}}]}`,
		openai.Responses: `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"I cannot"}]}]}`,
	} {
		resp, err := generate(t, api, body)
		require.NoError(t, err)
		assert.Equal(t, providers.Refused, resp.Stop)
		assert.Equal(t, "I cannot", resp.Text)
	}
	_, err := generate(t, openai.Responses, `data: {"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"oops"}}}`)
	assert.ErrorContains(t, err, "oops")
}
