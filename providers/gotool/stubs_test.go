package gotool_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/providers/gotool"
)

func TestNewFunctions(t *testing.T) {
	t.Parallel()
	reply := play(t, gotool.Stubs(&gotool.Options{EmptyingTime: -1}), map[string]scenario{
		"lib": {files{"p.go": "package p\nfunc before(n int) int { return n + 1 }"}, files{"p.go": `package p
func Admit(user string) error { return nil }
func Valid(s string) bool { _ = s; return true }
func Later() { panic("not implemented") }
func lonely(n int) int { return n * 2 }
func Library(n int) int { return used(n) }
func used(n int) int { return n * 3 }
func renamed(n int) int { return n + 1 }

type Sink interface{ Put(string) }
type Quiet struct{}
func (Quiet) Put(string) {}
func (Quiet) Name() string { return "quiet" }

// Hook is a no-op.
func Hook(int) {}
func Zero[T any](key string) (T, error) { var zero T; return zero, nil }
`}, []string{
			"p.go:2 stub Admit", "p.go:3 stub Valid", "p.go:4 stub Later", "p.go:5 orphan lonely", "p.go:17 stub Zero",
			"p.go:6 uncalled? Library", "p.go:12 uncalled? Quiet.Put", "p.go:13 uncalled? Quiet.Name", "p.go:16 uncalled? Hook",
		}},
		"internal": {nil, files{
			"a/a.go":        "package a\nfunc Wired() int { return 1 }\nfunc Unwired() int { return 2 }",
			"testutil/u.go": "package testutil\nfunc Fixture() int { return 1 }",
		}, []string{"a/a.go:3 orphan Unwired"}},
		"cmd": {edit: files{"main.go": "package main\nimport \"example.com/m/internal/a\"\nfunc main() { println(a.Wired()) }"}},
	})
	assert.Empty(t, reply.Examined)
}

var emptying = scenario{nil, files{
	"p.go": `package p
func Checked(n int) int{ return n + 1 }
func Ignored[T any](p T) (T, error) { return p, nil }
func Unrun(n int) (m int) { return n + 2 }
func ByImporter(n int) func() int { return func() int { return n } }
func Signal(done chan int) { close(done) }
`,
	"p_test.go": `package p
import ("testing"; "time")
func TestAll(t *testing.T) {
	done := make(chan int)
	Signal(done)
	select { case <-done: case <-time.After(time.Hour): }
	Ignored(1)
	ByImporter(1)
	if Checked(1) != 2 { t.Fail() }
}`,
	"u/u_test.go": "package u\nimport (\"testing\"; \"example.com/m/p\")\nfunc TestIt(t *testing.T) { p.ByImporter(1)() }",
}, []string{"p.go:3 pseudo-tested? Ignored", "p.go:4 untested? Unrun"}}

func TestEmptying(t *testing.T) {
	t.Parallel()
	play(t, gotool.Stubs(&gotool.Options{EmptyingTime: 5 * time.Minute}), map[string]scenario{"p": emptying})
}

func TestEmptyingThatRunsOutOfTimeClaimsNothing(t *testing.T) {
	t.Parallel()
	reply := play(t, gotool.Stubs(&gotool.Options{EmptyingTime: time.Nanosecond}), map[string]scenario{"p": {edit: emptying.edit, want: emptying.want[1:]}})
	assert.Contains(t, strings.Join(reply.Notes, " "), "stopped at its limit")
}

func TestInTheSandboxNothingAsksForAModule(t *testing.T) {
	testrepo.NeedSandbox(t)
	var requests atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	}))
	defer proxy.Close()
	t.Setenv("GOPROXY", proxy.URL)
	t.Setenv("GONOSUMDB", "*")
	const sum = " h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n"
	a := change(nil, files{
		"go.mod": testrepo.GoMod + "require example.com/named v1.0.0\n",
		"go.sum": "example.com/named v1.0.0" + sum + "example.com/named v1.0.0/go.mod" + sum,
		"p.go":   "package p\nimport \"example.com/named\"\nfunc Use(n int) int { return named.F(n) }",
	})

	_, _ = gotool.Stubs(&gotool.Options{Sandbox: true}).Skeptic.Attack(t.Context(), a)
	assert.Zero(t, requests.Load())
	_, _ = gotool.Stubs(nil).Skeptic.Attack(t.Context(), a)
	assert.NotZero(t, requests.Load(), "outside the sandbox the change does ask for the module")
}
