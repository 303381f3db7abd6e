package contract

import (
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// Scores holds one evaluator's scores by criterion name: 9-10 beyond what was
// asked, 7-8 met, 5-6 partly met, 3-4 weak, 1-2 broken.
type Scores map[string]int

// A Grade is a criterion's score held against its threshold.
type Grade struct {
	Criterion string `json:"criterion"`
	// Score is the lowest that any evaluator gave, or zero if one gave none.
	Score     int `json:"score"`
	Threshold int `json:"threshold"`
}

// Passed reports whether the score reaches the threshold.
func (g Grade) Passed() bool { return g.Score >= max(g.Threshold, MinThreshold) }

// Grade returns a grade for each criterion, in order, and whether all passed.
// Nothing is averaged: the lowest score counts, and a score that is missing or
// outside 1 to 10 fails. With no evaluator or no criterion, nothing has passed.
func (c *Contract) Grade(evaluators ...Scores) (grades []Grade, passed bool) {
	passed = len(c.Criteria) > 0
	for _, cr := range c.Criteria {
		g := Grade{Criterion: cr.Name, Score: lowest(cr.Name, evaluators), Threshold: cr.PassMark()}
		grades = append(grades, g)
		passed = passed && g.Passed()
	}
	return grades, passed
}

func lowest(name string, evaluators []Scores) int {
	given := slice.Map(evaluators, func(scores Scores) int { return scores[name] })
	if len(given) == 0 || slices.Min(given) < 1 || slices.Max(given) > 10 {
		return 0
	}
	return slices.Min(given)
}
