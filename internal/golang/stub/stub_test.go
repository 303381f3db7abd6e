package stub_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/stub"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// Each function is marked with its kind, and with whether its existence is dictated.
const source = `package p
import ("errors"; "log"; "net/http"; "os")
var ErrNotImplemented = errors.New("no")
var hook = callback
type config struct{ port int }
func empty() {} // Empty
func healthz(w http.ResponseWriter, r *http.Request) {} // Empty dictated
func callback(n int) bool { return true } // Idle dictated
func none[T any]() (z T) { return } // Zero dictated
func (config) Close() error { return nil } // Zero dictated
func logs(s string) int { log.Printf("%s", s); return 0 } // Idle
func quiets(s string) (err error) { _ = len(s); return err } // Idle
func delegates(s string) int { return logs(s) } // Canned
func defaults(s string) config { return config{port: 80} } // Canned
func refuses(s string) error { if s == "" { return errors.New("empty") }; return ErrNotImplemented } // Refuses
func panics(s string) { println(s); panic("TODO: later") } // Panics
func wraps() { empty() } // Canned
func sends(s string) { log.Print("TODO: not implemented") } // Idle
func guards(s string) error { if _, err := os.Stat(s); err != nil { return err }; return ErrNotImplemented } // Refuses
func opens(s string) (*os.File, error) { if s != "" { f, err := os.Open(s); return f, err }; return nil, ErrNotImplemented }
func skips(op byte) { log.Printf("%d is not implemented", op) }
func logRequest(s string) error { log.Print(s); return nil }
func warns(s string) { log.Print(s) }
func dies(s string) int { log.Fatal(s); return 0 }
func logger(s string) *log.Logger { return log.Default() }
func unreachable(n int) { panic("unreachable") }
func swallow() { _ = recover() }
func version() string { return "1" }
func pid(s string) int { return os.Getpid() }
func asks(err error) bool { return errors.Is(err, ErrNotImplemented) }
func partly(s string) error { if s == "a" { return nil }; return ErrNotImplemented }
`

func TestKinds(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": testrepo.GoMod, "p.go": source})
	prog, err := graph.Load(t.Context(), dir, graph.Options{Go: toolchain.Go{Exec: proc.Run}})
	require.NoError(t, err)
	require.NoError(t, prog.Packages[0].Err)
	kinds := map[string]stub.Kind{
		"Empty": stub.Empty, "Zero": stub.Zero, "Idle": stub.Idle, "Canned": stub.Canned, "Refuses": stub.Refuses, "Panics": stub.Panics,
	}
	require.Len(t, prog.Funcs(), strings.Count(source, "\nfunc "))
	for _, f := range prog.Funcs() {
		_, mark, _ := strings.Cut(strings.Split(source, "\n")[f.Line-1], "// ")
		kind, dictated := strings.CutSuffix(mark, " dictated")
		assert.Equal(t, kinds[kind], stub.Of(prog, f, false), f.Name)
		assert.Equal(t, dictated, stub.Dictated(prog, f), f.Name)
	}
}

func TestOnlySuspiciousEditsNeedTypes(t *testing.T) {
	decl := func(body string) syntax.Decl {
		return syntax.Parse("p.go", []byte("package p\nfunc f(n int) int {\n"+body+"\n}")).Funcs()[0]
	}
	for body, want := range map[string]bool{
		"return 0":                      true,
		"log.Print(n); return 0":        true,
		"check(n); panic(\"TODO\")":     true,
		"return other(n) // TODO":       true,
		"return n + 2":                  false,
		"m := n * 2; return m":          false,
		"store(n); return 0":            false,
		"return use(context.TODO(), n)": false,
	} {
		assert.Equal(t, want, stub.MayBeGutted(decl("return n + 1"), decl(body)), body)
	}
	assert.False(t, stub.MayBeGutted(decl("return 1"), decl("return 0")), "it did nothing before either")
}
