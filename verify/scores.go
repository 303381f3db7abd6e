package verify

import (
	"cmp"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
)

// scores grades each criterion by the lowest score that it was given.
func (c *court) scores() {
	for _, criterion := range c.Task.Criteria {
		rating := Rating{Grade: contract.Grade{Criterion: criterion.Name, Threshold: criterion.PassMark()}}
		missing := len(c.voters) == 0
		for _, b := range c.voters {
			given := filter(b.Scores, func(s panel.Score) bool { return s.Criterion == criterion.Name && 1 <= s.Value && s.Value <= 10 })
			missing = missing || len(given) == 0 || b.Status != panel.Answered
			for _, s := range given {
				if rating.Score == 0 || cmp.Or(cmp.Compare(s.Value, rating.Score), cmp.Compare(b.Name, rating.Seat)) < 0 {
					rating.Score, rating.Seat, rating.Details, rating.Suggestion = s.Value, b.Name, s.Details, s.Suggestion
				}
			}
		}
		if rating.Score > 0 && !rating.Passed() {
			c.fail("%s scored %d, and needs %d", criterion.Name, rating.Score, rating.Threshold)
		} else if missing {
			// Another try by the author cannot mend an evaluator, so this goes to a person.
			rating = Rating{Grade: contract.Grade{Criterion: criterion.Name, Threshold: rating.Threshold}, Details: "an evaluator gave no score"}
			c.doubt("%s lacks an evaluator's score", criterion.Name)
		}
		c.report.Scores = append(c.report.Scores, rating)
	}
}
