package source_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/repo/source"
)

func TestLocate(t *testing.T) {
	const code = "package p\n\nfunc A() int {\n\treturn 1 + 2\n}\n\nfunc B() {}\n"
	index := source.NewIndex(
		testrepo.FS(testrepo.Files{"p/a.go": code + "\nfunc C() { removed() }\n"}),
		testrepo.FS(testrepo.Files{"p/a.go": code, "s.py": "x = 1\ndef total(xs):\n"}),
		map[string]string{"p/a.go": "p/a.go"})
	for citation, want := range map[source.Citation]string{
		{File: "b/p/a.go", Line: 4}:                  "p/a.go:4 A",
		{File: "a.go", Line: 1, Quote: "return 1+2"}: "p/a.go:4 A",
		{Quote: "return 1 + 2"}:                      "p/a.go:4 A",
		{File: "p/a.go", Line: 99, Location: "in B"}: "p/a.go:7 B",
		{File: "p/a.go", Quote: "removed()"}:         "p/a.go:7 C",
		{File: "s.py", Location: "total"}:            "s.py:2 ",
	} {
		place, err := index.Locate(citation)
		require.NoError(t, err, citation)
		assert.Equal(t, want, fmt.Sprintf("%s:%d %s", place.File, place.Line, place.Function), citation)
	}
	for _, citation := range []source.Citation{{}, {File: "../p/a.go", Line: 1}, {File: "p/a.go", Line: 99}} {
		_, err := index.Locate(citation)
		assert.Error(t, err, citation)
	}
}
