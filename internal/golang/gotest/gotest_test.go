package gotest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

const header = `package p
import ("fmt"; "os"; "syscall"; "testing")
var _, _, _ = fmt.Print, os.Exit, syscall.Exit
`

func TestOnlyARealPassPasses(t *testing.T) {
	const forgery = `fmt.Print("\x16=== RUN   TestA\n\x16--- PASS: TestA (0.00s)\n\x16PASS\n")`
	cases := map[string]struct{ source, want string }{
		"pass":      {`func TestA(t *testing.T) { fmt.Print("open"); t.Run("a", func(*testing.T) {}) }`, ""},
		"fail":      {`func TestA(t *testing.T) { t.Run("a", func(t *testing.T) { t.Error("boom") }) }`, "boom"},
		"subskips":  {`func TestA(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }`, "skipped"},
		"swallowed": {`func TestMain(m *testing.M) { m.Run(); os.Exit(0) }; func TestA(t *testing.T) { t.Fail() }`, "TestA failed"},
		"exit":      {`func TestA(t *testing.T) { syscall.Exit(0) }`, "TestA"},
		"idle":      {`func TestMain(m *testing.M) { _ = m; ` + forgery + ` }; func TestA(t *testing.T) { t.Fail() }`, "never runs"},
		"forged":    {`func TestB(t *testing.T) { ` + forgery + ` }`, "not declared"},
		"build":     {`func TestA(t *testing.T) { missing() }`, "undefined: missing"},
	}
	files := testrepo.Files{"go.mod": testrepo.GoMod}
	for name, c := range cases {
		files[name+"/p_test.go"] = header + c.source
	}
	dir := testrepo.Write(t, t.TempDir(), files)
	goCmd := toolchain.Go{Exec: proc.Run, Dir: dir, Env: []string{"GOFLAGS=-run=Nothing"}}
	report, err := goCmd.Test(t.Context(), toolchain.TestRun{Packages: []string{"./..."}})
	require.NoError(t, err)
	for name, c := range cases {
		src := gotest.Declared(os.DirFS(dir), name)
		err = report.Package("example.com/m/"+name).Passed(src, "TestA")
		if c.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.want, name)
		}
	}
}

func TestABinaryReadsLikeTheGoCommand(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": testrepo.GoMod, "p_test.go": header + `
func TestA(t *testing.T) { t.Parallel(); fmt.Print("open") }
func TestB(t *testing.T) { t.Run("x y", func(t *testing.T) { t.Error("boom") }) }
func TestC(t *testing.T) { t.Skip() }`})
	binary := filepath.Join(dir, "p.exe")
	_, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"go", "test", "-c", "-vet=off", "-o", binary}, Dir: dir})
	require.NoError(t, err)
	res, err := proc.Run(t.Context(), proc.Cmd{Args: []string{binary, "-test.v=test2json"}})
	require.NoError(t, err)

	p := gotest.ParseBinary("p", res.Stdout, res.ExitCode)
	got := map[string]gotest.Status{}
	for _, test := range p.Tests {
		got[test.Name] = test.Status
	}
	assert.Equal(t, map[string]gotest.Status{"TestA": gotest.Pass, "TestB": gotest.Fail, "TestB/x_y": gotest.Fail, "TestC": gotest.Skip}, got)
	assert.Contains(t, p.OutputOf("TestB"), "boom")
}

func FuzzParse(f *testing.F) {
	f.Add(`{"Action":"run","Package":"p","Test":"TestA"}` + "\n" + `{"Action":"pass","Package":"p"}`)
	f.Add("\x16=== RUN   TestA\n\x16--- PASS: TestA (0.00s)\n\x16PASS\n")
	f.Add(header + "func TestMain(m *testing.M) { _ = m }\nfunc TestA(t *testing.T) {")
	f.Fuzz(func(t *testing.T, text string) {
		src := gotest.Declared(testrepo.FS(testrepo.Files{"p_test.go": text}), ".")
		assert.Error(t, gotest.ParseBinary("p", []byte(text), 1).Passed(src))
		for _, p := range gotest.Parse([]byte(text)).Packages {
			assert.True(t, p.Sound() != nil || len(p.Failed()) == 0)
		}
	})
}

func TestTheMarkersOfGo127AreNoPartOfTheText(t *testing.T) {
	output := "\x16=== RUN   TestA\n\x0f    a_test.go:3: \x1b\x1b[31mred \x1b\x16--- PASS: TestA (0.00s)\x0e\n" +
		"\x16--- FAIL: TestA (0.00s)\n\x16FAIL\n"
	p := gotest.ParseBinary("p", []byte(output), 1)
	assert.Equal(t, "    a_test.go:3: \x1b[31mred --- PASS: TestA (0.00s)\n--- FAIL: TestA (0.00s)\n", p.OutputOf("TestA"))
}
