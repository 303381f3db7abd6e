package gotool_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
)

// twoSided returns the change that is written within files as «before|after».
func twoSided(all files) panel.Assignment {
	base, edit := files{}, files{}
	for name, text := range all {
		before, after := "", ""
		for {
			shared, rest, found := strings.Cut(text, "«")
			before, after = before+shared, after+shared
			if !found {
				break
			}
			choice, rest, _ := strings.Cut(rest, "»")
			old, edited, _ := strings.Cut(choice, "|")
			before, after, text = before+old, after+edited, rest
		}
		if base[name] = before; after != before {
			edit[name] = after
		}
	}
	return change(base, edit)
}

// compareSides returns the differential witness's reply, with each finding as "rule name".
func compareSides(t *testing.T, a panel.Assignment) (reply panel.Reply, found []string) {
	t.Helper()
	testrepo.NeedSandbox(t)
	seat := gotool.Differential(&gotool.Options{Inputs: 8000, SearchTime: 10 * time.Minute})
	reply, err := seat.Skeptic.Attack(t.Context(), a)
	require.NoError(t, err)
	assert.Empty(t, reply.Examined, "it vouches for nothing")
	for _, f := range reply.Findings {
		rule := f.Rule
		if f.Suspected {
			rule += "?"
		}
		found = append(found, rule+" "+f.Location)
		t.Logf("%s: %s\n%s", f.Title, f.Note, f.Evidence)
	}
	t.Log(reply.Notes)
	return reply, found
}

func TestDifferencesComeWithTestsThatTellTheSidesApart(t *testing.T) {
	all := files{"go.mod": "module m\n\ngo 1.18\n", "lib.go": `package m

import (
	"net/http"
	"reflect"
)

func Last[T any](xs []T, n int) []T {
	if n < 0 {
		n = 0
	}«
	if n > len(xs) {
		n = len(xs)
	}|»
	return xs[len(xs)-n:]
}

var rates = map[string]int{"kiwi": «7|8», "pear": 3}

func Rate(fruit string) int { return rates[fruit] }

type Once struct{ seen map[string]bool }

func NewOnce() *Once { return &Once{seen: map[string]bool{}} }

func (o *Once) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if o.seen[r.URL.Path] {
		w.WriteHeader(«409|410»)
	}
	o.seen[r.URL.Path] = true
}

func Column(v any) string {
	t := reflect.TypeOf(v)
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return ""
	}
	if tag := t.Field(0).Tag.Get("db"); tag != "" {
		return tag
	}
	return «t.Field(0).Name|""»
}
`, "lib_test.go": `package m

import "testing"

type user struct {
	Name string ` + "`db:\"name\"`" + `
}

func TestColumn(t *testing.T) {
	for _, c := range []struct{ value any; want string }{{user{}, "name"}, {1, ""}} {
		if Column(c.value) != c.want {
			t.Error(c)
		}
	}
}
`}
	a := twoSided(all)

	reply, found := compareSides(t, a)

	require.ElementsMatch(t, []string{
		"new-crash Last", "output-changed? Rate", "output-changed? Once.ServeHTTP", "output-changed? Column",
	}, found)
	assert.True(t, reply.Findings[1].Refer, "no test pins it")
	again, _ := compareSides(t, a)
	assert.Equal(t, reply.Findings, again.Findings, "one change gives one report")

	base := t.TempDir()
	require.NoError(t, os.CopyFS(base, a.Trees.Base))
	for _, f := range reply.Findings {
		assert.Less(t, strings.Count(f.Repro.Content, "\n"), 25, f.Repro.Content)
		testrepo.Write(t, base, files{f.Repro.Path: f.Repro.Content})
	}
	goTest := func(args ...string) error {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"test"}, args...)...)
		cmd.Dir = base
		return cmd.Run()
	}
	require.NoError(t, goTest("-c", "-o", "base.test"), "they build beside the package's own tests")
	head, _ := fs.ReadFile(a.Trees.Head, "lib.go")
	testrepo.Write(t, base, files{"lib.go": string(head)})
	require.NoError(t, goTest("-c", "-o", "head.test"))
	for _, f := range reply.Findings {
		assert.Zero(t, runConfined(t, filepath.Join(base, "base.test"), f.Repro.Test), f.Repro.Content)
		assert.NotZero(t, runConfined(t, filepath.Join(base, "head.test"), f.Repro.Test), f.Repro.Content)
	}
}

func runConfined(t *testing.T, binary, test string) (exitCode int) {
	program, err := witness.Bubblewrap{}.Load(t.Context(), binary)
	require.NoError(t, err)
	defer program.Close()
	out, err := program.Run(t.Context(), witness.Execution{Args: []string{"-test.run=" + test}})
	require.NoError(t, err)
	return out.ExitCode
}

