package repro_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
)

// runner builds with no network, as a sandbox does, and runs the tests of this file as they are.
var runner = repro.Runner{Hang: time.Minute, Confine: func(string) (build, run proc.Exec) {
	return func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		c.Env = append(c.Env, "GOPROXY=off")
		return proc.Run(ctx, c)
	}, proc.Run
}}

func goTest(body string) panel.Reproduction {
	return panel.Reproduction{Path: "it_test.go", Content: "package m\n\nimport (\"os\"; \"testing\")\n\n" +
		"var _ os.File\n\nfunc TestIt(t *testing.T) {\n" + body + "\n}\n"}
}

func TestOnlyARepeatedFailureInTheAccusedCounts(t *testing.T) {
	tree := testrepo.FS(testrepo.Files{"go.mod": testrepo.GoMod, "m.go": "package m\n\nfunc One() int { return 2 }\n"})
	for want, c := range map[string]struct {
		panel.Reproduction
		proof panel.Proof
	}{
		"TestIt fails":                {goTest("t.Fatal(One())"), panel.Reproduced},
		"failed only once in 3":       {goTest(`if os.Mkdir("once", 0o700) == nil { t.Fatal(One()) }`), panel.Invalid},
		"without running the accused": {goTest("t.Fatal()"), panel.Invalid},
		"declares no test TestOther":  {panel.Reproduction{Path: "x_test.go", Content: "package m", Test: "TestOther"}, panel.Invalid},
		"has no command":              {panel.Reproduction{Path: "x.py"}, panel.Invalid},
		"its command fails":           {panel.Reproduction{Command: []string{"grep", "return 1", "m.go"}}, panel.Reproduced},
	} {
		result := runner.Run(t.Context(), tree, accusing(c.Reproduction))
		require.NoError(t, result.Err)
		assert.Equal(t, c.proof, result.Proof, result.Detail)
		assert.Contains(t, result.Detail, want)
	}
}

// serveDependency serves a module example.com/dep, and returns its lines of go.sum.
func serveDependency(t *testing.T, requests *atomic.Int32) string {
	const prefix, goMod = "example.com/dep@v1.0.0/", "module example.com/dep\n"
	files := map[string]string{"go.mod": goMod, prefix + "go.mod": goMod, prefix + "dep.go": "package dep\n\nconst N = 2\n"}
	zipped := []string{prefix + "go.mod", prefix + "dep.go"}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range zipped {
		file, _ := writer.Create(name)
		_, _ = io.WriteString(file, files[name])
	}
	require.NoError(t, writer.Close())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answers := map[string]string{".mod": goMod, ".zip": archive.String(), ".info": `{"Version": "v1.0.0"}`}
		_, _ = io.WriteString(w, answers[path.Ext(r.URL.Path)])
	}))
	t.Cleanup(server.Close)
	t.Setenv("GOPROXY", server.URL)
	t.Setenv("GONOSUMDB", "example.com")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
	sum := func(names ...string) string {
		hash, _ := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(files[name])), nil
		})
		return hash
	}
	return "example.com/dep v1.0.0 " + sum(zipped...) + "\nexample.com/dep v1.0.0/go.mod " + sum("go.mod") + "\n"
}

func TestADependencyIsFetchedUnlessOffline(t *testing.T) {
	var requests atomic.Int32
	tree := testrepo.FS(testrepo.Files{
		"go.mod": testrepo.GoMod + "\nrequire example.com/dep v1.0.0\n", "go.sum": serveDependency(t, &requests),
		"m.go": "package m\n\nimport \"example.com/dep\"\n\nfunc One() int { return dep.N }\n",
	})
	try := func(r repro.Runner, test panel.Reproduction) repro.Result {
		result := r.Run(t.Context(), tree, accusing(test))
		require.NoError(t, result.Err)
		return result
	}
	offline := runner
	offline.Offline = true
	assert.Equal(t, panel.Invalid, try(offline, goTest("t.Fatal(One())")).Proof)
	assert.Zero(t, requests.Swap(0))

	assert.Equal(t, panel.Reproduced, try(runner, goTest("t.Fatal(One())")).Proof)
	assert.NotZero(t, requests.Swap(0))

	chosen := goTest("t.Fatal(One())")
	chosen.Content = strings.Replace(chosen.Content, `"os";`, `"os"; _ "example.com/chosen/by/the/seat";`, 1)
	assert.Equal(t, panel.Invalid, try(runner, chosen).Proof)
	assert.Zero(t, requests.Load(), "a seat cannot have a module of its choice looked up")
}
