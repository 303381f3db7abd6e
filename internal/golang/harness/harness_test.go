package harness_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/harness"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

func TestAnInputIsObservedApartFromItsSetup(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"go.mod": testrepo.GoMod, "p.go": `package p
import ("fmt"; "os")
func Save(name string) error {
	if name == "" {
		panic("no name")
	}
	fmt.Print("saving ", name)
	return os.WriteFile(name, nil, 0o600)
}
func Quit() { os.Exit(3) }`})
	before := testrepo.Contents(t, dir)
	goCmd := toolchain.Go{Exec: proc.Run, Dir: dir}
	prog, err := graph.Load(t.Context(), dir, graph.Options{Go: goCmd})
	require.NoError(t, err)
	binary, err := harness.Build(t.Context(), harness.Spec{
		Go: goCmd, Program: prog, Package: prog.Packages[0], Traced: prog.Packages,
		Inputs: []harness.Input{{Setup: `Save("early")`, Call: `Save("a")`, Want: "nil"}, {Call: `Save("")`}, {Call: "Quit()"}},
	})
	require.NoError(t, err)
	defer binary.Close()
	observe := func(input int) harness.Observation {
		o, err := binary.RunInput(t.Context(), input)
		require.NoError(t, err)
		return o
	}

	saved := observe(0)
	assert.True(t, saved.Matched)
	assert.Equal(t, "saving a", saved.Stdout)
	assert.Equal(t, []string{"a"}, saved.Wrote)
	ran, missed := saved.Trace.Statements(prog.Funcs()[0])
	assert.Len(t, ran, 3)
	assert.Len(t, missed, 1)

	assert.Equal(t, []string{"no name"}, observe(1).Panics)

	quit := observe(2)
	assert.True(t, quit.Began)
	assert.False(t, quit.Ended)
	assert.Equal(t, 3, quit.Process.ExitCode)
	assert.Equal(t, before, testrepo.Contents(t, dir))
}
