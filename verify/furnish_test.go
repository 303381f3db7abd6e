//go:build unix

package verify_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/verify"
)

// furnished returns a witness's copy of a tree, and the directories that it borrows from.
func furnished(t *testing.T, tree fs.FS) (string, []string) {
	t.Helper()
	dir, err := workspace.Checkout(t.Context(), tree, t.Name())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dir.Close()) })
	assert.NoDirExists(t, filepath.Join(dir.Path, ".git"), "a model's copy has no history")
	borrowed, err := tree.(workspace.Furnisher).Furnish(t.Context(), dir.Path)
	require.NoError(t, err)
	return dir.Path, borrowed
}

func TestAWitnessGetsACheckout(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{"a.go": "1", "a/b.go": "b", "gone.go": "g", ".gitignore": "built\n"})
	git(t, dir, "tag", "-am", "First", "v1")
	git(t, dir, "checkout", "-qb", "topic/x")
	testrepo.Commit(t, dir, "Second", files{"a.go": "2"})
	git(t, dir, "tag", "v2")
	git(t, dir, "remote", "add", "origin", "https://user:password@example.invalid/r")
	testrepo.Write(t, dir, files{"new é.go": "n", "gone.go": testrepo.Gone, "built": "x"})
	before := testrepo.Contents(t, dir)
	snap := open(t, verify.Request{Dir: dir, Base: "main", Carry: []string{"built"}})

	base, borrowed := furnished(t, snap.Trees.Base)
	assert.Equal(t, []string{filepath.Join(snap.Root, ".git", "objects")}, borrowed)
	assert.Empty(t, git(t, base, "diff-files"), "the index is fresh")
	assert.Empty(t, git(t, base, "status", "--porcelain"))
	assert.Equal(t, "v1", git(t, base, "describe", "--dirty"))
	assert.Equal(t, "refs/heads/topic/x\nrefs/tags/v1", git(t, base, "for-each-ref", "--format=%(refname)"))
	assert.Equal(t, "Change it", git(t, base, "log", "--all", "--format=%s"), "no ref leads to later history")
	assert.Empty(t, git(t, base, "remote"))
	git(t, base, "fsck", "--no-dangling")

	head, _ := furnished(t, snap.Trees.Head)
	assert.Equal(t, git(t, dir, "rev-parse", "HEAD"), git(t, head, "rev-parse", "HEAD"))
	assert.Equal(t, "topic/x", git(t, head, "branch", "--show-current"))
	assert.Equal(t, "D  gone.go\x00A  new é.go\x00", git(t, head, "status", "--porcelain", "-z"))
	testrepo.Commit(t, head, "A test commits", files{"a.go": "3"})
	assert.Equal(t, "n", git(t, head, "show", "HEAD:new é.go"))
	git(t, head, "tag", "-d", "v1")
	git(t, head, "gc", "-q", "--prune=now")
	assert.Equal(t, before, testrepo.Contents(t, dir))
}

func TestEveryKindOfRepositoryIsFurnished(t *testing.T) {
	t.Parallel()
	commits := []files{{".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n"}, {"a.go": "1\n"}, {"a.go": "2\n"}}
	origin := testrepo.New(t, commits...)
	clone := func(args ...string) string {
		dir := t.TempDir()
		git(t, dir, append([]string{"clone", "-q"}, append(args, ".")...)...)
		return dir
	}
	sha256, linked := t.TempDir(), t.TempDir()
	git(t, sha256, "init", "-q", "--object-format=sha256")
	for _, commit := range commits {
		testrepo.Commit(t, sha256, "Change it", commit)
	}
	git(t, origin, "worktree", "add", "-q", "--detach", linked)
	patch := "--- /dev/null\n+++ b/b.go\n@@ -0,0 +1 @@\n+b\n"

	for name, c := range map[string]struct {
		req             verify.Request
		commits, status string
		stores          int
	}{
		"shallow":  {verify.Request{Dir: clone("--depth=2", "file://"+origin)}, "2", "", 1},
		"bare":     {verify.Request{Dir: clone("--bare", origin), Head: "main"}, "3", "", 1},
		"shared":   {verify.Request{Dir: clone("--shared", origin)}, "3", "", 2},
		"worktree": {verify.Request{Dir: linked}, "3", "", 1},
		"sha256":   {verify.Request{Dir: testrepo.Write(t, sha256, files{"b.go": "b"})}, "3", "A  b.go", 1},
		"patch":    {verify.Request{Dir: origin, Patch: []byte(patch)}, "3", "A  b.go", 1},
		"setup":    {verify.Request{Dir: origin, Setup: "echo made>> a.go"}, "3", "M a.go", 1},
	} {
		t.Run(name, func(t *testing.T) {
			head, borrowed := furnished(t, open(t, c.req).Trees.Head)
			assert.Equal(t, c.commits, git(t, head, "rev-list", "--count", "HEAD"))
			assert.Equal(t, c.status, git(t, head, "status", "--porcelain"))
			assert.Equal(t, "a\r\n", read(t, os.DirFS(head), "a.bat"))
			assert.Len(t, borrowed, c.stores)
		})
	}

	base, _ := furnished(t, open(t, verify.Request{Dir: testrepo.New(t, commits[1])}).Trees.Base)
	assert.Empty(t, git(t, base, "status", "--porcelain"), "what precedes the first commit is an empty repository")
}

