package panel

import (
	"context"
	"errors"
)

// A Skeptic attacks a subject and reports what it found.
//
// Attack is called concurrently, for several seats and several reviews. It owns
// the assignment, and gives up the reply. It must return promptly once the
// context ends, having ended whatever it started, and must carry nothing over
// from one call to the next. The suite verifytest.Skeptic checks this.
//
// An error is never a vote. One that wraps [ErrUnreadable] gets a fresh attempt;
// any other makes the seat absent. Beside an error, a reply's Raw and Usage stay
// valid, and the defects in it still count.
//
// A skeptic can also be a [Readier] or an [Estimator]. A wrapper should be
// both, and forward them with [Ready] and [Estimate].
type Skeptic interface {
	Attack(context.Context, Assignment) (Reply, error)
}

// A Readier can tell in advance that no call to it could succeed, as with a
// missing key. Its error refuses a review before any seat runs. A skeptic, a
// model, a reproducer and a loop's author can each be one.
type Readier interface {
	Ready(context.Context) error
}

// Ready asks part whether it is ready. One that is no [Readier] always is.
func Ready(ctx context.Context, part any) error {
	if r, ok := part.(Readier); ok {
		return r.Ready(ctx)
	}
	return nil
}

// An Estimator is a [Skeptic] that knows what a call is likely to cost, without making it.
type Estimator interface {
	Estimate(Assignment) Usage
}

// Estimate returns the likely cost of a call to s, or zero if s is no [Estimator].
func Estimate(s Skeptic, a Assignment) Usage {
	if e, ok := s.(Estimator); ok {
		return e.Estimate(a)
	}
	return Usage{}
}

// SkepticFunc makes a function a [Skeptic].
type SkepticFunc func(context.Context, Assignment) (Reply, error)

// Attack calls f.
func (f SkepticFunc) Attack(ctx context.Context, a Assignment) (Reply, error) { return f(ctx, a) }

var (
	// ErrUnreadable marks an answer that cannot be counted, such as prose or a
	// reply that was cut short. The panel asks again.
	ErrUnreadable = errors.New("unreadable reply")

	// ErrLimit marks a call that ran into a limit on time, size or cost.
	// The seat is absent, and the run does not pass.
	ErrLimit = errors.New("limit reached")
)

// An Assignment is all that a seat is given for one call.
type Assignment struct {
	Subject Subject `json:"subject"`
	Task    Task    `json:"task"`
	Brief   Brief   `json:"brief"`
	Trees   Trees   `json:"-"`

	// These tell like calls apart, so that a cache cannot turn one reply into three votes.
	Seat     string `json:"seat"`
	Referral bool   `json:"referral,omitempty"` // a fresh seat is asked what the first left open
	Round    int    `json:"round"`
	Attempt  int    `json:"attempt"` // from 1

	// Where the diff was split, Subject.Files is part Part, from 1, of Parts.
	Part  int `json:"part"`
	Parts int `json:"parts"`

	// Among is all the claims, where Task has one of them because they are put separately.
	// It serves a reply that was written for them all; a prompt must not show it.
	Among []string `json:"-"`

	// Spend, if not nil, lets a skeptic that makes many requests report each as
	// it goes, so that a budget can end the call. Reply.Usage is still the total.
	Spend func(Usage) `json:"-"`
}

// Usage is what calls cost.
type Usage struct {
	InputTokens  int64   `json:"input_tokens"` // cached ones included
	OutputTokens int64   `json:"output_tokens"`
	CachedTokens int64   `json:"cached_tokens,omitempty"` // the input that the vendor read from its cache
	Cost         float64 `json:"cost_usd,omitempty"`
	Unpriced     bool    `json:"unpriced,omitempty"` // Cost leaves out a model with no known price
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		InputTokens:  u.InputTokens + v.InputTokens,
		OutputTokens: u.OutputTokens + v.OutputTokens,
		CachedTokens: u.CachedTokens + v.CachedTokens,
		Cost:         u.Cost + v.Cost,
		Unpriced:     u.Unpriced || v.Unpriced,
	}
}

// Tokens returns the number of input and output tokens.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }
