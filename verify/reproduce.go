package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// reproduce tries the tests of each defect in turn until one proves it, the most severe
// defect first, and records the proofs in the findings. It returns what prevents a pass.
func (c *checker) reproduce(ctx context.Context, defects [][]*panel.Finding) (stopped []string) {
	gravest := func(a, b *panel.Finding) int { return gravestFirst(*a, *b) }
	for _, reports := range defects {
		slices.SortStableFunc(reports, gravest)
	}
	slices.SortStableFunc(defects, func(a, b []*panel.Finding) int { return gravest(a[0], b[0]) })
	var spared []*panel.Finding
	untried := 0
	for len(defects) > 0 {
		c.prover.run(ctx, slice.Map(defects, func(reports []*panel.Finding) panel.Finding { return *reports[0] }))
		var unproven [][]*panel.Finding
		for _, reports := range defects {
			f, rest := reports[0], reports[1:]
			result := c.prover.resultOf(*f)
			result.recordIn(f)
			if result.err != nil {
				stopped = append(stopped,
					fmt.Sprintf("the test for %s did not finish: %v", cmp.Or(f.ID, "a claim"), result.err))
			} else if result.proof == "" {
				untried++
			}
			if settles(*f) {
				spared = append(spared, rest...)
			} else if len(rest) > 0 {
				unproven = append(unproven, rest)
			}
		}
		defects = unproven
	}
	for _, f := range spared {
		c.prover.resultOf(*f).recordIn(f) // it may be the very test that was run
	}
	if untried > 0 {
		stopped = append(stopped,
			fmt.Sprintf("%d reproductions were not run, being over the limit of %d", untried, c.prover.limit))
	}
	return stopped
}

// settles reports whether a finding's proof makes the other tests of its defect
// needless. One that is older than the change does not: another may show a part that is new.
func settles(f panel.Finding) bool {
	return f.Proof == panel.Reproduced && !f.Guess && f.Origin != panel.OriginPreExisting
}

func (r reproduction) recordIn(f *panel.Finding) {
	f.Proof = r.proof
	f.Origin = r.origin
	f.Note = joinNotes(f.Note, r.note)
}

// byDefect groups the accusations that have a test, where the count will take them for one defect.
func (h Hearing) byDefect(accusations []*panel.Finding) (defects [][]*panel.Finding) {
	accusations = slice.Filter(accusations, func(f *panel.Finding) bool { return f.Repro != nil })
	left := map[*panel.Finding]bool{}
	for _, f := range accusations {
		left[f] = true
	}
	var groups [][]*panel.Finding
	if len(accusations) > 1 {
		groups = h.votersQuestions()
	}
	alone := slice.Map(accusations, func(f *panel.Finding) []*panel.Finding { return []*panel.Finding{f} })
	for _, group := range append(groups, alone...) {
		group = slice.Filter(group, func(f *panel.Finding) bool { return left[f] })
		for _, f := range group {
			delete(left, f)
		}
		if len(group) > 0 {
			defects = append(defects, group)
		}
	}
	return defects
}

// votersQuestions groups what the voters said of each claim, and of each defect in a hunt.
func (h Hearing) votersQuestions() [][]*panel.Finding {
	type report struct {
		*panel.Finding
		seat string
	}
	var hunted []report
	questions := make([][]*panel.Finding, len(h.Task.Claims))
	voters := slice.Filter(h.Ballots, func(b panel.Ballot) bool { return b.Votes() })
	for _, b := range slices.SortedStableFunc(slices.Values(voters), byName) {
		for i, f := range b.Findings {
			counted := !f.Cleared || b.Status == panel.Answered
			if counted && len(h.Task.Candidates) == 0 {
				hunted = append(hunted, report{&b.Findings[i], b.Name})
			}
		}
		for i, v := range b.Verdicts {
			if 1 <= v.Claim && v.Claim <= len(questions) {
				questions[v.Claim-1] = append(questions[v.Claim-1], &b.Verdicts[i].Case)
			}
		}
	}
	var likeness func(a, b report) float64
	if h.Terms.Likeness != nil {
		likeness = func(a, b report) float64 { return h.Terms.Likeness(*a.Finding, *b.Finding) }
	}
	describe := func(r report) match.Finding { return identity(*r.Finding, r.seat) }
	for _, group := range match.Group(hunted, describe, likeness) {
		questions = append(questions, slice.Map(group, func(r report) *panel.Finding { return r.Finding }))
	}
	return questions
}
