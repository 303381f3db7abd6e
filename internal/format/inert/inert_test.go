package inert

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextCannotAct(t *testing.T) {
	assert.Equal(t, "a\\x1b[2J\n\t\\u202e", Visible("a\x1b[2J\r\n\t\u202e"))
	assert.Equal(t, "a b", OneLine(" a\n\tb "))
	assert.Equal(t, " : :error ## [x] ## VSO[y] a::b", Disarm(" ::error ##[x] ##VSO[y] a::b"))
}

func TestJSONLosesNothing(t *testing.T) {
	const text = "\u202e \U000e0041 ##[error] \x1b"
	var out strings.Builder
	require.NoError(t, WriteJSON(&out, text))
	assert.Equal(t, out.String(), Disarm(Visible(out.String())))
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, text, back)
}
