package providers

import (
	"context"
	"sync"
	"time"
)

// A Limiter paces the requests of one account. When the vendor tells one of
// them to wait, all wait. Each back end has its own, unless its options give it
// one to share. The zero value is ready to use, and safe for concurrent use.
type Limiter struct {
	Parallel int // requests under way at once; zero means any number. Set it before use.

	mu    sync.Mutex
	slots chan struct{}
	until time.Time
}

// Acquire waits until a request may start. Call release once it has ended.
func (l *Limiter) Acquire(ctx context.Context) (release func(), err error) {
	l.mu.Lock()
	if l.slots == nil && l.Parallel > 0 {
		l.slots = make(chan struct{}, l.Parallel)
	}
	slots := l.slots
	l.mu.Unlock()

	release = func() {}
	if slots != nil {
		select {
		case slots <- struct{}{}:
			release = sync.OnceFunc(func() { <-slots })
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	for wait := l.left(); wait > 0; wait = l.left() {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			release()
			return nil, context.Cause(ctx)
		}
	}
	return release, nil
}

// Pause keeps requests from starting for at least d.
func (l *Limiter) Pause(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(d); until.After(l.until) {
		l.until = until
	}
}

func (l *Limiter) left() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.until)
}
