package syntax_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/golang/syntax"
)

const sample = `//go:build a && !b

package p

import "fmt"

var x, y = 1, 2

func (c *Cart[T]) Total() {
again:
	if x > 0 {
		helper()
	} else if y > 0 {
		goto again
	}
}

func helper() { fmt.Println() }
func damaged( {
`

func TestADamagedFileDeclaresWhatCanBeRead(t *testing.T) {
	file := syntax.Parse("p.go", []byte(sample))
	assert.Error(t, file.Err)
	assert.Equal(t, []string{"a", "b"}, file.Tags())
	var got []string
	for _, d := range file.Decls()[:5] {
		got = append(got, fmt.Sprint(d.Kind, " ", d.Name, ":", d.Line()))
	}
	assert.Equal(t, []string{`import "fmt":5`, "var x:7", "var y:7", "func Cart.Total:9", "func helper:18"}, got)
}

func TestStatementsAndWhatTheyReach(t *testing.T) {
	file := syntax.Parse("p.go", []byte(sample))
	total := file.Funcs()[0]
	var heads []string
	for _, stmt := range syntax.Statements(total.Node) {
		heads = append(heads, file.Between(stmt.Pos(), syntax.HeadEnd(stmt)))
	}
	assert.Equal(t, []string{"if x > 0 ", "helper()", "if y > 0 ", "goto again"}, heads)

	index := syntax.Index{}
	index.Add(file)
	assert.True(t, index.Reach(total)["Println"])
	assert.False(t, index.Reach(total)["damaged"])
}
