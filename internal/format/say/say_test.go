package say

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNumbers(t *testing.T) {
	assert.Equal(t, "0 tests", Count(0, "test"))
	assert.Equal(t, "1 test", Count(1, "test"))
	assert.Equal(t, "2 vetoes", Plural(2, "veto", "vetoes"))
}

func TestLists(t *testing.T) {
	list := []string{"a", "b", "c"}
	assert.Equal(t, "a, b, c", Some(list, 3))
	assert.Equal(t, "a, b and 1 more", Some(list, 2))
	assert.Equal(t, list, First(list, 3))
	assert.Equal(t, []string{"a", "and 2 more"}, First(list, 1))
	assert.Equal(t, []string{"a", "b", "c"}, list)
	assert.Equal(t, "a: b", Join(": ", "", "a", "", "b"))
}
