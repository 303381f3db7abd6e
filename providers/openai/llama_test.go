package openai_test

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/openai"
	"github.com/crossexam/crossexam/verify"
)

const llamaKey = "dummy-llama-key"

// startLlama serves a tiny model on loopback until the test ends, and returns the address.
func startLlama(t *testing.T) string {
	program := os.Getenv("CROSSEXAM_LLAMA_SERVER")
	if program == "" {
		t.Skip("set CROSSEXAM_LLAMA_SERVER to the path of llama-server")
	}
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	require.NoError(t, os.WriteFile(model, tinyModel(), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	url := "http://" + free.Addr().String()
	_, port, _ := net.SplitHostPort(free.Addr().String())
	require.NoError(t, free.Close())

	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, "-m", model, "--host", "127.0.0.1", "--port", port, "--api-key", llamaKey,
		"-c", "16384", "-np", "1", "-t", "1", "--seed", "1", "--chat-template", "chatml", "--offline", "--no-webui")
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Log(log.String()[max(0, log.Len()-2000):])
		}
	})
	require.Eventually(t, func() bool {
		resp, err := http.Get(url + "/health")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	}, time.Minute, 100*time.Millisecond)
	return url
}

// TestLlamaServer runs against the real llama.cpp. The model's weights are
// random, so this proves the protocol, and nothing about the quality of a review.
func TestLlamaServer(t *testing.T) {
	url := startLlama(t)
	chat := openai.New("tiny", &openai.Options{BaseURL: url + "/v1", APIKey: llamaKey})
	review := func(t *testing.T, m providers.Model, opts *providers.Options, source string) panel.Ballot {
		v := verify.Verifier{Panel: panel.Of(providers.NewSkeptic(m, opts))}
		report, err := v.Review(t.Context(), verify.SnapshotOf(nil, testrepo.FS(testrepo.Files{"m.go": "package m\n" + source})), panel.Hunt())
		require.NoError(t, err)
		seat := report.Seats[0]
		t.Logf("%s; the seat is %s after %d attempts, with %+v: %s%v", report.Outcome, seat.Status, seat.Attempts, seat.Usage, seat.Error, seat.Notes)
		if seat.Status != panel.Answered {
			assert.Equal(t, verify.Escalate, report.Outcome)
		}
		return seat
	}

	t.Run("a review, and its rerun from the cache", func(t *testing.T) {
		// Random weights write JSON only under a schema, which is not sent beside tools.
		opts := &providers.Options{MaxSteps: -1, MaxTokens: 4000, CacheDir: t.TempDir()}
		first := review(t, chat, opts, "")
		require.Equal(t, panel.Answered, first.Status)
		assert.NotEmpty(t, first.Findings)
		assert.Greater(t, first.Usage.InputTokens, int64(3000))

		again := review(t, chat, opts, "")
		assert.Equal(t, first.Raw, again.Raw)
		assert.Zero(t, again.Usage)
	})
	t.Run("a checkup", func(t *testing.T) {
		checkup := providers.CheckSeat(t.Context(), providers.NewSkeptic(chat, &providers.Options{MaxSteps: -1, MaxTokens: 4000}))
		t.Log(checkup)
		assert.Regexp(t, `(?s)ok +key.*ok +schema.*failed +defect.*ok +cost`, checkup.String())
	})
	t.Run("a reply that is cut short", func(t *testing.T) {
		assert.Contains(t, review(t, chat, &providers.Options{MaxTokens: 2}, "").Error, "cut short")
	})
	t.Run("a context that overflows", func(t *testing.T) {
		assert.Contains(t, review(t, chat, nil, strings.Repeat("var _ = 1\n", 2000)).Error, "too large for the model's context")
	})
	t.Run("a wrong key", func(t *testing.T) {
		wrong := openai.New("tiny", &openai.Options{BaseURL: url + "/v1", APIKey: "wrong"})
		assert.Contains(t, review(t, wrong, nil, "").Error, "check OPENAI_API_KEY")
	})
	t.Run("one turn in each API", func(t *testing.T) {
		for _, whole := range []bool{false, true} {
			for name, m := range map[string]providers.Model{
				"chat":      openai.New("tiny", &openai.Options{BaseURL: url + "/v1", APIKey: llamaKey, NoStream: whole}),
				"responses": openai.New("tiny", &openai.Options{BaseURL: url + "/v1", APIKey: llamaKey, NoStream: whole, API: openai.Responses}),
				"messages":  anthropic.New("tiny", &anthropic.Options{BaseURL: url, APIKey: llamaKey, NoStream: whole}),
			} {
				resp, err := m.Generate(t.Context(), providers.Request{Messages: question.Messages, MaxTokens: 8})
				require.NoError(t, err, name)
				assert.NotEmpty(t, resp.Stop, "%s: %s", name, cmp.Or(resp.Reason, "no reason"))
				assert.NotEmpty(t, resp.Text, name)
				assert.Positive(t, resp.Usage.InputTokens, name)
			}
		}
	})
}
