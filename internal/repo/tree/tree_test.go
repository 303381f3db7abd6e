package tree_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/repo/tree"
)

func load(t *testing.T, files testrepo.Files) tree.Entries {
	entries, err := tree.LoadAll(testrepo.FS(files))
	require.NoError(t, err)
	return entries
}

func TestEntriesAreAFileSystem(t *testing.T) {
	entries := load(t, testrepo.Files{"a/b/c": "c", "d": "", ".git/config": "left out"})
	entries["link"] = tree.Of(tree.Symlink, []byte("a/b/c"))
	require.NoError(t, fstest.TestFS(entries.FS(), "a/b/c", "d", "link"))
	assert.Len(t, entries, 3)
	assert.Equal(t, "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", entries["d"].ID, "git's id for an empty file")
}

func TestNoLinkLeadsOut(t *testing.T) {
	for _, target := range []string{"../a", "/etc/passwd", "link"} {
		_, err := fs.ReadFile(tree.Entries{"link": tree.Of(tree.Symlink, []byte(target))}.FS(), "link")
		assert.ErrorIs(t, err, fs.ErrPermission, target)
	}
}

func TestCompareFindsRenames(t *testing.T) {
	changes, err := tree.Compare(
		load(t, testrepo.Files{"same": "s", "edited": "1", "gone": "unlike\n", "moved": "x", "old": "one\ntwo\nthree\n"}),
		load(t, testrepo.Files{"same": "s", "edited": "2", "added": "other\n", "there": "x", "new": "one\ntwo\nfour\n"}))
	require.NoError(t, err)
	assert.Equal(t, []tree.Change{
		{New: "added"}, {Old: "edited", New: "edited"}, {Old: "gone"}, {Old: "old", New: "new"}, {Old: "moved", New: "there"},
	}, changes)
}
