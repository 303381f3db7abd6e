package scope_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

func TestWhatAChangeAffects(t *testing.T) {
	test := func(pkg, body string) string {
		return "package " + pkg + "\nimport \"os\"\nfunc init() { " + body + " }"
	}
	files := testrepo.FS(testrepo.Files{
		"go.mod": testrepo.GoMod, "conf/a.json": "{}", "README.md": "", "lib/lib.go": "package lib",
		"user/u.go":       "package user\nimport _ \"example.com/m/lib\"",
		"user/u_test.go":  test("user", "os.Getpid()"),
		"far/f_test.go":   test("far", `os.ReadFile("../conf/a.json")`),
		"docs/d_test.go":  test("docs", `os.ReadFile("../README.md")`),
		"e2e/e_test.go":   test("e2e", `os.Getpid() /* exec.Command("go", "build", "../lib") */`),
		"aside/a_test.go": test("aside", `os.ReadFile("own.json")`),
	})
	for changed, want := range map[string][]string{
		"lib/lib.go":  {"e2e", "lib", "user"},
		"conf/a.json": {"docs", "e2e", "far"},
		"README.md":   {"docs", "e2e"},
		"go.mod":      {"aside", "docs", "e2e", "far", "lib", "user"},
	} {
		ctx, release := workspace.WithPool(t.Context())
		tree, err := scope.Open(ctx, "head", files, scope.Options{Changed: []string{changed}})
		require.NoError(t, err)
		modules, err := tree.Modules(ctx)
		require.NoError(t, err)
		var got []string
		for _, p := range modules[0].Affected() {
			got = append(got, p.Dir)
		}
		assert.Equal(t, want, got, changed)
		release()
	}
}

func TestLinksGiveAChangedFileOtherNames(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	tree := fstest.MapFS{"shared/a.go": {}, "p/a.go": link("../shared/a.go"), "q": link("p"), "shared/up": link("..")}
	assert.Equal(t, []string{"p/a.go", "q/a.go"}, scope.Aliases(tree, []string{"shared/a.go"})["shared/a.go"])
}

func TestTargetFor(t *testing.T) {
	for source, want := range map[string]string{
		"//go:build windows && e2e": "windows/amd64 -tags=mine,e2e",
		"//go:build !mine":          "linux/amd64",
		"//go:build !go1.5":         "",
	} {
		tree := testrepo.FS(testrepo.Files{"a.go": source + "\n\npackage p"})
		target, found := scope.TargetFor(tree, "a.go", []string{"linux/amd64", "windows/amd64"}, []string{"mine"})
		if assert.Equal(t, want != "", found, source) && found {
			assert.Equal(t, want, target.String())
		}
	}
}
