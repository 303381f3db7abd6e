package graph_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

func load(t *testing.T, files testrepo.Files, opts *graph.Options) *graph.Program {
	t.Helper()
	opts = cmp.Or(opts, &graph.Options{})
	opts.Go.Exec = proc.Run
	prog, err := graph.Load(t.Context(), testrepo.Write(t, t.TempDir(), files), *opts)
	require.NoError(t, err)
	return prog
}

func shapes(t *testing.T) testrepo.Files {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/shapes.txtar")
	require.NoError(t, err)
	files := testrepo.Files{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func find(t *testing.T, prog *graph.Program, name string) *graph.Func {
	t.Helper()
	for _, f := range prog.Funcs() {
		if f.String() == name {
			return f
		}
	}
	t.Fatalf("no function %s", name)
	return nil
}

// Each function in the archive is marked with its answer; no mark means called.
func TestAnswers(t *testing.T) {
	files := shapes(t)
	mark := regexp.MustCompile(`// (unreachable|possible)`)
	for _, opts := range []*graph.Options{nil, {FromSource: true}} {
		prog := load(t, files, opts)
		reach := prog.FromCommands()
		require.NoError(t, reach.Err())
		require.Greater(t, len(prog.Funcs()), 60)
		for _, f := range prog.Funcs() {
			want := "called"
			if m := mark.FindStringSubmatch(strings.Split(files[f.File], "\n")[f.Line-1]); m != nil {
				want = m[1]
			}
			assert.Equal(t, want, reach.Of(f).String(), "%s: %s", f, reach.Path(f))
		}
	}
}

func TestFromOutside(t *testing.T) {
	prog := load(t, shapes(t), nil)
	reach := prog.FromOutside()
	assert.Equal(t, graph.Called, reach.Of(find(t, prog, "lib.helper")))
	assert.Equal(t, graph.Possible, reach.Of(find(t, prog, "lib.hook")))
	assert.Equal(t, graph.Unreachable, reach.Of(find(t, prog, "lib.orphan")))
	assert.Equal(t, graph.Unreachable, reach.Of(find(t, prog, "hidden.Unused")))
}

func TestPathAndSites(t *testing.T) {
	prog := load(t, testrepo.Files{"go.mod": testrepo.GoMod, "main.go": `package main
type saver interface{ save() }
type disk struct{}
func (disk) save() { write() }
func write() { write() }
func dead() { write() }
func main() { var s saver = disk{}; s.save() }
`}, nil)
	reach, write := prog.FromCommands(), find(t, prog, "main.write")
	assert.Equal(t, "main.main (main.go:7) -> main.disk.save (main.go:7, through an interface) -> main.write (main.go:4)", reach.Path(write).String())
	sites := reach.Sites(write)
	require.Len(t, sites, 1)
	assert.Equal(t, 4, sites[0].Line)
}

func TestAFrameworkMayCallMethodsFromATemplate(t *testing.T) {
	for body, want := range map[string]graph.Answer{
		`web.HTML(web.H{"user": user{}})`: graph.Possible,
		`render(user{})`:                  graph.Possible,
		`web.JSON(web.H{"user": user{}})`: graph.Unreachable,
	} {
		prog := load(t, testrepo.Files{
			"go.mod":     testrepo.GoMod + "require example.com/web v0.0.0\nreplace example.com/web => ./web\n",
			"web/go.mod": "module example.com/web\ngo 1.24\n",
			"web/web.go": `package web
import "text/template"
type H map[string]any
var Page *template.Template
func JSON(data any) {}
func HTML(data any) { Page.Execute(nil, data) }`,
			"main.go": `package main
import "example.com/web"
type user struct{}
func (user) FullName() string { return "" }
func render(data any) { web.HTML(data) }
func main() { ` + body + " }",
		}, nil)
		assert.Equal(t, want, prog.FromCommands().Of(find(t, prog, "main.user.FullName")), body)
	}
}

func TestWorkspace(t *testing.T) {
	prog := load(t, testrepo.Files{
		"go.work":  "go 1.24\n\nuse (\n\t./a\n\t./b\n)\n",
		"a/go.mod": "module example.com/a\n\ngo 1.24\n", "a/main.go": "package main\n\nimport \"example.com/b\"\n\nfunc main() { b.F() }\n",
		"b/go.mod": "module example.com/b\n\ngo 1.24\n", "b/b.go": "package b\n\nfunc F() {}\n",
	}, nil)
	assert.Equal(t, graph.Called, prog.FromCommands().Of(find(t, prog, "b.F")))
}

func TestBrokenTrees(t *testing.T) {
	for source, want := range map[string]string{
		"package main\n\nfunc main() { missing(1).x[2] = y{z: 3} }\n":   "main.go:3:15: undefined: missing",
		"package main\n\nfunc main() { if }\n":                          "main.go:3",
		"package main\n\nimport _ \"example.com/m/no\"\nfunc main() {}": "example.com/m/no",
	} {
		prog := load(t, testrepo.Files{"go.mod": testrepo.GoMod, "main.go": source}, &graph.Options{Go: toolchain.Go{Env: []string{"GOPROXY=off"}}})
		assert.ErrorContains(t, prog.FromCommands().Err(), want)
	}
	_, err := graph.Load(t.Context(), t.TempDir(), graph.Options{Go: toolchain.Go{Exec: proc.Run}})
	assert.ErrorContains(t, err, "module")
}
