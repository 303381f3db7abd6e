package loop

import (
	"fmt"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A Failure is one thing that a round found wrong. Seats wrote most of its text:
// treat it as untrusted.
type Failure struct {
	ID    string `json:"id"`             // the criterion's name, or the finding's id
	Seat  string `json:"seat,omitempty"` // one that raised it
	Title string `json:"title"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`

	Details    string              `json:"details,omitempty"`
	Suggestion string              `json:"suggestion,omitempty"`
	Repro      *panel.Reproduction `json:"repro,omitempty"`
}

// repeats reports whether f is the same defect as one of an earlier round.
func (f Failure) repeats(earlier Failure) bool {
	describe := func(f Failure) []match.Finding {
		return []match.Finding{{ID: f.ID, Title: f.Title, Text: f.Details, File: f.File, Line: f.Line}}
	}
	return len(match.Matcher{}.Pairs(describe(earlier), describe(f))) > 0
}

// failuresIn returns what made a review fail, and nothing that passed or was only suspected.
func failuresIn(r *verify.Report) (failures []Failure) {
	for _, s := range r.Scores {
		if s.Score > 0 && !s.Passed() {
			f := lowScore(s.Criterion, s.Score, s.Threshold, s.Details, s.Suggestion)
			f.Seat = s.Seat
			failures = append(failures, f)
		}
	}
	for _, c := range r.FailedClaims {
		c.Title = "This claim was refuted: " + c.Claim
		failures = append(failures, failureOf(c.Finding, c.Sources))
	}
	for _, e := range r.Confirmed {
		if !e.Advice {
			failures = append(failures, failureOf(e.Finding, e.Sources))
		}
	}
	for _, item := range r.Probe.Outline() {
		if item.Status == probe.Fail {
			title := fmt.Sprintf("The %s slot of %s fails.", item.Level, item.Name)
			if item.Level == probe.InvariantLevel {
				title = "The invariant " + item.Name + " fails."
			}
			failures = append(failures, Failure{ID: item.Name, Seat: "probe", Title: title, Details: item.Evidence})
		}
	}
	return failures
}

func lowScore(criterion string, score, threshold int, details, suggestion string) Failure {
	return Failure{
		ID: criterion, Title: fmt.Sprintf("It scored %d, and needs %d.", score, threshold),
		Details: details, Suggestion: suggestion,
	}
}

func failureOf(f panel.Finding, sources []verify.Source) Failure {
	accuser, _ := slice.Find(sources, func(s verify.Source) bool { return s.Vote == quorum.Defect })
	return Failure{
		ID: f.ID, Seat: accuser.Seat, Title: f.Title, File: f.File, Line: f.Line,
		Details: say.Join("\n", f.Attack, f.Evidence, f.Reasoning), Suggestion: f.Fix, Repro: f.Repro,
	}
}

// feedback is the file feedback-round-N.json: an evaluator's reply, with passed
// as the library counted it.
type feedback struct {
	Schema   int             `json:"schema"`
	Passed   bool            `json:"passed"`
	Scores   contract.Scores `json:"scores"`
	Feedback []panel.Score   `json:"feedback"`
	Failures []Failure       `json:"failures,omitempty"`
	Overall  string          `json:"overall"`
}

// writeFeedback writes the last round's file. After a pass it removes the earlier ones.
func (s *Session) writeFeedback() error {
	r := s.st.last()
	file := feedback{
		Schema: stateSchema, Passed: r.Outcome == verify.Pass,
		Scores: contract.Scores{}, Feedback: []panel.Score{}, Failures: r.Failures, Overall: r.Headline,
	}
	for _, rating := range r.Scores {
		if rating.Score > 0 {
			file.Scores[rating.Criterion] = rating.Score
			file.Feedback = append(file.Feedback, panel.Score{
				Criterion: rating.Criterion, Value: rating.Score,
				Details: rating.Details, Suggestion: rating.Suggestion,
			})
		}
	}
	err := s.store.writeJSON(feedbackFile(r.Number), file)
	for n := 1; n < r.Number && file.Passed && err == nil; n++ {
		err = s.store.remove(feedbackFile(n))
	}
	return err
}
