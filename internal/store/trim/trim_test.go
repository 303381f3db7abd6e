package trim_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/store/trim"
)

func TestTheOldestEntriesGo(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"a/new", "middle", "b/old", "notes.txt"} {
		testrepo.Write(t, dir, testrepo.Files{name: "x"})
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
	}
	trim.To(2*4096, dir, func(path string, _ fs.FileInfo) bool { return filepath.Ext(path) == "" })
	assert.Equal(t, []string{"a/new", "middle", "notes.txt"}, slices.Sorted(maps.Keys(testrepo.Contents(t, dir))))
}
