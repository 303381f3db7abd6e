package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/verify"
)

func TestOnlyAPassLands(t *testing.T) {
	dir := testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod})
	for branch, code := range map[string]string{"good": "package m\n", "bad": "package m\n}"} {
		testrepo.Git(t, dir, "checkout", "-qb", branch)
		testrepo.Commit(t, dir, "Add m", testrepo.Files{"m.go": code})
		testrepo.Git(t, dir, "checkout", "-q", "main")
	}

	require.ErrorIs(t, land(t.Context(), io.Discard, dir, "bad"), verify.ErrFailed)
	require.NoError(t, land(t.Context(), io.Discard, dir, "good"))
	assert.Equal(t, testrepo.Git(t, dir, "rev-parse", "good"), testrepo.Git(t, dir, "rev-parse", "main"))
}
