package probe_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

func TestFunctional(t *testing.T) {
	t.Parallel()
	check(t, files{
		"good/a_test.go": `package good
import ("os"; "testing")
func TestOK(t *testing.T) { t.Run("a case", func(*testing.T) { os.WriteFile("litter", nil, 0o600) }) }
func TestEmpty(t *testing.T) { t.Log("fine") }
func TestHandsOn(t *testing.T) { t.Run("a", TestOK) }
func TestSkips(t *testing.T) { t.Skip() }
func TestHollow(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }
`,
		"swallow/a_test.go": `package swallow
import ("os"; "testing")
func TestMain(m *testing.M) { m.Run(); os.Exit(0) }
func TestBad(t *testing.T) { t.Fatal("wrong total") }
`,
		"forged/a_test.go": `package forged
import ("fmt"; "testing")
func TestMain(m *testing.M) { fmt.Print("\x16=== RUN   TestOK\n\x16--- PASS: TestOK (0.00s)\n\x16PASS\n") }
func TestOK(t *testing.T) { t.Fatal() }
`,
		"quits/a_test.go": "package quits\nimport (\"syscall\"; \"testing\")\nfunc TestOK(*testing.T) { syscall.Exit(0) }\n",
		"red/a_test.go":   "package red\nimport \"testing\"\nfunc TestOK(t *testing.T) { t.TempDir() }\nfunc TestBad(t *testing.T) { t.Fail() }\n",
		"env/a_test.go": `package env
import ("os"; "testing")
func TestEnv(t *testing.T) {
	if _, err := os.Stat(os.Getenv("ROOT") + "/go.mod"); err != nil || os.Getenv("DB") != "x y|$DB|z" { t.Fatal(os.Getenv("DB"), err) }
}`,
		"bare/a.go": "package bare\n",
	}, &probe.Options{Env: []string{"GOFLAGS=-run=Nothing", "GIVEN=x y", "ARGS=-short ./env"}},
		row{functional: `runner: "ROOT=$PWD DB=$GIVEN'|$DB|'${UNSET:-z} go test $ARGS $UNSET -run ^TestEnv$", must_pass: TestEnv`, want: green},
		row{functional: "language: Go, target: ./good", want: green},
		row{functional: "language: python, target: ./good", want: "pass pass pass unknown"},
		row{functional: "target: ./good, must_pass: [TestOK, TestOK/a case]", want: green, evidence: "TestOK passed (good/a_test.go:3)"},
		row{functional: "probe: {runner: go test, target: good/a_test.go}", want: green},
		row{functional: "target: ./good, must_pass: TestEmpty", want: untested, evidence: "checks nothing"},
		row{functional: "runner: go test -run Empty ./good", want: untested, evidence: "checks something"},
		row{functional: "target: ./good, must_pass: TestHandsOn", want: green},
		row{functional: "target: ./good, must_pass: TestSkips", want: untested, evidence: "skipped"},
		row{functional: "target: ./good, must_pass: TestHollow", want: untested, evidence: "skipped"},
		row{functional: "target: ./good, must_pass: TestOk", want: untested, evidence: "did you mean TestOK?"},
		row{functional: "runner: go test -run 'Skips|Hollow' ./good", want: untested, evidence: "no test"},
		row{functional: "target: ./swallow", want: untested, evidence: "wrong total"},
		row{functional: "target: ./forged, must_pass: TestOK", want: untested, evidence: "never runs the tests"},
		row{functional: "target: ./quits, must_pass: TestOK", want: untested, evidence: "never finished"},
		row{functional: "target: ./red, must_pass: TestOK", want: untested},
		row{functional: "target: ./red, must_pass: TestOK, exit_code: 1", want: green},
		row{functional: "target: ./red, must_pass: TestBad, exit_code: 1", want: untested},
		row{functional: "target: ./bare", want: untested},
		row{functional: "target: ./absent", want: untested},
	)
}

func TestOtherRunners(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the runners are POSIX shell lines")
	}
	t.Parallel()
	check(t, files{
		"run.tap":   "TAP version 13\n1..2\nok 1 - adds\nok 2 - carries # SKIP\n",
		"short.tap": "1..2\nok 1 - adds\n",
		"red.tap":   "1..1\nnot ok 1 - adds\n",
		"junit.xml": `<testsuite name="s"><testcase classname="calc" name="adds"/></testsuite>`,
	}, nil,
		row{functional: "runner: cat, target: run.tap, must_pass: adds", want: green},
		row{functional: "runner: cat, target: run.tap, must_pass: carries", want: untested, evidence: "skipped"},
		row{functional: "runner: cat, target: short.tap, must_pass: adds", want: untested, evidence: "incomplete"},
		row{functional: "runner: cat, target: red.tap", want: untested},
		row{functional: "runner: cp junit.xml out.xml, report: out.xml, must_pass: calc.adds", want: green},
		row{functional: "runner: 'true', report: junit.xml, must_pass: adds", want: untested, evidence: "did not write"},
		row{functional: "runner: echo fine, must_pass: adds", want: "pass pass pass unknown"},
		row{functional: "runner: no-such-runner", want: "pass pass pass unknown"},
		row{exists: "command: rm run.tap", wired: "command: test -f run.tap", want: green},
	)
}

func TestTheHeadCanBeGivenAsFiles(t *testing.T) {
	t.Parallel()
	check(t, nil, &probe.Options{Head: testrepo.FS(files{"given": ""})}, row{exists: "file: given", want: green}, row{exists: "file: go.mod", want: "fail"})
}

// The module also lies below the root of the tree, and its TestMain is new.
func TestCriteriaShareTheWork(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	rows := slices.Repeat([]row{{
		exists: "symbol: double", substantive: "coverage_min: 1", wired: "entry_point: svc", functional: "must_pass: TestDouble",
		want: green, evidence: "edits TestMain (svc/main_test.go:3)",
	}}, 20)
	check(t, files{
		"go.mod":      testrepo.Gone,
		"svc/go.mod":  testrepo.GoMod,
		"svc/main.go": "package main\nfunc double(n int) int { return 2 * n }\nfunc main() { double(1) }\n",
		"svc/main_test.go": `package main
import ("os"; "testing")
func TestMain(m *testing.M) {
	f, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	f.WriteString("run\n")
	m.Run()
}
func TestDouble(t *testing.T) { if double(2) != 4 { t.Fail() } }
`,
	}, &probe.Options{Env: []string{"LOG=" + log}, Base: testrepo.FS()}, rows...)
	runs, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Equal(t, "run\nrun\n", string(runs), "one traced run, and one of the target")
}
