package wasi

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/proc"
)

func TestAProgramInItsBox(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.Command("go", "build", "-o", binary, "./testdata/guest")
	build.Env = append(build.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	require.NoError(t, build.Run())
	program, err := Load(t.Context(), binary)
	require.NoError(t, err)
	defer program.Close()

	t.Run("files work", func(t *testing.T) {
		for range 2 { // and /tmp starts empty
			result, err := program.Run(t.Context(), Box{}, proc.Cmd{Args: []string{"guest", "files"}})
			require.NoError(t, err)
			assert.Equal(t, "one three2 true true", string(result.Stdout), result.Tail())
		}
	})
	t.Run("nothing outside is in view", func(t *testing.T) {
		t.Setenv("WASI_TEST_SECRET", "seen")
		outside := testrepo.Write(t, t.TempDir(), testrepo.Files{"canary": "x", "copy/own": ""})
		dir := filepath.Join(outside, "copy")
		require.NoError(t, os.Symlink("../canary", filepath.Join(dir, "planted")))
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		args := []string{"guest", "reach", filepath.Join(outside, "canary"), "../canary", listener.Addr().String()}
		result, err := program.Run(t.Context(), Box{Writable: dir}, proc.Cmd{Args: args, Dir: dir})
		require.NoError(t, err)
		assert.Equal(t, proc.Result{}, result)
		assert.Equal(t, testrepo.Files{"canary": "x", "copy/own": ""}, testrepo.Contents(t, outside))
	})
	t.Run("a limit ends it", func(t *testing.T) {
		for mode, want := range map[string]string{
			"flood": "output over the limit", "eat": "64 MiB of memory", "write": "1 MiB written", "open": "open files",
		} {
			cmd := proc.Cmd{Args: []string{"guest", mode}, MaxOutput: 1000}
			result, err := program.Run(t.Context(), Box{Memory: 64 << 20, Disk: 1 << 20}, cmd)
			require.ErrorContains(t, err, want)
			assert.LessOrEqual(t, len(result.Stdout), 1000)
		}
	})
	t.Run("the context ends it, and the collector runs meanwhile", func(t *testing.T) {
		for _, mode := range []string{"spin", "copy", "sleep"} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(300*time.Millisecond, func() { runtime.GC(); cancel() })
			_, err := program.Run(ctx, Box{}, proc.Cmd{Args: []string{"guest", mode}})
			require.ErrorIs(t, err, context.Canceled, mode)
		}
	})
}

func FuzzMeter(f *testing.F) {
	imports := "\x02\x26\x01\x16wasi_snapshot_preview1\x0bsched_yield\x00\x00"
	f.Add([]byte(header + imports + "\x06\x01\x00" + "\x0a\x09\x01\x07\x00\x03\x40\x0c\x00\x0b\x0b"))
	f.Fuzz(func(t *testing.T, module []byte) {
		if once, err := meter(module); err == nil {
			_, err = meter(once)
			require.NoError(t, err, "what it writes, it can read")
		}
	})
}
