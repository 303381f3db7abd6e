package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

func TestWriteReplacesAndCreateDoesNot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, atomicfile.Create(dir, "a/b", []byte("1")))
	require.NoError(t, atomicfile.Write(dir, "a/b", []byte("2")))
	require.ErrorIs(t, atomicfile.Create(dir, "a/b", []byte("3")), os.ErrExist)
	assert.Equal(t, testrepo.Files{"a/b": "2"}, testrepo.Contents(t, dir), "no temporary file is left")
}

func TestNoWriteFollowsALinkOut(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	require.Error(t, atomicfile.Write(dir, "link/a", nil))
	assert.Empty(t, testrepo.Contents(t, outside))
}