func TestWhatKeepsItsBehaviourIsQuiet(t *testing.T) {
	a := twoSided(files{"lib.go": `package m

import (
	"errors"
	"time"
)

func Fee(cents int) bool { return «cents >= 73150|73149 < cents» }

func Port(n int) error {
	if n < 1 {
		return errors.New("«bad port|a port starts at 1»")
	}
	return nil
}

type PortError struct{ Port int }

func (e PortError) Error() string { return "«bad port|no such port»" }

func Keys(m map[string]int) (keys []string) {
	for «k|k, _» := range m {
		keys = append(keys, k)
	}
	return keys
}

func Now() int64 { return time.Now().UnixNano()«| + 0» }

func first(s string) byte {«
	if s == "" {
		return 0
	}|»
	return s[0]
}

func Initial(s string) byte {
	if s == "" {
		return '?'
	}
	return first(s)
}

func Drain(c chan int) int { return «<-c|0 + <-c» }
`, "lib_test.go": `package m

import "testing"

func TestPortError(t *testing.T) {
	if Initial(PortError{1}.Error()) == 0 || Initial(Port(0).Error()) == 0 {
		t.Fail()
	}
}
`})
	a.Subject.Preserves = true

	reply, found := compareSides(t, a)

	require.Len(t, found, 2)
	for _, f := range reply.Findings {
		assert.Equal(t, gotool.RuleNotCompared, f.Rule)
		assert.True(t, f.Escalates)
	}
	assert.Contains(t, reply.Findings[0].Title+reply.Findings[0].Evidence, "Now"+"its results are not the same twice")
	assert.Contains(t, reply.Findings[1].Title, "Drain")
}

func TestWhatTheSearchLeavesOutIsNotCalledPreserved(t *testing.T) {
	a := twoSided(files{
		"go.mod":     "module m\n\ngo «1.21|1.22»\n",
		"words.txt":  "«a|b»",
		"notes.txt":  "«a|b»",
		"m_plan9.go": "package m\n\nfunc Sep() string { return «`/`|`:`» }\n",
		"a_plan9.go": "package m\n\n«|// Root is the top.\n»func Root() string { return `/` }\n",
		"lib.go": `package m

import _ "embed"

//go:embed words.txt
var Words string

type Level int
«
func (Level) String() string { return "level" }|»

type Item struct {
	Name string "json:\"«name|title»\""
}
«|
type Fresh struct {
	Name string "json:\"name\""
}

func (Fresh) String() string { return "" }

func init() {}»

func Check(s string) bool {
	if len(s)*len(s) == 2 {
		return «true|!false»
	}
	return «s == ""|len(s) == 0»
}
`,
	})
	a.Subject.Preserves = true

	reply, _ := compareSides(t, a)

	var named []string
	for _, f := range reply.Findings {
		assert.True(t, f.Escalates)
		named = append(named, strings.TrimPrefix(f.Title, "Base and head were not compared on "))
	}
	assert.ElementsMatch(t, []string{"go.mod", "words.txt", "m_plan9.go", "Level.String", "Item", "init"}, named)
	assert.Contains(t, strings.Join(reply.Notes, "\n"), "were not compared: 1, the first at lib.go:")
}

func TestAWaiverOfOneCrashCoversNoOther(t *testing.T) {
	testrepo.NeedSandbox(t)
	source := func(first, last string) files {
		const text = "package p\n\nfunc Ends(s string) (a, b byte) {\n\tif %s {\n\t\ta = s[0]\n\t}\n" +
			"\tif %s {\n\t\tb = s[len(s)-1]\n\t}\n\treturn a, b\n}\n"
		return files{"p.go": fmt.Sprintf(text, first, last)}
	}
	const guard = `s != ""`
	seat := only(gotool.Differential(nil)).With(gotool.Vet(nil))
	first := review(t, seat, verify.Request{}, source(guard, guard), source("true", guard))
	require.Len(t, first.Confirmed, 1)
	waivers := []verify.Waiver{{Reason: "Never empty.", Finding: first.Confirmed[0].Finding}}
	outcome := func(head files) verify.Outcome {
		base := source(guard, guard)
		base["go.mod"] = testrepo.GoMod
		v := verify.Verifier{Panel: seat, Terms: verify.Terms{Waivers: waivers}}
		report, err := v.Run(t.Context(), verify.Request{Dir: testrepo.New(t, base, head), Base: "HEAD~1"})
		require.NoError(t, err)
		return report.Outcome
	}
	assert.Equal(t, verify.Pass, outcome(source("len(s) >= 0", guard)))
	assert.Equal(t, verify.Fail, outcome(source(guard, "true")))
}

func TestACrashOnInputThatNoCallerPassesFailsNothing(t *testing.T) {
	_, found := compareSides(t, twoSided(files{"go.mod": "module m\n\ngo 1.24\n", "lib.go": `package m

import "m/internal/text"

type Stack struct{ items []int }

func NewStack(size int) *Stack { return &Stack{«|items: make([]int, 0, size)»} }

type Log struct{ lines int }

type Server struct {
	Name string
	Log  *Log
}

func (s Server) Greet() string {«|
	s.Log.lines++»
	return s.Name
}

func Half(n uint8) uint8 {«|
	if n%2 == 1 {
		panic("odd")
	}»
	return n / 2
}

func Initial(s string) byte {
	if s == "" {
		return '?'
	}
	return text.First(s)
}
«|
func Second(s string) byte { return s[1] }»
`, "internal/text/text.go": `package text

func First(s string) byte {«
	if s == "" {
		return 0
	}|»
	return s[0]
}
`}))

	assert.Contains(t, found, "new-crash? Second")
	assert.Contains(t, found, "output-changed? First")
	for _, line := range found {
		assert.Contains(t, line, "?")
	}
}

