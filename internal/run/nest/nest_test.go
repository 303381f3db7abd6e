package nest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/nest"
)

func TestAReviewCannotReviewItself(t *testing.T) {
	t.Setenv(nest.Var, "")
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"sub/a": "", "testdata/fixture/a": ""})
	ctx := nest.Enter(t.Context(), dir)
	require.ErrorIs(t, nest.Check(ctx, filepath.Join(dir, "sub")), nest.ErrNested)
	require.NoError(t, nest.Check(ctx, filepath.Join(dir, "testdata", "fixture")))
	require.NoError(t, nest.Check(ctx, t.TempDir()))

	t.Setenv(nest.Var, strings.TrimPrefix(nest.Env(ctx), nest.Var+"="))
	assert.ErrorIs(t, nest.Check(t.Context(), dir), nest.ErrNested, "a child knows it too")
}

func TestARecursionThatMovesEndsToo(t *testing.T) {
	ctx := t.Context()
	for range 8 {
		ctx = nest.Enter(ctx, t.TempDir())
	}
	assert.ErrorIs(t, nest.Check(ctx, t.TempDir()), nest.ErrNested)
}
