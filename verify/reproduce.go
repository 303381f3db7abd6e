package verify

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Reproducer runs a seat's failing case, which is untrusted code.
//
// Reproduce returns [panel.Reproduced] only if the case builds, runs the accused
// code, and fails twice; [panel.NotReproduced] if it keeps passing; and otherwise
// [panel.Invalid]. The detail says what happened. An error means that the trial
// could not be held or finished, and prevents a pass. Reproduce must be safe for
// concurrent use, and must end what it started when the context ends.
//
// A Reproducer can also be a [panel.Readier].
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
}

type reproduction struct {
	proof panel.Proof
	note  string
	err   error
}

// reproduce tries each finding's failing case, the most severe first, and
// records the proof in the finding. It returns what prevents a pass.
func (c *checker) reproduce(ctx context.Context, findings []*panel.Finding) (stopped []string) {
	findings = slice.Filter(findings, func(f *panel.Finding) bool { return f.Repro != nil })
	slices.SortStableFunc(findings, func(a, b *panel.Finding) int { return gravestFirst(*a, *b) })
	limit, untried := cmp.Or(c.MaxReproductions, 100), 0
	for _, f := range findings {
		trial := Trial{Repro: *f.Repro, Accused: c.accused(*f)}
		key := fmt.Sprintf("%q", []any{trial.Repro, trial.Accused})
		result, tried := c.reproductions[key]
		if !tried && len(c.reproductions) >= limit {
			untried++
			continue
		} else if !tried {
			result = c.try(ctx, trial)
			c.reproductions[key] = result
		}
		f.Proof, f.Note = result.proof, joinNotes(f.Note, result.note)
		if result.err != nil {
			stopped = append(stopped, fmt.Sprintf("the test for %s did not finish: %v",
				cmp.Or(f.ID, "a claim"), result.err))
		}
	}
	if untried > 0 {
		stopped = append(stopped, fmt.Sprintf("%d reproductions were not run, being over the limit of %d",
			untried, limit))
	}
	return stopped
}

// accused returns the finding's file, or where it has none, all changed source.
func (c *checker) accused(f panel.Finding) (files []string) {
	if _, err := fs.Stat(c.snap.Trees.Head, f.File); err == nil {
		return []string{f.File}
	}
	for _, changed := range c.snap.Subject.Files {
		if changed.Exempt == "" && !changed.Deleted {
			files = append(files, changed.Path)
		}
	}
	return files
}

func (c *checker) try(ctx context.Context, trial Trial) reproduction {
	on := func(tree fs.FS) (panel.Proof, string, error) {
		trial.Tree = tree
		return c.Reproducer.Reproduce(ctx, deep.Copy(trial))
	}
	proof, detail, err := on(c.snap.Trees.Head)
	switch {
	case err != nil:
		return reproduction{panel.Invalid, "its test did not finish: " + err.Error(), err}
	case proof != panel.Reproduced && proof != panel.NotReproduced:
		return reproduction{proof: panel.Invalid, note: detail}
	case proof == panel.NotReproduced || c.snap.Trees.Base == nil:
		return reproduction{proof: proof, note: detail}
	}
	history := "it cannot run on the base"
	if before, _, err := on(c.snap.Trees.Base); err == nil && before == panel.Reproduced {
		history = "it fails on the base too, so the defect is older than the change"
	} else if err == nil && before == panel.NotReproduced {
		history = "it passes on the base, so the change brought the defect"
	}
	return reproduction{proof: proof, note: joinNotes(history, detail)}
}
