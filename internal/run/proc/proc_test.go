//go:build unix

package proc_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/run/proc"
)

func TestAnExitStatusIsAResult(t *testing.T) {
	result, err := proc.Run(t.Context(), proc.Cmd{Args: proc.Shell("cat; echo bad >&2; exit 3"), Stdin: []byte("in")})
	require.NoError(t, err)
	assert.Equal(t, proc.Result{Stdout: []byte("in"), Stderr: []byte("bad\n"), ExitCode: 3}, result)

	_, err = proc.Run(t.Context(), proc.Cmd{Args: []string{"no-such-program-here"}})
	assert.ErrorContains(t, err, "add it to PATH")
}

func TestAChildGetsKeysOnlyIfItNeedsThem(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "key")
	t.Setenv("GIT_DIR", "theirs")
	for keep, want := range map[bool]string{false: "[]\n", true: "[key]\n"} {
		result, err := proc.Run(t.Context(), proc.Cmd{Args: proc.Shell(`echo "[$OPENAI_API_KEY$GIT_DIR]"`), KeepKeys: keep})
		require.NoError(t, err)
		assert.Equal(t, want, string(result.Stdout))
	}
}

func TestAFloodEndsTheChild(t *testing.T) {
	result, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"yes"}, MaxOutput: 10})
	require.ErrorIs(t, err, proc.ErrFlood)
	assert.Len(t, result.Stdout, 10)
}

func TestNothingOutlivesTheCall(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	closed := make(chan error)
	go func() {
		_, err := os.ReadFile(pipe) // until no process holds it open
		closed <- err
	}()
	_, err := proc.Run(t.Context(), proc.Cmd{Args: proc.Shell("exec 3>'" + pipe + "'; sleep 600 &")})
	require.NoError(t, err)
	select {
	case err := <-closed:
		require.NoError(t, err)
	case <-time.After(time.Minute):
		t.Fatal("the grandchild lives on")
	}
}
