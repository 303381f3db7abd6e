package workspace_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

func TestEachRunFindsTheCheckoutAsTheTreeHasIt(t *testing.T) {
	files := testrepo.Files{"a.txt": "a", "dir/b.txt": "b"}
	ctx, release := workspace.WithPool(t.Context())
	shared := workspace.PoolOf(ctx).Of("head", testrepo.FS(files))
	place, err := shared.Open(ctx)
	require.NoError(t, err)
	for name, edit := range map[string]testrepo.Files{
		"added": {"new/deep/c.txt": "c"}, "edited": {"a.txt": "longer"}, "removed": {"dir/b.txt": testrepo.Gone},
	} {
		for _, use := range []func(context.Context, func() error) error{shared.Run, shared.Alter} {
			require.NoError(t, use(ctx, func() error { testrepo.Write(t, place.Dir, edit); return nil }))
			assert.Equal(t, files, testrepo.Contents(t, place.Dir), name)
			assert.NoDirExists(t, filepath.Join(place.Dir, "new"))
		}
	}
	require.NoError(t, os.Mkdir(filepath.Join(place.Scratch, "go-build1"), 0o700))
	release()
	assert.NoDirExists(t, filepath.Join(place.Scratch, "go-build1"))
}

func TestRunsTakeTurnsAcrossBothSides(t *testing.T) {
	ctx, release := workspace.WithPool(t.Context())
	defer release()
	tree, pool := testrepo.FS(testrepo.Files{"a": ""}), workspace.PoolOf(ctx)
	assert.Same(t, pool.Of("head", tree), pool.Of("head", tree))
	assert.NotSame(t, pool.Of("head", tree), pool.Of("head", testrepo.FS(testrepo.Files{"b": ""})))

	var running atomic.Int32
	var wg sync.WaitGroup
	for _, side := range []string{"base", "head", "base", "head"} {
		wg.Go(func() {
			_, err := pool.Of(side, tree).Open(ctx)
			assert.NoError(t, errors.Join(err, pool.Of(side, tree).Run(ctx, func() error {
				assert.EqualValues(t, 1, running.Add(1))
				time.Sleep(10 * time.Millisecond)
				running.Add(-1)
				return nil
			})))
		})
	}
	wg.Wait()
}

func TestOnceKeepsAValueAndNoError(t *testing.T) {
	ctx, release := workspace.WithPool(t.Context())
	defer release()
	shared := workspace.PoolOf(ctx).Of("head", testrepo.FS())
	_, err := workspace.Once(ctx, shared, "key", func() (int, error) { return 1, context.DeadlineExceeded })
	require.Error(t, err)
	for _, offered := range []int{2, 3} {
		got, err := workspace.Once(ctx, shared, "key", func() (int, error) { return offered, nil })
		require.NoError(t, err)
		assert.Equal(t, 2, got)
	}
}
