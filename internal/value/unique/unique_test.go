package unique

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTakeNeverRepeats(t *testing.T) {
	names := Names{}
	var got []string
	for _, name := range []string{"a", "a-2", "a", "a", "a-2"} {
		got = append(got, names.Take(name))
	}
	assert.Equal(t, []string{"a", "a-2", "a-3", "a-4", "a-2-2"}, got)
}

func TestTexts(t *testing.T) {
	assert.Equal(t, []string{"b", "a"}, Texts([]string{"b", " ", "a\n", " b", "a"}))
}
