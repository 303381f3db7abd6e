package git_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/repo/git"
)

func open(t *testing.T, dir string) *git.Repo {
	repo, err := git.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, repo.Close()) })
	return repo
}

func TestForkPoint(t *testing.T) {
	dir := testrepo.New(t, testrepo.Files{"a": "1"})
	fork := testrepo.Git(t, dir, "rev-parse", "HEAD")
	testrepo.Commit(t, dir, "On main", nil)
	testrepo.Git(t, dir, "checkout", "-qb", "topic", fork)
	testrepo.Commit(t, dir, "On topic", nil)
	repo, head := open(t, dir), testrepo.Git(t, dir, "rev-parse", "HEAD")

	base, found, err := repo.ForkPoint(t.Context(), "", head)
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, fork, base)

	testrepo.Git(t, dir, "branch", "-qD", "main")
	base, found, err = repo.ForkPoint(t.Context(), "", head)
	require.NoError(t, err)
	assert.False(t, found)
	assert.Equal(t, head, base)
}

func TestReadsGoOnAfterABoundContextHasEnded(t *testing.T) {
	repo := open(t, testrepo.New(t, testrepo.Files{"a": "1"}))
	files, err := repo.Tree(t.Context(), "HEAD")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	release := repo.Bind(ctx)
	cancel()
	_, err = files["a"].Read()
	require.ErrorIs(t, err, context.Canceled)

	release()
	data, err := files["a"].Read()
	require.NoError(t, err)
	assert.Equal(t, "1", string(data))

	require.NoError(t, repo.Close())
	_, err = files["a"].Read()
	assert.ErrorContains(t, err, "closed")
}

func TestLineEndsAreTakenAsGitWouldCommitThem(t *testing.T) {
	dir := testrepo.New(t, testrepo.Files{"lf": "a\n", "crlf": "a\r\n"})
	testrepo.Git(t, dir, "config", "core.autocrlf", "true")
	testrepo.Write(t, dir, testrepo.Files{"lf": "b\r\n", "crlf": "b\r\n", "binary": "\x00\r\n"})
	repo := open(t, dir)
	head, err := repo.Tree(t.Context(), "HEAD")
	require.NoError(t, err)
	files, err := repo.WorkingTree(t.Context(), head)
	require.NoError(t, err)

	testrepo.Git(t, dir, "-c", "core.safecrlf=false", "add", "-A")
	for _, name := range []string{"lf", "crlf", "binary"} {
		assert.Equal(t, testrepo.Git(t, dir, "rev-parse", ":"+name), files[name].ID, name)
	}
}
