package browse_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/model/browse"
	"github.com/crossexam/crossexam/internal/secret"
)

const key = "a-key-that-the-masker-knows"

func view() browse.Tree {
	files := testrepo.FS(testrepo.Files{
		"a/key.txt": "first\r\nkey " + key + "\n", "long.txt": strings.Repeat("a line of text\n", 5000),
		"rows.csv": strings.Repeat("1,2\n", 100) + "last\n", "binary": "\x00", ".git/config": "first",
	})
	files["link"] = &fstest.MapFile{Data: []byte("a"), Mode: fs.ModeSymlink}
	return browse.Tree{Files: files, Masker: secret.NewMasker(key)}
}

func TestReadingIsMaskedAndPaged(t *testing.T) {
	text, err := view().Read("./a/key.txt", 1)
	require.NoError(t, err)
	assert.Equal(t, "1\tfirst\n2\tkey "+secret.Masked+"\n", text)

	text, err = view().Read("long.txt", 1)
	require.NoError(t, err)
	assert.Less(t, len(text), browse.PageSize+200)
	assert.Contains(t, text, "5000 lines in all; read on from start_line")
}

func TestWhatCannotBeRead(t *testing.T) {
	for name, why := range map[string]string{
		"../x": "outside the tree", "link/key.txt": "symbolic link", ".git/config": "not in this tree", "binary": "binary",
	} {
		_, err := view().Read(name, 1)
		assert.ErrorContains(t, err, why)
	}
}

func TestSearchMatchesOnlyWhatIsShown(t *testing.T) {
	for pattern, want := range map[string]string{"first": "a/key.txt:1: first\n", key[:10]: "no matches", "last": "no matches"} {
		text, err := view().Search(t.Context(), pattern, ".")
		require.NoError(t, err)
		assert.Equal(t, want, text, pattern)
	}
}
