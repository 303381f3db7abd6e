package slice

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFind(t *testing.T) {
	even := func(n int) bool { return n%2 == 0 }
	first, found := Find([]int{1, 4, 2}, even)
	assert.True(t, found)
	assert.Equal(t, 4, first)
	first, found = Find([]int{1}, even)
	assert.False(t, found)
	assert.Zero(t, first)
}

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
