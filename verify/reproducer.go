package verify

import (
	"context"
	"io/fs"

	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Reproducer runs a seat's failing case, which is untrusted code.
//
// Reproduce returns [panel.Reproduced] only if the case builds, runs the accused
// code, and fails twice; [panel.NotReproduced] if it keeps passing; and otherwise
// [panel.Invalid]. The detail says what happened, and two failures are taken for
// the same if their details differ only in positions, addresses and times. An error
// means that the trial could not be held or finished, and prevents a pass. Reproduce
// must be safe for concurrent use, and must end what it started when the context ends.
//
// A Reproducer can also be a [panel.Readier], a [BatchReproducer] or a [SuiteRunner].
type Reproducer interface {
	Reproduce(context.Context, Trial) (proof panel.Proof, detail string, err error)
}

// ReproducerFunc makes a function a [Reproducer].
type ReproducerFunc func(context.Context, Trial) (panel.Proof, string, error)

// Reproduce calls f.
func (f ReproducerFunc) Reproduce(ctx context.Context, t Trial) (panel.Proof, string, error) {
	return f(ctx, t)
}

// A Trial is one failing case, and the tree to try it on: the head, and for a
// case that fails there, the base.
type Trial struct {
	Tree    fs.FS
	Repro   panel.Reproduction
	Accused []string // the files in which the defect is said to lie
	NoRace  bool     // it failed elsewhere without a race detector, so none is needed
}

// A BatchReproducer is a [Reproducer] that takes many trials at once, so that they
// can share work, and that says more of each. The trials are all of one tree. It
// returns a result for each, in order, and none may depend on the other trials.
type BatchReproducer interface {
	Reproducer
	ReproduceAll(context.Context, []Trial) []TrialResult
}

// A TrialResult is what came of one trial. Proof, Detail and Err are as from [Reproducer].
type TrialResult struct {
	Proof  panel.Proof
	Detail string
	Err    error

	Failure string // of a case that failed, if only once: a text that is equal wherever it fails in the same way
	Raced   bool   // it failed only under a race detector
	Unsure  bool   // an invalid case says nothing of the tree, as when it fails now and then
}

// A SuiteRunner is a [Reproducer] that can also run a tree's own tests, which
// it takes to try a seat's patch. The tree then holds untrusted code.
type SuiteRunner interface {
	// Passing names what passes among the tests that file could affect.
	Passing(ctx context.Context, tree fs.FS, file string) ([]string, error)
}

// reproduceAll holds the trials, which are all of one tree.
func reproduceAll(ctx context.Context, r Reproducer, trials []Trial) []TrialResult {
	trials = deep.Copy(trials)
	if batch, ok := r.(BatchReproducer); ok && len(trials) > 0 {
		results := make([]TrialResult, len(trials))
		copy(results, batch.ReproduceAll(ctx, trials))
		return results
	}
	return slice.Map(trials, func(t Trial) TrialResult {
		proof, detail, err := r.Reproduce(ctx, t)
		return TrialResult{Proof: proof, Detail: detail, Err: err, Failure: repro.Steady(detail), Raced: !t.NoRace}
	})
}
