package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/verify"
)

// loopSections sum up a loop: how each round went, and what it changed.
func loopSections(r *verify.Report, hide Hide) []section {
	if len(r.Rounds) == 0 && r.Loop == nil {
		return nil
	}
	rounds := section{Title: "Rounds", Head: []string{"round", "result", "time", "tokens", "cost", "summary"}}
	said := section{Title: "By Round", Head: []string{"round", "on", "verdict", "reason"}}
	for _, round := range r.Rounds {
		number := texts(fmt.Sprint(round.Number))
		rounds.Rows = append(rounds.Rows, slices.Concat(
			number, []cell{outcomeCell(round.Outcome, "pass", "fail", "escalate")},
			hide.cells(round.Elapsed, round.Usage), texts(round.Headline)))
		for _, c := range round.Critics {
			said.Rows = append(said.Rows, slices.Concat(number, criticRow(c)))
		}
		for _, s := range round.Scores {
			if !s.Passed() {
				said.Rows = append(said.Rows, slices.Concat(number, scoreRow(s, s.Details)))
			}
		}
	}
	return []section{loopStatus(r.Loop), rounds.withoutBlankColumns(), said, filesSection(r), loopCosts(r.Loop, hide)}
}

func loopStatus(l *verify.LoopSummary) section {
	s := section{Title: "Loop"}
	if l == nil {
		return s
	}
	s.Notes = []string{
		say.Join(": ", l.Preset, fmt.Sprintf("%s after %s, %d left", l.Status, say.Count(l.Used, "iteration"), l.Left)),
	}
	if l.Downgraded {
		s.Notes = append(s.Notes, "downgraded: the budget ran out, and one seat alone gave the last verdict")
	}
	if all := len(l.Met) + len(l.Unmet); all > 0 {
		s.Notes = append(s.Notes,
			say.Join(": ", fmt.Sprintf("%d of %d criteria met", len(l.Met), all), strings.Join(l.Met, ", ")))
	}
	if len(l.Unmet) > 0 {
		s.Notes = append(s.Notes, "not met: "+strings.Join(l.Unmet, ", "))
	}
	return s
}

func loopCosts(l *verify.LoopSummary, hide Hide) section {
	s := section{Title: "Cost of All Rounds", Head: []string{"role", "time", "tokens", "cost"}}
	if l == nil || len(l.Costs) == 0 || hide == (Hide{Tokens: true, Time: true, Cost: true}) {
		return s
	}
	for _, c := range l.Costs {
		s.Rows = append(s.Rows, append([]cell{{Text: c.Name}}, hide.cells(c.Elapsed, c.Usage)...))
	}
	share, of := l.VerificationShare()
	if hidden := map[string]bool{"tokens": hide.Tokens, "time": hide.Time, "cost": hide.Cost}; !hidden[of] {
		s.Notes = []string{fmt.Sprintf("verification took %.0f%% of the %s", 100*share, of)}
	}
	return s.withoutBlankColumns()
}
