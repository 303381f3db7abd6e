package loop

import (
	"cmp"
	"context"
	"errors"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify"
)

// adopt goes on from a state.json that has only a phase and a count of retries.
// Nothing vouches for such a file, so a verdict in it is reached again.
func (s *Session) adopt(ctx context.Context, old *state) error {
	st := s.st
	if old.Phase == "negotiating" {
		return nil
	}
	if st.Contract == nil {
		return s.store.damaged(contractFile, errors.New("it is gone"))
	}
	const mostRetries = 1000
	if old.Retry > mostRetries {
		return s.store.damaged(stateFile, errors.New("its retry is out of range"))
	}
	st.MaxRetries = max(cmp.Or(old.MaxRetries, st.MaxRetries), old.Retry)
	st.PassThreshold = max(old.PassThreshold, st.PassThreshold)
	for n := 1; n <= old.Retry; n++ {
		st.Rounds = append(st.Rounds, round{
			Round:    verify.Round{Number: n, Outcome: verify.Fail, Headline: "Judged before the loop was resumed."},
			Failures: s.savedFailures(n),
		})
	}
	st.Next = Attack
	if old.Phase == "generating" {
		st.Next = Build
	}
	return s.pin(ctx)
}

// savedFailures reads a round's feedback file. It only informs the author, so one
// that is gone or unreadable costs nothing else.
func (s *Session) savedFailures(round int) (failures []Failure) {
	text, _ := s.store.read(feedbackFile(round))
	reply, _ := providers.ParseReply(text, panel.Rate(s.st.Contract.Criteria...))
	for _, c := range s.terms().Criteria {
		for _, score := range reply.Scores {
			if score.Criterion == c.Name && score.Value < c.PassMark() {
				failures = append(failures,
					lowScore(c.Name, score.Value, c.PassMark(), score.Details, score.Suggestion))
			}
		}
	}
	return failures
}
