package probe_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/crossexam/crossexam/contract/probe"
)

const library = `package m

import (
	"errors"
	"fmt"
	"os"
	"time"
)

var ErrEmpty = errors.New("empty")

func init() { Save("") }

func Save(text string) (uint8, error) {
	if text == "" {
		return 0, fmt.Errorf("save: %w", ErrEmpty) // return 7
	} else if text == "loud" && shout(text) {
		panic("too loud")
	}
	return uint8(len(text)), os.WriteFile("out.txt", []byte(text), 0o600)
}

func shout(text string) bool {
	fmt.Println("HEY", text)
	return true
}

func Misbehave(how string) {
outer:
	for {
		switch {
		case how == "exit":
			os.Exit(0)
		case how == "hang":
			time.Sleep(time.Hour)
		default:
			break outer
		}
	}
}

type oops struct{}

func (*oops) Error() string { return "oops" }

func TypedNil(n int) error {
	var err *oops
	if n > 0 {
		err = &oops{}
	}
	return err
}
`

func TestSubstantiveOnInputs(t *testing.T) {
	t.Parallel()
	const save = "symbol: Save"
	check(t, files{
		"m.go":      library,
		"m_test.go": "package m\nfunc TestMain(m *undefined) {}\n",
	}, &probe.Options{InputTimeout: 3 * time.Second},
		row{exists: save, want: green, evidence: "5 of the 5 statements", substantive: `imports: [os, strings], coverage_min: 1,
		  inputs: [{call: 'Save("abc")', want: 3}, {call: 'Save("")', want: 0}, {call: 'Save("loud")'}],
		  must_implement: ['writes:*.txt', error, panic, 'stdout:^HEY loud$', 'calls:shout', 'calls:os.WriteFile'],
		  must_not: ['stderr:.', 'stdout:PASS', 'calls:os.Exit'], branches: ['if text=="" {', too loud]`},
		row{exists: save, want: unsound, evidence: `Save("abc") = 3, nil, want 259`, substantive: `inputs: [{call: 'Save("abc")', want: 259}]`},
		row{exists: save, want: unsound, evidence: "3 of the 5 statements of Save ran, under the floor of 0.7; not run: m.go:16, m.go:18",
			substantive: `coverage_min: 0.7, inputs: [{setup: 'Save("")', call: 'Save("a")'}]`},
		row{exists: save, want: unsound, substantive: `inputs: [{setup: 'Save("a"); shout("")', call: 'Save("")'}],
		  must_implement: ['writes:out.txt', 'stdout:HEY', 'calls:shout'], must_not: [error], branches: [return 7, 'panic(']`,
			evidence: `the branch "return 7" is not in the code of Save
the branch "panic(" at m.go:18 did not run
writes:out.txt is required, but never occurred
stdout:HEY is required, but never occurred
calls:shout is required, but never occurred
error is forbidden, but Save("") returned the error "save: empty"`},
		row{exists: "symbols: [Save, Misbehave]", want: unsound, evidence: "panicked: too loud\nno input runs the real Misbehave", substantive: `inputs: [{call: 'Save("loud")'}]`},
		row{exists: save, want: unsound, evidence: "input-1-call:1", substantive: `inputs: [{call: 'Save(1)'}]`},
		row{exists: "symbol: Misbehave", want: unsound, evidence: "never returned", substantive: `inputs: [{call: 'Misbehave("")'}, {call: 'Misbehave("exit")'}]`},
		row{exists: "symbol: Misbehave", want: unsound, evidence: "time limit of 3s", substantive: `inputs: [{call: 'Misbehave("hang")'}]`},
		row{exists: "symbol: TypedNil", want: unsound, evidence: "(*m.oops)(nil), want nil", substantive: `inputs: [{call: 'TypedNil(0)', want: nil}]`},
		row{exists: "symbol: ErrEmpty", want: "pass unknown", substantive: "{}"},
	)
}

