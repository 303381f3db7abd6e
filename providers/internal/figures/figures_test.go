package figures_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/providers/internal/figures"
)

func read(t *testing.T, text string) (v figures.Value) {
	require.NoError(t, json.Unmarshal([]byte(text), &v))
	return v
}

func TestCount(t *testing.T) {
	for text, want := range map[string]int64{
		`10`: 10, `10.0`: 10, `1e1`: 10, `" 10"`: 10,
		`null`: 0, `-1`: 0, `"NaN"`: 0, `1e400`: 0, `1e19`: 0, `true`: 0, `[10]`: 0, `{}`: 0,
	} {
		assert.Equal(t, want, read(t, `{"details": {"cachedTokens": `+text+`}}`).Count("details", "cached_tokens"), text)
	}
	assert.Zero(t, read(t, `{"details": 3}`).Count("details", "cached_tokens"))
}

func TestDollars(t *testing.T) {
	for text, want := range map[string]float64{
		`0.5`: 0.5, `"0.5"`: 0.5, `{"input": 0.1, "total": 0.5}`: 0.5, `{"total_cost": 0.5}`: 0.5, `{"input": 0.1}`: 0, `"free"`: 0,
	} {
		assert.InDelta(t, want, read(t, text).Dollars(), 0, text)
	}
}
