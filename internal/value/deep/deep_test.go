package deep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type node struct {
	Words  []string
	Next   *node
	hidden string
}

func TestMapReachesEveryStringAndSharesNothing(t *testing.T) {
	build := func(a, b string) node {
		return node{Words: []string{a}, Next: &node{Words: []string{b}}, hidden: "h"}
	}
	original := build("a", "b")
	assert.Equal(t, build("A", "B"), Map(original, strings.ToUpper))
	Copy(original).Next.Words[0] = "changed"
	assert.Equal(t, build("a", "b"), original)
}

func TestCopyKeepsNilAndEmptyApart(t *testing.T) {
	assert.Nil(t, Copy(node{}).Words)
	assert.NotNil(t, Copy(node{Words: []string{}}).Words)
}
