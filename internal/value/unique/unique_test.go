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

func TestOfAndSorted(t *testing.T) {
	first := []int{3, 1, 3}
	assert.Equal(t, []int{3, 1, 2}, Of(first, []int{2, 1}))
	assert.Equal(t, []int{1, 2, 3}, Sorted(first, []int{2, 1}))
	assert.Equal(t, []int{1, 3}, Sorted(first))
	assert.Equal(t, []int{3, 1, 3}, first)
	assert.Nil(t, Of([]int{}))
	assert.Nil(t, Sorted([]int{}))
}

func TestTexts(t *testing.T) {
	assert.Equal(t, []string{"b", "a"}, Texts([]string{"b", " ", "a\n", " b", "a"}))
}
