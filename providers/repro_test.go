package providers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify"
)

// A parrot is a model that always gives one answer.
type parrot struct {
	answer   string
	requests int
}

func (*parrot) ID() string { return "parrot" }

func (p *parrot) Generate(context.Context, providers.Request) (providers.Response, error) {
	p.requests++
	return providers.Response{Message: providers.Message{Text: p.answer}, Stop: providers.Done}, nil
}

func TestAReproductionRunsAsItWasWritten(t *testing.T) {
	const madeUp, key = "Bearer expired-0000-aaaa-bbbb-cccc", "a-real-key-of-no-shape"
	t.Setenv("OPENAI_API_KEY", key)
	answer, err := json.Marshal(map[string]any{"findings": []any{map[string]any{
		"id": "expired", "title": "An expired token is accepted", "file": "auth.go", "location": "1", "isReal": true,
		"repro": panel.Reproduction{Path: "x_test.go", Test: "TestExpired", Content: madeUp + " " + key},
	}}})
	require.NoError(t, err)
	model, dir := &parrot{answer: string(answer)}, t.TempDir()
	review := func() (ran []string) {
		v := verify.Verifier{Panel: panel.Of(providers.NewSkeptic(model, &providers.Options{CacheDir: dir}))}
		v.Reproducer = verify.ReproducerFunc(func(_ context.Context, trial verify.Trial) (panel.Proof, string, error) {
			ran = append(ran, trial.Repro.Content)
			return panel.Reproduced, trial.Repro.Content, nil
		})
		snap := verify.SnapshotOf(nil, testrepo.FS(testrepo.Files{"auth.go": "package m\n"}))
		report, err := v.Review(t.Context(), snap, panel.Hunt())
		require.NoError(t, err)
		assert.Equal(t, verify.Fail, report.Outcome)
		text, err := json.Marshal(report)
		require.NoError(t, err)
		assert.NotContains(t, string(text), madeUp)
		return ran
	}
	for _, run := range []string{"live", "replayed"} {
		assert.Contains(t, review(), madeUp+" [masked]", run)
	}
	assert.Equal(t, 1, model.requests)
	entries := testrepo.Contents(t, dir)
	assert.NotContains(t, fmt.Sprint(entries), key)

	for name, content := range entries { // leave what the first release would have stored
		if strings.Contains(content, madeUp) {
			require.NoError(t, os.Remove(filepath.Join(dir, name)))
		}
	}
	assert.Empty(t, review(), "a masked test is not run")
}

func TestAPatchAndAClaimedFixAreRead(t *testing.T) {
	text := `{"findings": [{"id": "a", "isReal": true, "patch": "@@\n-a\n+b\n", "claimedFixed": true, "origin": "pre-existing"}]}`
	reply, err := providers.ParseReply([]byte(text), panel.Hunt())
	require.NoError(t, err)
	assert.Equal(t, "@@\n-a\n+b\n", reply.Findings[0].Patch)
	assert.True(t, reply.Findings[0].Promised)
	assert.Empty(t, reply.Findings[0].Origin)
}
