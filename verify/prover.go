package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A prover runs findings' tests on the two trees of a snapshot, each test once.
type prover struct {
	reproducer Reproducer
	snap       *Snapshot
	limit      int
	done       map[string]reproduction
}

// A reproduction is what came of one test. It has no proof if the test was not run.
type reproduction struct {
	proof  panel.Proof
	origin panel.Origin
	note   string
	rare   bool // it failed, but not often enough
	err    error
}

func (v Verifier) newProver(snap *Snapshot, r Reproducer) *prover {
	return &prover{reproducer: r, snap: snap, limit: cmp.Or(v.MaxReproductions, 100), done: map[string]reproduction{}}
}

// run tries the findings' tests on the head, as far as the limit allows, and those that fail there on the base.
func (p *prover) run(ctx context.Context, findings []panel.Finding) {
	var trials []Trial
	for _, trial := range slice.Map(findings, p.trialOf) {
		if _, known := p.done[trial.key()]; !known && len(p.done) < p.limit {
			p.done[trial.key()] = reproduction{}
			trials = append(trials, trial)
		}
	}
	onHead := reproduceAll(ctx, p.reproducer, trials)
	var failed []int
	for i, result := range onHead {
		p.done[trials[i].key()] = reproductionOf(result)
		if result.Err == nil && result.Proof == panel.Reproduced && p.snap.Trees.Base != nil {
			failed = append(failed, i)
		}
	}
	again := slice.Map(failed, func(i int) Trial { return p.onBase(trials[i], onHead[i]) })
	for n, before := range reproduceAll(ctx, p.reproducer, again) {
		i := failed[n]
		origin, why := originOf(before, onHead[i])
		note := joinNotes(why, onHead[i].Detail)
		p.done[trials[i].key()] = reproduction{proof: panel.Reproduced, origin: origin, note: note}
	}
}

func (p *prover) resultOf(f panel.Finding) reproduction { return p.done[p.trialOf(f).key()] }

func (t Trial) key() string { return fmt.Sprintf("%q", []any{t.Repro, t.Accused}) }

// trialOf accuses the finding's file, or where it has none, all changed source.
func (p *prover) trialOf(f panel.Finding) Trial {
	trial := Trial{Tree: p.snap.Trees.Head, Repro: *f.Repro}
	if scope.Exists(trial.Tree, f.File) {
		trial.Accused = []string{f.File}
		return trial
	}
	for _, changed := range p.snap.Subject.Files {
		if changed.Exempt == "" && !changed.Deleted {
			trial.Accused = append(trial.Accused, changed.Path)
		}
	}
	return trial
}

// onBase returns a trial that failed on the head, as it is to be held on the base.
func (p *prover) onBase(trial Trial, head TrialResult) Trial {
	trial.Tree = p.snap.Trees.Base
	trial.NoRace = !head.Raced
	trial.Accused = slices.Clone(trial.Accused)
	for _, f := range p.snap.Subject.Files {
		if i := slices.Index(trial.Accused, f.Path); i >= 0 {
			trial.Accused[i] = cmp.Or(f.OldPath, f.Path)
		}
	}
	return trial
}

func reproductionOf(result TrialResult) reproduction {
	switch {
	case result.Err != nil:
		note := "its test did not finish: " + result.Err.Error()
		return reproduction{proof: panel.Invalid, note: note, err: result.Err}
	case result.Proof != panel.Reproduced && result.Proof != panel.NotReproduced:
		return reproduction{proof: panel.Invalid, note: result.Detail, rare: result.Unsure && result.Failure != ""}
	}
	return reproduction{proof: result.Proof, note: result.Detail}
}

func originOf(base, head TrialResult) (origin panel.Origin, why string) {
	switch {
	case base.Err != nil || base.Unsure || base.Proof == "":
		return "", "it shows nothing on the base"
	case base.Proof == panel.NotReproduced:
		return panel.OriginRegression, "it passes on the base, so the change brought the defect"
	case base.Proof != panel.Reproduced:
		return panel.OriginNew, "it cannot run on the base"
	case base.Failure != head.Failure:
		return panel.OriginNew, "it fails on the base in another way"
	}
	return panel.OriginPreExisting, "it fails on the base in the same way, so the defect is older than the change"
}
