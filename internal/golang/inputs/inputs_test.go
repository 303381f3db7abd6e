package inputs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

var library = testrepo.Files{"go.mod": "module m\ngo 1.22\n", "lib.go": `package m

import "io"

type Mode int

const (
	Fast Mode = iota
	Safe
)

type Option func(*Codec)

func WithMode(Mode) Option { return nil }

type Codec struct{ out io.Writer }

func New(out io.Writer, opts ...Option) (*Codec, error) { return nil, nil }

func (c *Codec) Indent(n uint8) *Codec { return c }

func (c *Codec) Decode(data []byte, into any) error { return nil }

func Map[S ~[]E, E any](s S, f func(E) E) S { return s }
`, "lib_test.go": `package m

import (
	"bytes"
	"os"
	"testing"
)

type base struct{ ID int }

type Item struct {
	base
	Name string ` + "`key:\"name,omitempty\"`" + `
	Tags map[string]*int
}

func decode(t *testing.T, data string, into any) {
	c, err := New(new(bytes.Buffer), WithMode(Safe))
	if err != nil {
		t.Fatal(err)
	}
	c.Indent(2).Decode([]byte(data), into)
}

func TestDecode(t *testing.T) {
	os.Remove("leftover")
	for _, row := range []struct{ name, data string }{{"one", "name: a"}, {"two", "name: b"}} {
		t.Run(row.name, func(t *testing.T) {
			var item Item
			decode(t, row.data, &item)
		})
	}
}
`}

func vocabulary(t *testing.T) (*inputs.Vocabulary, *graph.Program) {
	standard := inputs.Standard([]string{"io"})
	opts := graph.Options{Go: toolchain.Go{Exec: proc.Run}, Also: append(standard, "testing")}
	prog, err := graph.Load(t.Context(), testrepo.Write(t, t.TempDir(), library), opts)
	require.NoError(t, err)
	target := inputs.Target{Program: prog, Packages: prog.Packages, Standard: standard, From: "m"}
	for _, f := range prog.Funcs() {
		if f.Name == "Codec.Decode" || f.Name == "Map" {
			target.Entries = append(target.Entries, f.Obj)
		}
	}
	return inputs.NewVocabulary(target), prog
}

// The programs here are printed and type-checked, and never run.
func TestPrograms(t *testing.T) {
	v, prog := vocabulary(t)
	source := func(p inputs.Program) string {
		example, err := v.Example(p, inputs.Check{Name: "It"}, "m_test")
		require.NoError(t, err)
		return string(example.File)
	}

	t.Run("a test gives one for each row", func(t *testing.T) {
		require.Len(t, v.Seeds, 2)
		assert.Contains(t, source(v.Seeds[1]), `.Indent(2).Decode([]byte("name: b"), &item)`)
		assert.Contains(t, source(v.Seeds[1]), "m.WithMode(m.Safe)")
		assert.NotContains(t, source(v.Seeds[1]), "Remove")
	})

	t.Run("they are valid Go, and make values as callers do", func(t *testing.T) {
		g := inputs.NewGenerator(v)
		var printed, invalid []string
		for i := range 400 {
			p := g.Vary(v.Seeds[i%2])
			if i%3 == 0 {
				p = g.Fresh()
			}
			if len(p) == 0 || v.Encode(p) == nil {
				continue
			}
			text := source(p)
			printed = append(printed, text)
			fset := token.NewFileSet()
			file, err := parser.ParseFile(fset, "it_test.go", text, 0)
			require.NoError(t, err)
			if _, err := (&types.Config{Importer: prog}).Check("m_test", fset, []*ast.File{file}, nil); err != nil {
				invalid = append(invalid, err.Error()+"\n"+text)
			}
		}
		require.Greater(t, len(printed), 300)
		assert.Less(t, len(invalid), len(printed)/50, "the driver or the compiler drops these: %s", invalid[:min(len(invalid), 5)])
		all := strings.Join(printed, "")
		assert.Contains(t, all, "m.Map[[]int, int](")
		for _, odd := range []string{"m.Codec{}", "m.New(nil", "m.WithMode(1"} {
			assert.False(t, strings.Contains(all, odd), odd)
		}
	})
}
