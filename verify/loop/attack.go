package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// noChange stands for the digest of an empty change.
const noChange = "none"

// A judgement is what came of attacking one try.
type judgement struct {
	report   *verify.Report // nil if the last round's still stands
	tree     string
	failures []Failure
	met      []string
	stuck    string // why more tries would be in vain
}

// attack judges the working tree, and decides what comes next.
func (s *Session) attack(ctx context.Context) error {
	started := time.Now()
	j, err := s.judge(ctx)
	if err != nil {
		return err
	}
	st := s.st
	r := round{
		Round: verify.Round{Number: len(st.Rounds) + 1, Elapsed: time.Since(started)},
		Tree:  j.tree, Failures: j.failures, Met: j.met,
	}
	if j.report == nil {
		r.Outcome, r.Headline, r.Reasons = verify.Escalate, sentence(j.stuck), []string{j.stuck}
	} else {
		r.Outcome, r.Headline, r.Reasons = j.report.Outcome, j.report.Headline, j.report.Reasons
		r.Critics, r.Scores, r.Usage = j.report.Critics, j.report.Scores, j.report.Usage()
		st.Report = j.report
		s.spendOn(j.report)
	}
	st.Rounds = append(st.Rounds, r)
	st.Edited = nil
	st.OwedRound = true

	switch stuck := cmp.Or(j.stuck, seesaw(st.Rounds)); {
	case r.Outcome == verify.Pass:
		st.end(complete, "")
	case r.Outcome != verify.Fail || stuck != "":
		// What left the round open, such as an absent seat, is nothing that an author can mend.
		st.end(escalated, stuck)
	case st.Downgraded:
		st.end(failed, "")
	case len(st.Rounds) >= st.tries():
		st.Next = Choose
	default:
		st.Next = Build
	}
	return nil
}

func (s *Session) judge(ctx context.Context) (judgement, error) {
	breaches, err := s.breaches(ctx)
	if err != nil {
		return judgement{}, err
	} else if len(breaches) > 0 {
		// The edit is saved as known before its trace is removed.
		if err := s.writeState(); err != nil {
			return judgement{}, err
		}
		return s.refusal("", breaches...), s.restoreOwn()
	}
	snap, err := verify.Open(ctx, s.request())
	if errors.Is(err, verify.ErrEmpty) {
		if j, ok := s.repeats(noChange); ok {
			return j, nil
		}
		return s.refusal(noChange, "the author changed nothing"), nil
	} else if err != nil {
		return judgement{}, err
	}
	defer snap.Close()
	switch {
	case snap.Subject.Base != s.st.Base:
		return s.refusal("", fmt.Sprintf(
			"the work no longer descends from the base %.12s, and must be put back on it", s.st.Base)), nil
	case s.store.shownIn(snap.Trees.Head):
		return s.refusal("", fmt.Sprintf(
			"the loop's files in %q would reach the seats, and must be neither tracked by git nor carried",
			s.store.dir)), nil
	}
	if j, ok := s.repeats(digestOf(snap)); ok {
		return j, nil
	}
	return s.examine(ctx, snap)
}

// refusal fails a try without asking the seats.
func (s *Session) refusal(tree string, reasons ...string) judgement {
	failures := slice.Map(reasons, func(reason string) Failure { return Failure{ID: "loop", Title: sentence(reason)} })
	return judgement{report: s.bareReport(verify.Fail, reasons...), tree: tree, failures: failures}
}

// repeats recognises a try that was judged before. To ask again would only give
// the author another throw of the dice.
func (s *Session) repeats(tree string) (judgement, bool) {
	rounds := s.st.Rounds
	i := slices.IndexFunc(rounds, func(r round) bool { return r.Tree == tree })
	if i < 0 || s.st.Downgraded {
		return judgement{}, false
	}
	j := judgement{tree: tree, failures: rounds[i].Failures, met: rounds[i].Met, stuck: "the retry changed nothing"}
	if i < len(rounds)-1 {
		j.stuck = fmt.Sprintf("the retry went back to the work that failed in round %d", i+1)
	}
	return j, true
}

