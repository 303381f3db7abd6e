package lock_test

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/store/lock"
)

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := lock.Try(path)
	require.NoError(t, err)
	_, err = lock.Try(path)
	require.ErrorIs(t, err, lock.ErrHeld)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = lock.Wait(ended, path)
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, held.Release())

	var holders atomic.Int32
	var waiters sync.WaitGroup
	for range 20 {
		waiters.Go(func() {
			if held, err := lock.Wait(t.Context(), path); assert.NoError(t, err) {
				assert.EqualValues(t, 1, holders.Add(1))
				runtime.Gosched()
				holders.Add(-1)
				assert.NoError(t, held.Release())
			}
		})
	}
	waiters.Wait()
	assert.NoFileExists(t, path)
}
