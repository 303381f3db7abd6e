package edit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

var (
	base = testrepo.FS(testrepo.Files{"a.go": `package p
const Limit, Same = 1, 2
type T struct{ Gone int }
func Edited(x int) int {
	x++
	return x
}
func Formatted() int { return f(1, 2) }
func Renamed() int { return 7 }
func Moved() int { return 8 }
`})
	head = testrepo.FS(testrepo.Files{"b.go": "package p\nfunc Moved() int { return 8 }", "a.go": `package p
const Limit, Same = 3, 2
type T struct{}
func Edited(x int) int {
	x++
	return -x
}
func Formatted() int {
	return f( // why
		1,
		2,
	)
}
func Called() int { return 7 }
var hook = func() { fresh() }
`})
	files = []edit.File{{Old: "a.go", New: "a.go"}, {New: "b.go"}}
)

func TestOnlyWhatWasWrittenHasChanged(t *testing.T) {
	var got []string
	for _, f := range edit.Functions(base, head, files) {
		for _, stmt := range f.Statements {
			got = append(got, fmt.Sprintf("%s new=%t %s", f.Name, f.IsNew(), f.File.Text(stmt)))
		}
	}
	assert.Equal(t, []string{"Edited new=false return -x", "hook new=true fresh()"}, got)
	assert.Equal(t, "Limit", edit.Values(base, head, files)[0].Name)
}

func TestASurfaceConcernsTheFilesThatUseIt(t *testing.T) {
	surface := edit.Surfaces(base, head, files)["."]
	assert.True(t, surface.Needed["fresh"])
	for use, want := range map[string]bool{"p.Renamed": true, "v.Gone": true, "p.Edited": false, "hook": false} {
		file := syntax.Parse("u.go", []byte("package u\nvar _ = "+use))
		assert.Equal(t, want, surface.Concerns(file, false), use)
	}
}
