package config_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify/config"
)

func TestCheckSeatUsesTheAPIInTheSettings(t *testing.T) {
	server := wiretest.Serve(t, wiretest.Responses, wiretest.Turns(providers.Response{
		Stop:    providers.Done,
		Message: providers.Message{Text: `{"findings": [{"file": "mean.go", "location": "9", "isReal": true}]}`},
	}))
	load := func(use, api string) (*config.Config, error) {
		settings := fmt.Sprintf("models: {gate: {use: %q, api: %s, noKey: true, baseURL: %q}}", use, api, server.URL)
		return config.Load(testrepo.FS(testrepo.Files{".crossexam.yaml": settings}))
	}
	c, err := load("openai:owl-9", "responses")
	require.NoError(t, err)
	checkup, err := c.CheckSeat(t.Context(), "gate")
	require.NoError(t, err)
	assert.True(t, checkup.OK(), checkup)
	assert.Equal(t, "/responses", server.Requests()[0].URI)

	_, err = load("openai:owl-9", "messages")
	require.ErrorContains(t, err, "chat, responses")
	_, err = load("gemini:owl-9", "chat")
	require.ErrorContains(t, err, "only an openai model")
}
