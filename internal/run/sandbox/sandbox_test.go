//go:build linux

package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
)

func TestBoxShowsOnlyWhatIsNamed(t *testing.T) {
	testrepo.NeedSandbox(t)
	t.Setenv("SOME_PASSWORD", "hunter2")
	inside, outside := t.TempDir(), testrepo.Write(t, t.TempDir(), testrepo.Files{"canary": "tweet"})
	script := "echo made > made; cat " + outside + "/canary; env; cat /proc/*/environ; touch /x /dev/x /usr/x && echo wrote"

	result, err := sandbox.Box{Writable: []string{inside}}.Run(t.Context(), proc.Cmd{Args: proc.Shell(script), Dir: inside})

	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(inside, "made"))
	assert.Contains(t, string(result.Stdout), "HOME=/tmp")
	for _, leak := range []string{"tweet", "hunter2", "wrote"} {
		assert.NotContains(t, string(result.Stdout), leak)
	}
}

func TestLimits(t *testing.T) {
	testrepo.NeedSandbox(t)
	for want, script := range map[string]string{
		"20 processes":     "for i in $(seq 40); do sleep 20 & done; wait",
		"50 MiB of memory": "(head -c 200000000 /dev/zero; sleep 20) | tail",
	} {
		_, err := sandbox.Box{Processes: 20, Memory: 50 << 20}.Run(t.Context(), proc.Cmd{Args: proc.Shell(script)})
		require.ErrorIs(t, err, sandbox.ErrLimit)
		assert.ErrorContains(t, err, want)
	}
}

func TestCheckNamesTheRemedy(t *testing.T) {
	t.Setenv("PATH", os.DevNull)
	assert.ErrorContains(t, sandbox.Check(t.Context()), "apt-get install bubblewrap")
}