func TestSubstantiveUnderTests(t *testing.T) {
	t.Parallel()
	judge := func(_ context.Context, q probe.Question) (probe.Check, error) {
		switch {
		case q.Effect == "is kind":
			return probe.Check{}, errors.New("no idea")
		case strings.Contains(q.Source, "WriteFile") != q.Forbidden:
			return probe.Check{Status: probe.Pass}, nil
		}
		return probe.Check{Status: probe.Fail, Evidence: "it writes"}, nil
	}
	const save = "symbol: Save"
	check(t, files{
		"go.mod": "module example.com/m\n\ngo 1.16\n",
		"m.go":   library,
		"m_test.go": `package m
import "testing"
func TestSave(t *testing.T) {
	Save("a")
	TypedNil(1)
	defer func() { recover() }()
	Save("loud")
}`,
	}, &probe.Options{Judge: judge},
		row{exists: save, want: green, substantive: "coverage_min: 0.8, must_implement: [panic, 'calls:fmt.Println'], must_not: [error, 'calls:TypedNil']"},
		row{exists: save, want: unsound, evidence: "not run: m.go:16", substantive: "coverage_min: 0.9"},
		row{exists: "symbol: TypedNil", want: green, substantive: "must_implement: [error], must_not: [panic]"},
		row{exists: "symbol: Misbehave", want: unsound, evidence: "no test of its package runs Misbehave", substantive: "{}"},
		row{exists: "file: m.go", want: green, substantive: "{}"},
		row{exists: save, want: "pass unknown", evidence: "give inputs", substantive: "must_not: ['writes:*']"},
		row{exists: save, want: green, substantive: "must_implement: [touches the disk]"},
		row{exists: save, want: unsound, evidence: "it writes", substantive: "must_not: [touches the disk]"},
		row{exists: save, want: "pass unknown", evidence: "no idea", substantive: "must_implement: [is kind]"},
	)
}

func TestStubs(t *testing.T) {
	t.Parallel()
	tree := files{"m.go": `package m

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
)

type T struct{ n int }

func Empty() {}
func Constant(s string) int { return 3 }
func Quiet(s string) int { _ = len(s); n := len(strings.ToUpper("abc")); return n }
func Logs(s string) error { log.Printf("saving %s", s); return nil }
func Delegates(s string) int { return Constant(s) }
func Admits(s string) error {
	if s == "" {
		return errors.New("empty")
	}
	return fmt.Errorf("%s: not implemented", s)
}
func Panics(s string) int { println(s); panic("TODO") }
func (t T) Zero() (int, error) { return 0, nil }

func Version() string { return "1.2" }
func Greet(s string) { fmt.Println("TODO list of", s) }
func Pid(s string) int { return os.Getpid() }
func (t T) Get() int { return t.n }
func Partly(s string) error {
	if s == "a" {
		return nil
	}
	return errors.New("not implemented")
}
`, "m_test.go": "package m\nimport \"testing\"\nfunc TestAll(*testing.T) { Version(); Greet(\"\"); Pid(\"\"); T{}.Get(); Partly(\"a\") }\n"}
	var rows []row
	for name := range strings.FieldsSeq("Empty Constant Quiet Logs Delegates Admits Panics T.Zero") {
		rows = append(rows, row{exists: "symbol: " + name, substantive: "{}", want: unsound, evidence: "is a stub"})
	}
	for name := range strings.FieldsSeq("Version Greet Pid T.Get Partly T") {
		rows = append(rows, row{exists: "symbol: " + name, substantive: "{}", want: green})
	}
	check(t, tree, nil, rows...)
}

func TestBrokenBuild(t *testing.T) {
	t.Parallel()
	const message = "m.go:3:28: undefined: y"
	check(t, files{"m.go": "package m\n\nfunc F(x int) int { return y }\n"}, nil,
		row{exists: "symbol: F", substantive: "{}", want: unsound, evidence: message},
		row{wired: "entry_point: m.go, symbols: F", want: unwired, evidence: message},
		row{functional: "exit_code: 1", want: untested, evidence: message},
	)
}
