package workspace

import (
	"context"
	"io/fs"
	"reflect"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Pool holds the checkouts that the witnesses of one review share. It is safe
// for concurrent use.
type Pool struct {
	turn *semaphore.Weighted // held by whoever runs a tree's code, on either side

	mu        sync.Mutex
	checkouts []*Shared
}

type poolKey struct{}

// WithPool returns a context that carries a new pool, and the function that
// removes the pool's checkouts.
func WithPool(ctx context.Context) (context.Context, func()) {
	p := &Pool{turn: semaphore.NewWeighted(1)}
	return context.WithValue(ctx, poolKey{}, p), p.close
}

// PoolOf returns the context's pool, or nil.
func PoolOf(ctx context.Context) *Pool {
	p, _ := ctx.Value(poolKey{}).(*Pool)
	return p
}

// Of returns the pool's checkout of tree, which is laid out on first use. Side,
// such as "head", chooses its path.
func (p *Pool) Of(side string, tree fs.FS) *Shared {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.checkouts {
		if s.side == side && identical(s.tree, tree) {
			return s
		}
	}
	s := &Shared{side: side, tree: tree, turn: p.turn, access: semaphore.NewWeighted(everyone)}
	p.checkouts = append(p.checkouts, s)
	return s
}

// identical is ==, for trees that may be maps.
func identical(a, b fs.FS) bool {
	if reflect.ValueOf(a).Comparable() {
		return a == b
	}
	return reflect.DeepEqual(a, b)
}

func (p *Pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.checkouts {
		s.close()
	}
}

// A memo holds a value that is worked out once.
type memo struct {
	busy  *semaphore.Weighted
	done  bool
	value any
}

// Once returns what work gave for key in this checkout, and calls it if it has
// not yet succeeded. An error is not kept: it may be the first caller's time-out.
func Once[T any](ctx context.Context, s *Shared, key string, work func() (T, error)) (value T, err error) {
	entry, _ := s.memos.LoadOrStore(key, &memo{busy: semaphore.NewWeighted(1)})
	m := entry.(*memo)
	if m.busy.Acquire(ctx, 1) != nil {
		return value, context.Cause(ctx)
	}
	defer m.busy.Release(1)
	if !m.done {
		m.value, err = work()
		m.done = err == nil
	}
	return m.value.(T), err
}
