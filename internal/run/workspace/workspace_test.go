package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

func TestAPathIsStableButNeverShared(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	first, err := workspace.New("key")
	require.NoError(t, err)
	second, err := workspace.New("key")
	require.NoError(t, err)
	defer second.Close()
	assert.NotEqual(t, first.Path, second.Path)

	dead := testrepo.Write(t, filepath.Dir(first.Path), testrepo.Files{"dead-0.lock": "", "dead-0/source.go": "x"})
	require.NoError(t, first.Close())
	again, err := workspace.New("key")
	require.NoError(t, err)
	defer again.Close()

	assert.Equal(t, first.Path, again.Path)
	assert.DirExists(t, second.Path)
	assert.NoDirExists(t, filepath.Join(dead, "dead-0"), "what a dead run left is swept")
}

func TestATreeThatHoldsTheTemporaryDirectory(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"a": "a", ".git/config": "x"})
	t.Setenv("TMPDIR", dir)
	copied, err := workspace.Checkout(t.Context(), os.DirFS(dir), "key")
	require.NoError(t, err)
	defer copied.Close()
	assert.Equal(t, testrepo.Files{"a": "a"}, testrepo.Contents(t, copied.Path))
}
