package verify

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// An EarlierReview is what a hearing knows of the review before it.
type EarlierReview struct {
	Defects []Retest // those that it left unsettled
	Retired []string // see Report.Retired
}

// A Retest is an earlier defect at its place in the head, with what its test does now.
type Retest struct {
	Defect

	// Test is Reproduced if it still fails, and NotReproduced if it failed then and
	// passes now. It is Invalid if it ought to decide and cannot be run, and empty
	// where there is no test to go by.
	Test   panel.Proof
	Detail string
}

// retest runs the tests of the snapshot's earlier report again. They share no
// build and no result with the seats' tests, which they therefore cannot sway.
func (c *checker) retest(ctx context.Context) *EarlierReview {
	since := c.snap.Since
	if since == nil {
		return nil
	}
	earlier := &EarlierReview{Retired: since.retired()}
	var tests, furtherTests []panel.Finding
	remains, further := map[int]bool{}, map[int][]panel.Finding{}
	for i, d := range deep.Copy(since.Unsettled()) {
		d.Origin, d.Suggestion = "", nil // only this review's own runs may say
		further[i] = c.withEarlierTests(d)
		furtherTests = append(furtherTests, slice.Map(further[i], c.runnable)...)
		remains[i] = c.index == nil || c.moveToHead(&d.Finding)
		earlier.Defects = append(earlier.Defects, Retest{Defect: d})
		if d.Repro != nil && c.index != nil {
			tests = append(tests, c.runnable(d.Finding))
		}
	}
	p := c.newProver(c.snap, cmp.Or[Reproducer](c.Retester, c.Reproducer, Sandbox{}))
	notRun := fmt.Errorf("there is no tree, or it is over the limit of %d", p.limit)
	if len(tests) > 0 {
		if err := panel.Ready(ctx, p.reproducer); err != nil {
			notRun = err
		} else {
			p.run(ctx, slices.Concat(tests, furtherTests))
		}
	}
	for i := range earlier.Defects {
		t := &earlier.Defects[i]
		if t.Repro == nil {
			continue
		}
		var result reproduction
		if c.index != nil {
			result = p.resultOf(c.runnable(t.Finding))
		}
		if result.proof == "" {
			result = reproductionOf(TrialResult{Err: notRun})
		}
		t.record(result, remains[i])
		t.EarlierTests = nil
		for _, f := range further[i] {
			t.recordFurther(*f.Repro, p.resultOf(c.runnable(f)))
		}
	}
	return secret.Scrub(earlier)
}

// record notes what the defect's test did. remains says that the accused line is still in the head.
func (t *Retest) record(result reproduction, remains bool) {
	wasProven := t.Proof == panel.Reproduced
	switch {
	case result.proof == panel.Reproduced:
		t.Test = panel.Reproduced
		t.Origin = result.origin
		t.Detail = result.note
	case result.proof == panel.NotReproduced && isMasked(*t.Repro):
		t.Detail = "its test was saved with a secret masked, so a pass proves nothing"
	case result.proof == panel.NotReproduced && wasProven:
		t.Test = panel.NotReproduced
	case result.proof == panel.NotReproduced:
		t.Detail = "its test passes, but was never seen to fail"
	case wasProven && (remains || result.rare || result.err != nil):
		t.Test = panel.Invalid
		t.Detail = result.note
	default:
		t.Detail = "its test does not run here"
	}
}

const mostEarlierTests = 3

// withEarlierTests returns d at its place in the head, once with each of its earlier tests.
func (c *checker) withEarlierTests(d Defect) (findings []panel.Finding) {
	if c.index == nil || d.Repro == nil {
		return nil
	}
	for _, test := range d.EarlierTests[:min(len(d.EarlierTests), mostEarlierTests)] {
		f := d.Finding
		f.Repro = &test
		c.moveToHead(&f)
		findings = append(findings, f)
	}
	return findings
}

// recordFurther keeps an earlier test that still fails. It takes the lead if it shows more than the defect's own.
func (t *Retest) recordFurther(test panel.Reproduction, result reproduction) {
	showsMore := t.Test != panel.Reproduced || t.Origin == panel.OriginPreExisting && result.origin != t.Origin
	switch {
	case result.proof != panel.Reproduced:
	case showsMore:
		t.EarlierTests = t.failingBeside(&test)
		t.Repro = &test
		t.record(result, true)
	default:
		t.EarlierTests = append(t.EarlierTests, test)
	}
}

// failingBeside returns the oldest of the defect's tests that still fail, other than lead.
func (t Retest) failingBeside(lead *panel.Reproduction) []panel.Reproduction {
	if t.Test != panel.Reproduced || t.Repro == nil || lead == nil {
		return nil
	}
	others := slices.DeleteFunc(append(slices.Clone(t.EarlierTests), *t.Repro), func(test panel.Reproduction) bool {
		return test.Content == lead.Content && slices.Equal(test.Command, lead.Command)
	})
	return others[:min(len(others), mostEarlierTests)]
}

// moveToHead gives f its place in the head, and reports whether the accused line may still be there.
func (c *checker) moveToHead(f *panel.Finding) (remains bool) {
	place, found := c.relocate(*f)
	if !found {
		return !hasWholeQuote(*f) && c.inHead(f.File)
	}
	if f.Repro != nil && path.Dir(f.Repro.Path) == path.Dir(f.File) {
		f.Repro.Path = path.Join(path.Dir(place.File), path.Base(f.Repro.Path))
	}
	f.File, f.Line = place.File, place.Line
	f.Quote, f.Function = place.Text, place.Function
	f.Location = place.String()
	return true
}

// runnable returns f with a test that can be added to the head.
func (c *checker) runnable(f panel.Finding) panel.Finding {
	test := repro.Apart(c.snap.Trees.Head, *f.Repro)
	f.Repro = &test
	return f
}

// isMasked reports whether a test may differ from the one that was run, as in a report it does if it held a secret.
func isMasked(test panel.Reproduction) bool {
	return slices.ContainsFunc(append([]string{test.Path, test.Content, test.Test}, test.Command...),
		func(text string) bool { return strings.Contains(text, secret.Masked) })
}

// retired returns the latest fingerprints of the findings that are closed as of r.
func (r *Report) retired() []string {
	const limit = 1000
	fixed := slice.Filter(r.Followup, func(f Followup) bool { return f.Fate == FateFixed })
	all := slices.Concat(r.Retired, slice.Map(fixed, func(f Followup) string { return f.Fingerprint }))
	return slice.Filter(all[max(len(all)-limit, 0):], fingerprintPattern.MatchString)
}
