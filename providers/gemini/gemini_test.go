package gemini_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/gemini"
)

// What all back ends do alike is tested in internal/modelapi.

func TestEnvironmentAndBlockedPrompt(t *testing.T) {
	blocked := func(providers.Response) (wiretest.Object, []wiretest.Object) {
		return nil, []wiretest.Object{{"promptFeedback": wiretest.Object{"blockReason": "OTHER"}}}
	}
	server := wiretest.Serve(t, blocked, wiretest.Turns(providers.Response{}))
	t.Setenv("GOOGLE_GEMINI_BASE_URL", server.URL)
	t.Setenv("GOOGLE_GENAI_API_VERSION", "")
	t.Setenv("GEMINI_API_KEY", "")
	t.Setenv("GOOGLE_API_KEY", "")
	require.ErrorContains(t, gemini.New("owl-9", nil).Ready(t.Context()), "set GEMINI_API_KEY")

	t.Setenv("GOOGLE_API_KEY", "dummy")
	resp, err := gemini.New("models/owl-9", nil).Generate(t.Context(), providers.Request{Messages: []providers.Message{{Text: "?"}}})
	require.NoError(t, err)
	assert.Equal(t, providers.Refused, resp.Stop)

	sent := server.Requests()[0]
	assert.Equal(t, "/v1beta/models/owl-9:streamGenerateContent?alt=sse", sent.URI)
	assert.Equal(t, "dummy", sent.Header.Get("X-Goog-Api-Key"))
}
