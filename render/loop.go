package render

import (
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/verify"
)

// loopSections sum up a loop: how each round went, and what it changed.
func loopSections(r *verify.Report, hide Hide) []section {
	if len(r.Rounds) == 0 {
		return nil
	}
	rounds := section{Title: "Rounds", Head: []string{"round", "result", "time", "tokens", "cost", "summary"}}
	said := section{Title: "By Round", Head: []string{"round", "on", "verdict", "reason"}}
	for _, round := range r.Rounds {
		number := []cell{{Text: fmt.Sprint(round.Number)}}
		rounds.Rows = append(rounds.Rows, slices.Concat(number, []cell{outcomeCell(round.Outcome, "pass", "fail", "escalate")},
			hide.cells(round.Elapsed, round.Usage), []cell{{Text: round.Headline}}))
		for _, c := range round.Critics {
			said.Rows = append(said.Rows, slices.Concat(number, criticRow(c)))
		}
		for _, s := range round.Scores {
			if !s.Passed() {
				said.Rows = append(said.Rows, slices.Concat(number, []cell{{Text: s.Criterion}, scoreCell(s), {Text: s.Details}}))
			}
		}
	}
	return []section{rounds.withoutBlankColumns(), said, filesSection(r)}
}
