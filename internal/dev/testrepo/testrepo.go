// Package testrepo makes real git repositories and trees for tests.
package testrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// Files maps slash-separated paths to contents.
type Files map[string]string

// Gone is the content that deletes a file.
const Gone = "\x00gone"

// GoMod is the go.mod of a module example.com/m.
const GoMod = "module example.com/m\n\ngo 1.24\n"

// FS returns the layers as one tree in memory; a later layer wins.
func FS(layers ...Files) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, files := range layers {
		for name, text := range files {
			tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
			if text == Gone {
				delete(tree, name)
			}
		}
	}
	return tree
}

// New returns a repository on the branch main, with one commit for each of commits.
func New(t testing.TB, commits ...Files) string {
	t.Helper()
	dir := t.TempDir()
	Git(t, dir, "init", "-q", "-b", "main")
	for _, files := range commits {
		Commit(t, dir, "Change it", files)
	}
	return dir
}

// Commit writes files and commits the whole working tree.
func Commit(t testing.TB, dir, message string, files Files) {
	t.Helper()
	Write(t, dir, files)
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", message)
}

// Write writes files below dir, and returns dir.
func Write(t testing.TB, dir string, files Files) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if text == Gone {
			require.NoError(t, os.Remove(path))
			continue
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

// Git runs git in dir, free of the user's settings, and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = append(proc.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %s: %s", strings.Join(args, " "), out)
	return strings.TrimSpace(string(out))
}

// Contents returns every file below dir, those in .git too.
func Contents(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))] = string(data)
		return err
	}))
	return files
}
