package slice

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoneChangesItsInput(t *testing.T) {
	words := []string{"a b", "", "c"}
	filled := func(s string) bool { return s != "" }
	assert.Equal(t, []string{"a b", "c"}, Filter(words, filled))
	assert.Equal(t, 2, Count(words, filled))
	assert.Equal(t, []string{"A B", "", "C"}, Map(words, strings.ToUpper))
	assert.Equal(t, []string{"a", "b", "c"}, FlatMap(words, strings.Fields))
	assert.Equal(t, []string{"a b", "", "c"}, words)
	assert.Nil(t, Map(nil, strings.ToUpper))
}