// seesaw says whether, in the last round, meeting one critic's demand brought
// back what another had vetoed the round before that.
func seesaw(rounds []round) string {
	n := len(rounds)
	if n < 3 || len(rounds[n-1].Critics) == 0 {
		return ""
	}
	between := rounds[n-2].Critics
	vetoer := slices.IndexFunc(between, func(c verify.Critic) bool { return c.Verdict == verify.Fail })
	for _, f := range rounds[n-1].Failures {
		again := func(g Failure) bool { return f.Seat != "" && g.Seat == f.Seat && f.repeats(g) }
		approved := verdictOf(between, f.Seat) == verify.Pass
		if approved && vetoer >= 0 && slices.ContainsFunc(rounds[n-3].Failures, again) {
			return fmt.Sprintf("the critics %s and %s undo each other's demands", f.Seat, between[vetoer].Seat)
		}
	}
	return ""
}

// verdictOf returns the verdict of the critic in a seat, or Escalate if there is none.
func verdictOf(critics []verify.Critic, seat string) verify.Outcome {
	critic, _ := slice.Find(critics, func(c verify.Critic) bool { return c.Seat == seat })
	return cmp.Or(critic.Verdict, verify.Escalate)
}

// examine has the probe and the seats judge a snapshot.
func (s *Session) examine(ctx context.Context, snap *verify.Snapshot) (judgement, error) {
	terms := s.terms()
	exam, err := s.exam(terms, snap)
	if err != nil {
		return judgement{}, err
	}
	// The probe goes first, since an error there would waste the seats' work.
	if snap.Probe, err = s.probe(ctx, snap, terms); err != nil {
		return judgement{}, err
	}
	exam.Verifier.Terms.Unruled = exam.unruled(criteriaOf(terms))
	report, err := exam.Verifier.Review(ctx, snap, exam.Task)
	if err != nil {
		return judgement{}, err
	}
	j := judgement{report: report, tree: digestOf(snap), failures: failuresIn(report)}
	for _, c := range criteriaOf(terms) {
		if exam.verdict(report, c) == verify.Pass && green(report.Probe, c) {
			j.met = append(j.met, c.Name)
		}
	}
	if report.Outcome == verify.Fail && len(j.failures) == 0 { // as a caller's own adjudicator may have it
		j.failures = []Failure{{ID: "review", Title: report.Headline, Details: strings.Join(report.Reasons, "\n")}}
	}
	return j, nil
}

// unruled returns the adjudicator's test for criteria that nobody examined.
func (e Exam) unruled(criteria []contract.Criterion) func(*verify.Report) []string {
	return func(r *verify.Report) (names []string) {
		if own := e.Verifier.Terms.Unruled; own != nil {
			names = own(r)
		}
		for _, c := range criteria {
			if verdict := e.verdict(r, c); verdict != verify.Pass && verdict != verify.Fail {
				names = append(names, c.Name)
			}
		}
		return names
	}
}

func (e Exam) verdict(r *verify.Report, c contract.Criterion) verify.Outcome {
	if e.Verdict != nil {
		return e.Verdict(r, c)
	}
	// The probe's checks are charged to their own criteria alone.
	onlyChecks := !slices.ContainsFunc(r.Causes, func(cause verify.Cause) bool {
		return cause.Kind != verify.CheckFailed && cause.Kind != verify.CheckUnknown
	})
	if len(r.Causes) > 0 && onlyChecks {
		return verify.Pass
	}
	return r.Outcome
}

// choose ends a loop whose budget is spent.
func (s *Session) choose(ctx context.Context) (err error) {
	st, ending := s.st, s.loop.Preset.Ending
	if s.loop.Choose != nil {
		if ending, err = s.loop.Choose(ctx, s.Report()); err != nil {
			return err
		}
	}
	if err := ending.validate(); err != nil {
		return err
	}
	spent := fmt.Sprintf("the author has used its tries, %d in all", st.tries())
	switch {
	case ending == AskPerson:
		st.end(escalated, spent)
	case ending == Downgrade && st.last().Tree != "": // fewer seats cannot excuse a breach
		st.Downgraded, st.Next = true, Attack
	default:
		st.end(failed, spent)
	}
	return nil
}
