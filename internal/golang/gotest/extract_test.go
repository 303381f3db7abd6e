package gotest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

func TestExtractTakesWhatATestNeeds(t *testing.T) {
	const (
		head   = "//go:build slow\n\npackage p\n\n"
		wanted = "\nfunc TestA(t *testing.T) { var url box; _ = url.String(); _ = yaml.X }\n"
		box    = "\ntype box struct{}\n\nfunc (box) String() string { return fmt.Sprint(b) }\n\nconst (a = iota; b)\n"
	)
	files := []*syntax.File{
		syntax.Parse("a_test.go", []byte(head+`import ("net/url"; "testing"; "x.org/go-yaml/v3"; _ "embed")`+wanted+
			"func TestB(t *testing.T) { url.Parse(other) }")),
		syntax.Parse("box_test.go", []byte(head+`import "fmt"`+box+"var _ = gone")),
		syntax.Parse("other_test.go", []byte(head+"var other string")),
	}
	assert.Equal(t, map[string][]byte{
		"a_test.go":   []byte(head + "import \"testing\"\nimport \"x.org/go-yaml/v3\"\nimport _ \"embed\"\n" + wanted),
		"box_test.go": []byte(head + "import \"fmt\"\n" + box),
	}, gotest.Extract(files, "TestA/sub"))
}
