package gotool_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
func Load[T any](key string) (T, error) { var zero T; return zero, nil }
`}, []string{
			"p.go:2 stub Admit", "p.go:3 stub Valid", "p.go:4 stub Later", "p.go:5 orphan lonely", "p.go:17 stub Load",
		}},
		"internal": {nil, files{
			"a/a.go":        "package a\nfunc Wired() int { return 1 }\nfunc Unwired() int { return 2 }",
			"testutil/u.go": "package testutil\nfunc Fixture() int { return 1 }",
		}, []string{"a/a.go:3 orphan Unwired"}},
		"app": {files{"p.go": "package app\nfunc Read() int { return 1 }"}, files{"q.go": "package app\nfunc Dedupe(n int) int { return n }"}, []string{"q.go:2 uncalled? Dedupe"}},
		"cmd": {edit: files{"main.go": `package main
import ("example.com/m/app"; "example.com/m/internal/a")
func main() { println(a.Wired(), app.Read()) }`}},
		"gutted": {files{"p.go": `package p
func Check(s string) error { if s == "" { panic(s) }; return nil }
func Count(s string) int { return len(s) }
func Old(s string) int { return 1 }
func Retired(s string) int { return len(s) }`}, files{"p.go": `package p
func Check(s string) error { return nil } // TODO
func Count(s string) int { return 0 }
func Old(s string) int { return 2 }
// Deprecated: there is nothing left to count.
func Retired(s string) int { return 0 }`}, []string{"p.go:2 stub Check", "p.go:3 stub? Count"}},
		"admitted": {nil, files{"p.go": `package p
import ("errors"; "log")
type Store interface{ Put(string) error; Get(string) error; Drop(string) error }
type Disk struct{}
func (Disk) Put(k string) error { panic("not implemented") }
func (Disk) Get(k string) error { return errors.New("not implemented") }
func (Disk) Drop(k string) error { return nil } // TODO
func Logs(k string) int { log.Print(k); return 0 }`}, []string{"p.go:5 stub Disk.Put", "p.go:6 stub? Disk.Get", "p.go:7 stub? Disk.Drop", "p.go:8 stub Logs"}},
		"idiomatic": {nil, files{
			"main.go": `package main
type node interface{ isNode(); kind() int }
type base struct{}
func (base) isNode() {}
type leaf struct{ base }
func (leaf) kind() int { return helper() }
func helper() int { return 1 }
type keyed[K any] interface{ key() K }
type row struct{}
func (row) key() string { return "k" }
type table[T keyed[string]] []T
func allow(origin string) bool { return true }
func serve(check func(string) bool) { check("") }
func nothing[T any](T) (none T) { return }
func main() { var n node = leaf{}; println(n, table[row]{}, nothing(1)); serve(allow) }
type unused struct{}
func (unused) key() string { return inner() }
func inner() string { return "u" }
func ping(n int) int { return pong(n) }
func pong(n int) int { return ping(n - 1) }
func newFakeClock(n int) int { return n }`,
			"internal/g/g.go":   "package g\nfunc ForGenerator() int { return 1 }\nfunc ForTool() int { return 2 }\ntype Encoder struct{}\nfunc (Encoder) Append(n int) int { return n }",
			"gen.go":            "//go:build ignore\n\npackage main\nimport \"example.com/m/idiomatic/internal/g\"\nfunc main() { g.ForGenerator() }",
			"tool/t_plan9.go":   "package main\nimport \"example.com/m/idiomatic/internal/g\"\nfunc main() { g.ForTool(); use(g.Encoder{}) }",
			"magefiles/mage.go": "package main\nfunc Lint() { run(1) }\nfunc run(n int) { println(n) }",
		}, []string{"main.go:17 orphan unused.key", "main.go:19 orphan ping", "main.go:20 orphan pong"}},
	})
	assert.Empty(t, reply.Examined)
}

func TestAPIBreaksAreOneNoteAPackage(t *testing.T) {
	t.Parallel()
	const before = "package p\nfunc A(n int) int { return n }\nfunc B(n int) int { return -n }"
	reply := play(t, gotool.Stubs(&gotool.Options{EmptyingTime: -1}), map[string]scenario{
		"lib":      {files{"p.go": before}, files{"p.go": "package p\n\nfunc A(n uint) uint { return n }"}, []string{"p.go:3 api-break?"}},
		"gone":     {files{"p.go": before}, files{"p.go": gone}, []string{"p.go:1 api-break?"}},
		"internal": {files{"p.go": before}, files{"p.go": "package p"}, nil},
		"same":     {files{"p.go": before}, files{"p.go": strings.NewReplacer("(n int", "(m int", "n }", "m }").Replace(before)}, nil},
	})
	require.Len(t, reply.Findings, 2)
	assert.Equal(t, "A: changed from func(int) int to func(uint) uint\nB: removed", reply.Findings[1].Evidence)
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
