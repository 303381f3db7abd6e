// Package lock provides exclusive file locks that die with their process.
package lock

import (
	"context"
	"errors"
	"os"
	"time"
)

// ErrHeld reports a lock that someone else holds.
var ErrHeld = errors.New("locked by another process")

// A Lock is a held lock. It excludes other goroutines as well as other processes.
type Lock struct{ file *os.File }

// Try takes the lock at path, creating the file, or returns [ErrHeld].
func Try(path string) (*Lock, error) {
	file, err := acquire(path)
	if err != nil {
		return nil, err
	}
	return &Lock{file}, nil
}

// Wait takes the lock at path, waiting until it is free or ctx ends.
func Wait(ctx context.Context, path string) (*Lock, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		l, err := Try(path)
		if !errors.Is(err, ErrHeld) {
			return l, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// Release frees the lock and removes its file.
func (l *Lock) Release() error { return release(l.file) }
