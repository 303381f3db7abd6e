package wasm_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify/wasm"
)

const echo = `package main

import ("io"; "os")

func main() {
	for len(os.Args) > 2 {
	}
	dir, _ := os.Getwd()
	os.Stderr.WriteString(dir + " " + os.Args[1])
	io.Copy(os.Stdout, os.Stdin)
	os.Exit(7)
}
`

func TestAsAnIsolation(t *testing.T) {
	var isolation witness.Isolation = wasm.Sandbox{}
	goos, goarch := isolation.Platform()
	build := exec.Command("go", "build", "-o", "echo.wasm")
	build.Dir = testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": testrepo.GoMod, "main.go": echo})
	build.Env = append(build.Environ(), "GOOS="+goos, "GOARCH="+goarch)
	require.NoError(t, build.Run())
	program, err := isolation.Load(t.Context(), filepath.Join(build.Dir, "echo.wasm"))
	require.NoError(t, err)
	defer program.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = program.Run(ctx, witness.Execution{Args: []string{"for", "ever"}})
	require.ErrorIs(t, err, context.DeadlineExceeded)

	out, err := program.Run(t.Context(), witness.Execution{Args: []string{"arg"}, Stdin: []byte("in")})
	require.NoError(t, err)
	assert.Equal(t, witness.Output{Stdout: []byte("in"), Stderr: []byte("/tmp arg"), ExitCode: 7, Dir: "/tmp"}, out)

	_, err = isolation.Load(t.Context(), filepath.Join(build.Dir, "main.go"))
	assert.ErrorContains(t, err, "no Go program for wasip1")
}
