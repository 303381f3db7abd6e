package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/openai"
)

const allClear = `{"findings": [], "attacks_that_failed": ["An empty slice."]}`

var (
	reads = providers.Response{Stop: providers.Done, Message: providers.Message{
		Calls: []providers.ToolCall{{ID: "c1", Name: "read_file", Arguments: `{"path":"m.go"}`}},
	}}
	change = panel.Assignment{Trees: panel.Trees{Head: testrepo.FS(testrepo.Files{"m.go": "package m\n"})}}
)

func says(text string) providers.Response {
	return providers.Response{Stop: providers.Done, Message: providers.Message{Text: text}}
}

func TestASchemaWaitsUntilToolsAreDone(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Chat, wiretest.Turns(reads, says("All my attacks failed."), says(allClear)))
	model := openai.New("owl-9", &openai.Options{BaseURL: server.URL, NoKey: true})
	skeptic := providers.NewSkeptic(model, &providers.Options{CacheDir: t.TempDir()})
	for range 2 {
		reply, err := skeptic.Attack(t.Context(), change)
		require.NoError(t, err)
		assert.Len(t, reply.FailedAttacks, 1)
		assert.Contains(t, reply.Notes[0], "restate")
	}
	sent := server.Requests()
	require.Len(t, sent, 3, "the rerun is from the cache")
	for i, r := range sent {
		assert.Contains(t, r.Body, `"tools"`)
		assert.Equal(t, i == 2, strings.Contains(r.Body, `"response_format"`), "request %d", i+1)
	}
	assert.Contains(t, sent[2].Body, "All my attacks failed.")
}

func TestAGatewayThatWantsResponses(t *testing.T) {
	const advice = `{"error":{"param":"reasoning_effort","message":"Function tools with reasoning_effort are not supported ` +
		`for owl-9 in /v1/chat/completions. Please use /v1/responses instead."}}`
	for name, c := range map[string]struct {
		api          openai.API
		hasResponses bool
		paths        string // of two reviews
		keepsTools   bool
	}{
		"it changes":           {0, true, "completions responses responses", true},
		"the API is fixed":     {openai.Chat, true, "completions completions completions", false},
		"there is no such API": {0, false, "completions responses completions completions completions", false},
	} {
		var paths []string
		var last string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			last = string(body)
			paths = append(paths, r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:])
			format := wiretest.Chat
			switch responses := r.URL.Path == "/v1/responses"; {
			case responses && !c.hasResponses:
				http.NotFound(w, r)
				return
			case responses:
				format = wiretest.Responses
			case strings.Contains(last, `"tools"`):
				http.Error(w, advice, http.StatusBadRequest)
				return
			}
			_, events := format(says(allClear))
			_, _ = io.WriteString(w, wiretest.Stream(events))
		}))
		model := openai.New("owl-9", &openai.Options{BaseURL: server.URL + "/v1", NoKey: true, API: c.api})
		for range 2 {
			reply, err := providers.NewSkeptic(model, nil).Attack(t.Context(), change)
			require.NoError(t, err, name)
			assert.Equal(t, c.keepsTools, len(reply.Notes) == 0, "%s: %q", name, reply.Notes)
		}
		server.Close()
		assert.Equal(t, c.paths, strings.Join(paths, " "), name)
		assert.Equal(t, c.keepsTools, strings.Contains(last, `"tools"`), name)
		assert.Contains(t, last, "json_schema", name)
	}
}

func TestChatLeavesOutTheStateOfAnotherAPI(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Chat, wiretest.Turns(says("ok")))
	cached := providers.Message{Assistant: true, Calls: reads.Calls, State: []byte(`[{"type":"reasoning"}]`)}
	_, err := openai.New("owl-9", &openai.Options{BaseURL: server.URL, NoKey: true}).
		Generate(t.Context(), providers.Request{Messages: []providers.Message{{Text: "?"}, cached}})
	require.NoError(t, err)
	assert.Contains(t, server.Requests()[0].Body, `"tool_calls"`)
}

func TestReasoningDetailsAreJoined(t *testing.T) {
	var stream strings.Builder
	for _, fragment := range []string{
		`{"type":"reasoning.text","index":0,"text":"Let","signature":"","format":"f"}`,
		`{"type":"reasoning.summary","index":1,"summary":"In "}`,
		`{"type":"reasoning.text","index":0,"text":" me look."}`,
		`{"type":"reasoning.summary","index":1,"summary":"short."}`,
		`{"type":"reasoning.text","index":0,"signature":"S"}`,
		`{"type":"reasoning.text","index":0,"text":"Again."}`,
		`{"type":"reasoning.encrypted","index":0,"data":"A"}`,
		`{"type":"reasoning.encrypted","index":0,"data":"B"}`,
	} {
		stream.WriteString(`data: {"choices":[{"delta":{"reasoning_details":[` + fragment + "]}}]}\n\n")
	}
	resp, err := generate(t, openai.Chat, stream.String()+`data: {"choices":[{"finish_reason":"stop"}],"usage":{"cost":{"total":0.5}}}`)
	require.NoError(t, err)
	var state struct {
		Details json.RawMessage `json:"reasoning_details"`
	}
	require.NoError(t, json.Unmarshal(resp.State, &state))
	assert.JSONEq(t, `[
		{"type":"reasoning.text","index":0,"text":"Let me look.","signature":"S","format":"f"},
		{"type":"reasoning.summary","index":1,"summary":"In short."},
		{"type":"reasoning.text","index":0,"text":"Again."},
		{"type":"reasoning.encrypted","index":0,"data":"A"},
		{"type":"reasoning.encrypted","index":0,"data":"B"}]`, string(state.Details))
	assert.InDelta(t, 0.5, resp.Usage.Cost, 0)
}