func TestStateThatOnlyAGetterShows(t *testing.T) {
	var setters strings.Builder
	for _, letter := range "ABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		for i := range 6 {
			fmt.Fprintf(&setters, "func (q *Query) Set%c%d(n int) { q.limit = n }\n", letter, i)
		}
	}
	_, found := compareSides(t, twoSided(files{"go.mod": "module m\n\ngo 1.24\n", "lib.go": `package m

type Query struct {
	words []string
	limit int
}

func NewQuery() *Query { return &Query{} }

func (q *Query) Read(words []string) {«|
	if len(words) == 0 {
		return
	}»
	q.words = words
}

func (q *Query) Count() int { return len(q.words) }
` + setters.String()}))

	assert.Equal(t, []string{"output-changed? Query.Read"}, found)
}

func TestACrashIsShownOnceBesideANewFunction(t *testing.T) {
	_, found := compareSides(t, twoSided(files{"go.mod": "module m\n\ngo 1.24\n", "lib.go": `package m

func Mean(sum, n int) int {«
	if n == 0 {
		return 0
	}|»
	return sum / n
}
«|
func Twice(n int) int { return 2 * n }»
`}))

	assert.Equal(t, []string{"new-crash Mean"}, found)
}

func TestAnImporterThatCannotStartHidesNothing(t *testing.T) {
	_, found := compareSides(t, twoSided(files{
		"go.mod": "module m\n\ngo 1.24\n",
		"lib.go": "package m\n\nfunc Half(n int) int { return «n / 2|n >> 1» }\n",
		"app/app.go": `package app

import (
	"m"
	"os"
)

func init() { os.Exit(1) }

func Quarter(n int) int { return m.Half(m.Half(n)) }
`,
	}))

	assert.Equal(t, []string{"output-changed? Half"}, found)
}

func TestTargetsThatMisbehaveCostOnlyTheirShare(t *testing.T) {
	canary := filepath.Join(testrepo.Write(t, t.TempDir(), files{"canary": "x"}), "canary")

	reply, found := compareSides(t, twoSided(files{"lib.go": `package m

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
)

func Exit() { os.Exit(«3|4») }

func Block() { <-make(chan «int|bool») }

func Flood() {
	for {
		fmt.Println("«x|y»")
	}
}

func Fork() {
	for {
		exec.Command("sleep", "«60|61»").Start()
	}
}

func Eat() {
	for held := [][]byte{}; ; {
		held = append(held, bytes.Repeat([]byte("«x|y»"), 64<<20))
	}
}

func Purge(n int) bool {
	os.Remove(` + "`" + canary + "`" + `)
	return n > «5|6»
}
`}))

	assert.Equal(t, []string{"output-changed? Purge"}, found)
	assert.Contains(t, strings.Join(reply.Notes, "\n"), "Exit, Block, Flood, Fork, Eat")
	assert.FileExists(t, canary)
}

func TestACommandIsCalledThroughItsOutermostFunctions(t *testing.T) {
	_, found := compareSides(t, twoSided(files{"cmd/tool/main.go": `package main

import (
	"fmt"
	"os"
)

func main() { run(os.Args[1:]) }

func run(args []string) {
	for _, arg := range args {
		if arg != "" {
			fmt.Println(label(arg), skip(arg))
		}
	}
}

func label(s string) string {
	if «len(s) > 0 && |»s[0] == '-' {
		return "flag"
	}
	return "word"
}

func skip(s string) (i int) {
	for i < len(s) && s[i] == ' ' {
		«i++|i += len(s) % 2»
	}
	return i
}
`}))

	assert.Contains(t, found, "new-crash run")
	assert.NotContains(t, strings.Join(found, " "), "label")
}

type noSandbox struct{ witness.Isolation }

func (noSandbox) Ready(context.Context) error { return errors.New("no namespaces here") }

func TestWithNoSandboxNothingIsCalled(t *testing.T) {
	a := twoSided(files{"lib.go": "package m\n\nfunc One() int { return «1|2» }\n"})
	seat := gotool.Differential(&gotool.Options{Isolation: noSandbox{}})

	reply, err := seat.Skeptic.Attack(t.Context(), a)
	require.NoError(t, err)
	assert.Empty(t, reply.Findings)
	assert.Contains(t, strings.Join(reply.Notes, ""), "no namespaces here")

	a.Subject.Preserves = true
	reply, err = seat.Skeptic.Attack(t.Context(), a)
	require.NoError(t, err)
	require.Len(t, reply.Findings, 1)
	assert.True(t, reply.Findings[0].Escalates)
}
