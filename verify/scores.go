package verify

import (
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
)

// scores grades each criterion by the lowest score that it was given.
func (c *adjudication) scores() {
	lowest, evaluators := map[string]Rating{}, []contract.Scores{}
	for _, b := range slices.SortedFunc(slices.Values(c.voters), byName) {
		own := contract.Scores{}
		for _, s := range b.Scores {
			if was, ok := own[s.Criterion]; b.Status == panel.Answered && (!ok || s.Value < was) {
				own[s.Criterion] = s.Value
			}
			if was, ok := lowest[s.Criterion]; s.Value > 0 && (!ok || s.Value < was.Score) {
				lowest[s.Criterion] = Rating{contract.Grade{Score: s.Value}, b.Name, s.Details, s.Suggestion}
			}
		}
		evaluators = append(evaluators, own)
	}
	grades, _ := (&contract.Contract{Criteria: c.Task.Criteria}).Grade(evaluators...)
	for _, grade := range grades {
		rating := lowest[grade.Criterion]
		switch {
		case rating.Score > 0 && rating.Score < grade.Threshold:
			grade.Score = rating.Score // it fails, whatever a missing score would have been
			shortfall := fmt.Sprintf("%d, and needs %d", grade.Score, grade.Threshold)
			c.object(Cause{Kind: ScoredLow, ID: grade.Criterion, Seats: []string{rating.Seat}, Detail: shortfall})
		case !grade.Passed():
			// Another try by the author cannot mend an evaluator, so this goes to a person.
			rating = Rating{Details: "an evaluator gave no score"}
			c.object(Cause{Kind: ScoreMissing, ID: grade.Criterion})
		}
		rating.Grade = grade
		c.report.Scores = append(c.report.Scores, rating)
	}
}