func TestSubmodulesAreAtThePinnedCommit(t *testing.T) {
	t.Parallel()
	library := testrepo.New(t, files{"data": "old"}, files{"data": "new"})
	dir := testrepo.New(t, files{"a.go": "a"})
	for _, name := range []string{"lib", "absent"} {
		git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, name)
	}
	testrepo.Commit(t, dir, "Add them", nil)
	git(t, dir, "submodule", "deinit", "-q", "absent")
	git(t, filepath.Join(dir, "lib"), "checkout", "-q", "HEAD~1")
	snap := open(t, verify.Request{Dir: dir, Base: "HEAD"})

	for want, tree := range map[string]fs.FS{"new": snap.Trees.Base, "old": snap.Trees.Head} {
		checkout, borrowed := furnished(t, tree)
		assert.Equal(t, want, read(t, os.DirFS(checkout), "lib/data"))
		assert.NoFileExists(t, filepath.Join(checkout, "absent", "data"))
		assert.Empty(t, git(t, checkout, "diff"))
		assert.Len(t, borrowed, 2)
	}
}

func TestWhatAFilterDecryptsIsInNoTree(t *testing.T) {
	t.Parallel()
	const attributes = "*.vault filter=hide\n*.bat text eol=crlf\n"
	dir := testrepo.New(t)
	for _, key := range []string{"filter.hide.clean", "filter.hide.smudge", "filter.other.smudge"} {
		git(t, dir, "config", key, "tr a-z n-za-m")
	}
	untouched := files{"same.vault": "plain\n", "same.bat": "a\r\n"}
	testrepo.Write(t, dir, untouched)
	testrepo.Commit(t, dir, "Add", files{".gitattributes": attributes, "edited.vault": "plain one\n", "edited.bat": "a\r\nb\r\n"})
	for name := range untouched {
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	testrepo.Write(t, dir, files{"edited.vault": "plain two\n", "new.vault": "plain\n", "edited.bat": "a\r\nc\r\n"})

	snap := open(t, verify.Request{Dir: dir, Base: "HEAD"})
	assert.Equal(t, []string{"edited.bat", "edited.vault", "new.vault"}, paths(snap))
	assert.Equal(t, 1, snap.Subject.Files[0].Added)
	for name, stored := range map[string]string{"same.vault": "cynva\n", "edited.vault": "cynva gjb\n", "new.vault": "cynva\n"} {
		assert.Equal(t, stored, read(t, snap.Trees.Head, name))
	}
	for want, tree := range map[string]fs.FS{"plain one\n": snap.Trees.Base, "plain two\n": snap.Trees.Head} {
		checkout, _ := furnished(t, tree)
		assert.Equal(t, want, read(t, os.DirFS(checkout), "edited.vault"), "a witness has what a checkout has")
		assert.Empty(t, git(t, checkout, "diff"))
	}

	_, err := verify.Open(t.Context(), verify.Request{Dir: dir, Files: []string{"same.vault"}})
	require.ErrorContains(t, err, "same.vault is under a git filter")

	testrepo.Write(t, dir, files{".gitattributes": attributes + "*.txt filter=other\n", "a.txt": "text\r\n"})
	git(t, dir, "config", "filter.other.clean", "tr -d '\\r'")
	checkout, _ := furnished(t, open(t, verify.Request{Dir: dir, Base: "HEAD"}).Trees.Head)
	assert.Equal(t, "text\n", read(t, os.DirFS(checkout), "a.txt"), "a filter that only the change names is not run for the copy")

	git(t, dir, "config", "filter.hide.clean", "false")
	_, err = verify.Open(t.Context(), verify.Request{Dir: dir, Base: "HEAD"})
	require.ErrorContains(t, err, "filter 'hide' failed")

	testrepo.Write(t, dir, files{".gitattributes": ""})
	_, err = verify.Open(t.Context(), verify.Request{Dir: dir, Base: "HEAD"})
	require.ErrorContains(t, err, "is no longer under the filter hide")
}

func TestOpenEndsWithItsContextWhileGitIsSlow(t *testing.T) {
	dir := testrepo.New(t, files{"a.go": "1"}, files{"a.go": "2"})
	realGit, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := t.TempDir()
	asked := filepath.Join(bin, "asked")
	script := "#!/bin/sh\ncase \"$*\" in *--batch) touch '" + asked + "'; sleep 3600;; esac\nexec '" + realGit + "' \"$@\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o777))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, err := os.Stat(asked); err != nil && ctx.Err() == nil; _, err = os.Stat(asked) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	_, err = verify.Open(ctx, verify.Request{Dir: dir})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAProbeRunsItsCommandsInACheckout(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{"sub/a.py": "1"}, files{"sub/a.py": "2"})
	git(t, dir, "tag", "v2")
	const command = `test "$(git describe --tags) $(git ls-files)" = "v2 a.py"`
	result, err := verify.Probe(t.Context(), verify.Request{Dir: filepath.Join(dir, "sub")}, &contract.Contract{
		Feature: "Versions", Criteria: []contract.Criterion{{
			Name: "described", Description: "It knows its version.",
			Exists: &contract.Exists{Files: []string{"a.py"}}, Substantive: &contract.Substantive{Command: command},
			Wired: &contract.Wired{Command: command}, Functional: &contract.Functional{Command: command},
		}},
	}, nil)
	require.NoError(t, err)
	assert.True(t, result.AllGreen, "%+v", result.Outline())
}
