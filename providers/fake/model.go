package fake

import (
	"context"
	"errors"
	"sync"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/providers"
)

// A Model is a scripted [providers.Model] that records what it was asked.
// It is safe for concurrent use, once its fields are set.
type Model struct {
	// Turns are given out in order, to whichever request comes next, and the
	// last is repeated. One with neither Stop nor Reason is [providers.Done].
	Turns []providers.Response

	// Func, if set, answers in place of Turns.
	Func providers.ModelFunc

	mu       sync.Mutex
	requests []providers.Request
}

// NewModel returns a Model whose turns are the given texts.
func NewModel(texts ...string) *Model {
	m := new(Model)
	for _, text := range texts {
		m.Turns = append(m.Turns, providers.Response{Message: providers.Message{Text: text}})
	}
	return m
}

// Generate records the request, and returns the next turn.
func (m *Model) Generate(ctx context.Context, req providers.Request) (providers.Response, error) {
	if ctx.Err() != nil {
		return providers.Response{}, context.Cause(ctx)
	}
	m.mu.Lock()
	m.requests = append(m.requests, deep.Copy(req))
	n := len(m.requests)
	m.mu.Unlock()

	if m.Func != nil {
		return m.Func(ctx, req)
	}
	if len(m.Turns) == 0 {
		return providers.Response{}, errors.New("the fake model has no turns")
	}
	turn := deep.Copy(m.Turns[min(n, len(m.Turns))-1])
	turn.Assistant = true
	if turn.Stop == "" && turn.Reason == "" {
		turn.Stop = providers.Done
	}
	return turn, nil
}

// Requests returns the requests so far, in the order in which they came.
func (m *Model) Requests() []providers.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return deep.Copy(m.requests)
}

// ID returns "fake", so that a Model can be used with a cache.
func (m *Model) ID() string { return "fake" }
