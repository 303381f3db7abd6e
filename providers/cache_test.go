package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
)

// TestAStoredCacheOpens reads an entry that version 1 wrote; never regenerate it.
// It goes below the public API, since an entry is keyed by the prompt, whose wording may change.
func TestAStoredCacheOpens(t *testing.T) {
	c := newCache("testdata/cache-v1", "some-model", panel.Assignment{Seat: "general", Attempt: 1, Part: 1}, Request{Messages: []Message{{Text: "A prompt."}}})
	want := Response{Message: Message{Text: "An answer."}, Stop: Done, Usage: panel.Usage{InputTokens: 3, OutputTokens: 2}}
	var got Response
	require.True(t, c.load(&got))
	assert.Equal(t, want, got)
}
