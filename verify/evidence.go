package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A checker holds the evidence of one review against its snapshot.
type checker struct {
	Verifier
	snap   *Snapshot
	index  *source.Index // nil with no tree at hand
	prover *prover       // of the seats' tests
}

func (v Verifier) checker(snap *Snapshot) *checker {
	c := &checker{Verifier: v, snap: snap, prover: v.newProver(snap, v.Reproducer)}
	if snap.Trees.Head != nil {
		c.index = source.NewIndex(snap.Trees.Base, snap.Trees.Head, renames(snap.Subject.Files))
	}
	return c
}

func (c *checker) hear(ctx context.Context, task panel.Task, ballots []panel.Ballot) Hearing {
	h := Hearing{
		Subject: c.snap.Subject, Task: deep.Copy(task), Policy: c.Policy, Terms: c.Terms,
		Ballots: deep.Copy(ballots), Notes: slices.Clone(c.snap.Notes), Probe: c.snap.Probe,
	}
	h.Causes = deep.Copy(c.snap.Causes)
	h.Terms.Waivers = slices.Concat(c.Terms.Waivers, c.snap.Waivers)
	for i, w := range h.Terms.Waivers {
		h.Terms.Waivers[i].Stale = c.index != nil && c.isGone(w.Finding)
		h.Terms.Waivers[i].inPlace = c.index != nil && c.isInPlace(w.Finding)
	}
	if c.snap.err != nil {
		h.Stopped = append(h.Stopped, c.snap.err.Error())
	}
	if c.index == nil {
		h.Notes = append(h.Notes, "No tree was at hand, so findings were not checked against the code.")
	}
	for i := range h.Task.Candidates {
		c.ground(&h.Task.Candidates[i])
	}
	accusations := slice.FlatMap(h.Ballots, func(b panel.Ballot) []*panel.Finding { return c.groundBallot(b, h.Task) })
	if c.Reproducer != nil && c.index != nil {
		h.Reproduced = true
		h.Stopped = append(h.Stopped, c.reproduce(ctx, h.byDefect(accusations))...)
	}
	return secret.Scrub(h)
}

// groundBallot grounds b's findings and verdicts in place, and returns those that allege a defect.
func (c *checker) groundBallot(b panel.Ballot, task panel.Task) (accusations []*panel.Finding) {
	if b.Witness {
		for i := range b.Findings {
			c.quote(&b.Findings[i])
		}
		return nil
	}
	for i := range b.Findings {
		f := &b.Findings[i]
		c.ground(f)
		asked, _ := slice.Find(task.Candidates, func(candidate panel.Finding) bool { return candidate.ID == f.ID })
		if asked.File != "" && (f.Guess || f.File == "") {
			// A ruling need not repeat the place that it was asked about.
			f.File, f.Line, f.Location = asked.File, asked.Line, asked.Location
			f.Quote, f.Function = asked.Quote, asked.Function
			f.Guess, f.Note = asked.Guess, asked.Note
		}
		if !f.Cleared {
			accusations = append(accusations, f)
		}
	}
	for i, v := range b.Verdicts {
		f := &b.Verdicts[i].Case
		if f.File != "" {
			c.ground(f)
			f.Guess = false // a refutation stands on its attack, and needs no place
		}
		if v.Answer == quorum.Defect {
			accusations = append(accusations, f)
		}
	}
	return accusations
}

// quote adds the code that a linter's report or a generated test points at, by which it is
// known once lines have moved. A tool's positions are exact, and stay as they are.
func (c *checker) quote(f *panel.Finding) {
	oneOfMany := isNumbered(*f) || f.Repro != nil // that its id could stand for
	if c.index == nil || !oneOfMany || f.Quote != "" {
		return
	}
	place, err := c.index.Locate(source.Citation{File: f.File, Line: f.Line})
	if err == nil && place.File == f.File && place.Line == f.Line {
		f.Quote = place.Text
		f.Function = cmp.Or(f.Function, place.Function)
	}
}

// ground moves f to its true place in the tree, or marks it as a guess.
func (c *checker) ground(f *panel.Finding) {
	if c.index == nil {
		f.File = source.CleanPath(f.File)
		return
	}
	place, err := c.index.Locate(source.Citation{File: f.File, Line: f.Line, Location: f.Location, Quote: f.Quote})
	if err != nil {
		f.File, f.Guess, f.Note = cmp.Or(place.File, f.File), true, joinNotes(f.Note, "a guess: "+err.Error())
		return
	}
	if f.Line != 0 && f.Line != place.Line {
		f.Note, f.Location = joinNotes(f.Note, "the seat cited "+cmp.Or(f.Location, "another line")), ""
	}
	f.File, f.Line, f.Quote, f.Function = place.File, place.Line, place.Text, place.Function
	f.Location = cmp.Or(f.Location, place.String())
}
