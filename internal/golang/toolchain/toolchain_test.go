package toolchain_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

func module(t *testing.T, files testrepo.Files) toolchain.Go {
	files["go.mod"] = testrepo.GoMod
	dir, err := filepath.EvalSymlinks(testrepo.Write(t, t.TempDir(), files))
	require.NoError(t, err)
	return toolchain.Go{Exec: proc.Run, Dir: dir, Scratch: t.TempDir()}
}

func TestAnOverlayLeavesTheDiskAndKeepsTheFilesName(t *testing.T) {
	g := module(t, testrepo.Files{"a.go": "package m\nvar A = 1\n", "b.go": "package m\nvar B = A\n"})
	before := testrepo.Contents(t, g.Dir)
	require.NoError(t, g.Build(t.Context(), "."))

	g.Overlay = toolchain.Overlay{filepath.Join(g.Dir, "a.go"): nil, filepath.Join(g.Dir, "b.go"): []byte("package m\n\nvar C = A\n")}
	var refused *toolchain.Refusal
	require.ErrorAs(t, g.Build(t.Context(), "."), &refused)
	assert.Contains(t, refused.Output, "b.go:3:9: undefined: A")
	assert.Equal(t, before, testrepo.Contents(t, g.Dir))
}

func TestEveryCommandGoesThroughExecAndWorksInScratch(t *testing.T) {
	g := module(t, testrepo.Files{"a.go": "package m\nfunc A(x int) { x = x }\n"})
	var started []string
	g.Exec = func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		assert.Contains(t, c.Env, "GOTMPDIR="+g.Scratch)
		started = append(started, c.Args[1])
		return proc.Run(ctx, c)
	}
	listed, err := g.List(t.Context(), toolchain.Named, "./...")
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, []string{"a.go"}, listed[0].Code())

	reports, err := g.Vet(t.Context(), []string{"."}, []string{"example.com/m"})
	require.NoError(t, err)
	require.Len(t, reports, 1)
	assert.Equal(t, []any{"assign", 2}, []any{reports[0].Analyzer, reports[0].Line})
	assert.Equal(t, []string{"list", "vet"}, started)
}

func TestFlagsAreSortedByWhoNeedsThem(t *testing.T) {
	flags, packages, err := toolchain.ParseTestArgs(strings.Fields("-race -tags a,b ./x -run=A/sub -skip AB -timeout 1s -args -v"))
	require.NoError(t, err)
	assert.Equal(t, []string{"./x"}, packages)
	assert.Equal(t, []string{"-race", "-tags=a,b", "-run=A/sub", "-skip=AB", "-timeout=1s"}, flags.Command)
	assert.Equal(t, []string{"-race=true", "-tags=a,b"}, flags.Build)
	assert.Equal(t, []string{"-test.run=A/sub", "-test.skip=AB", "-v"}, flags.Binary)
	assert.Equal(t, []bool{true, false, false}, []bool{flags.Selects("TestA"), flags.Selects("TestAB"), flags.Selects("TestC")})
	assert.Contains(t, flags.Skipping([]string{"TestA/x.y"}).Command, `-skip=^TestA$/^x\.y$|AB`)
}

func FuzzParseTestArgs(f *testing.F) {
	f.Add("-tags a -run ( -args x")
	f.Add("-count 0 ./... -list=.")
	f.Fuzz(func(t *testing.T, line string) {
		flags, _, err := toolchain.ParseTestArgs(strings.Fields(line))
		if err != nil {
			return
		}
		again, packages, err := toolchain.ParseTestArgs(flags.Command)
		require.NoError(t, err)
		assert.Empty(t, packages)
		assert.Equal(t, flags.Build, again.Build)
	})
}

func TestABoxsBuildCacheIsBounded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox is for Linux")
	}
	t.Setenv("GOCACHE", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cache := filepath.Join(os.Getenv("XDG_CACHE_HOME"), "crossexam", "go-build-x")
	testrepo.Write(t, cache, testrepo.Files{"00/stale-d": "", "00/used-d": ""})
	for _, name := range []string{"stale-d", "used-d"} {
		require.NoError(t, os.Truncate(filepath.Join(cache, "00", name), 3<<30)) // sparse
	}
	require.NoError(t, os.Chtimes(filepath.Join(cache, "00", "stale-d"), time.Time{}, time.Now().Add(-24*time.Hour)))

	_, err := toolchain.Box(t.Context(), "x")
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(cache, "00", "stale-d"))
	assert.FileExists(t, filepath.Join(cache, "00", "used-d"), "a build may be reading it")
}
