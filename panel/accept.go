package panel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/quorum"
)

var errInconclusive = errors.New("inconclusive")

// answers reports why r cannot be counted as a voter's answer to t, or nil.
func (r Reply) answers(t Task) error {
	for i := range t.Claims {
		if err := r.rulesOn(i + 1); err != nil {
			return fmt.Errorf("%w: claim %d: %w", ErrUnreadable, i+1, err)
		}
	}
	for _, c := range t.Criteria {
		if err := r.scores(c.Name); err != nil {
			return fmt.Errorf("%w: criterion %s: %w", ErrUnreadable, c.Name, err)
		}
	}
	if len(t.Claims)+len(t.Criteria)+len(r.Findings) == 0 && blank(strings.Join(r.FailedAttacks, "")) {
		return fmt.Errorf("%w: it has no finding, and describes no attack", ErrUnreadable)
	}
	return nil
}

func (r Reply) rulesOn(claim int) error {
	verdicts := slice.Filter(r.Verdicts, func(v Verdict) bool { return v.Claim == claim })
	if len(verdicts) == 0 {
		return errors.New("no verdict")
	}
	for _, v := range verdicts {
		switch {
		case v.Answer != verdicts[0].Answer:
			return errors.New("conflicting verdicts")
		case v.Answer == quorum.Clear && blank(v.Case.Attack):
			return errors.New("it is not refuted, but no attack is described")
		case v.Answer != quorum.Clear && v.Answer != quorum.Defect:
			why := cmp.Or(v.Case.Reasoning, v.Case.Evidence, "no reason given")
			return fmt.Errorf("%w (%s)", errInconclusive, textenc.Clip(why, 300))
		}
	}
	return nil
}

func (r Reply) scores(criterion string) error {
	given := slice.Filter(r.Scores, func(s Score) bool { return s.Criterion == criterion })
	if len(given) == 0 {
		return errors.New("no score")
	}
	for _, s := range given {
		if !s.inRange() {
			return fmt.Errorf("the score %d is not between 1 and 10", s.Value)
		}
	}
	return nil
}

func (s Score) inRange() bool { return 1 <= s.Value && s.Value <= 10 }

// add merges the reply to one call into the ballot. Of a reply that is not
// whole it keeps what counts against the subject: asking again must not be a
// way to make a defect go away.
func (b *Ballot) add(r Reply, c call, whole bool) {
	b.Usage = b.Usage.Add(r.Usage)
	b.ReadOnly = b.ReadOnly || r.ReadOnly
	b.Model = cmp.Or(r.Model, b.Model)
	b.Raw = cmp.Or(r.Raw, b.Raw)
	b.Notes = append(b.Notes, r.Notes...)
	b.Account = b.Account.Add(r.Account)
	for _, f := range r.Findings {
		if whole || !f.Cleared {
			b.Findings = append(b.Findings, f.unchecked(b.Seat))
		}
	}
	for _, v := range r.Verdicts {
		asked := 1 <= v.Claim && v.Claim <= len(c.Task.Claims)
		if asked && (whole || r.refutes(v)) {
			b.Verdicts = append(b.Verdicts, Verdict{v.Claim + c.claimOffset, v.Answer, v.Case.unchecked(b.Seat)})
		}
	}
	b.Scores = append(b.Scores, slice.Filter(r.Scores, Score.inRange)...)
	if whole {
		b.FailedAttacks = append(b.FailedAttacks, r.FailedAttacks...)
		b.Examined = append(b.Examined, r.Examined...)
	}
	b.Unexamined = append(b.Unexamined, r.Unexamined...)
}

// refutes reports whether v refutes a claim that r does not also clear.
func (r Reply) refutes(v Verdict) bool {
	return v.Answer == quorum.Defect && !slices.ContainsFunc(r.Verdicts, func(other Verdict) bool {
		return other.Claim == v.Claim && other.Answer == quorum.Clear
	})
}

// unchecked removes what only the check of the evidence may say, and levels that do not exist.
func (f Finding) unchecked(from Seat) Finding {
	f.Guess = false
	f.Suggestion = nil
	if !from.Witness {
		f.Origin = ""
	}
	if f.Proof != Stated {
		f.Proof = ""
	}
	f.Severity = min(max(f.Severity, 0), Critical)
	f.Confidence = min(max(f.Confidence, 0), Critical)
	return f
}
