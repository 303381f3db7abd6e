package peek

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFile(t *testing.T) {
	tree := fstest.MapFS{"a": {Data: []byte("abc")}}
	for limit, want := range map[int64]string{2: "ab", 4: "abc"} {
		data, err := File(tree.Open, "a", limit)
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
	}
	_, err := File(tree.Open, "b", 1)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
