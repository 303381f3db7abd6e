package verifytest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// Adjudicator checks that a keeps the contract of [verify.Adjudicator], and that
// it passes nothing that went unexamined. How it counts votes is its own affair.
func Adjudicator(t testing.TB, a verify.Adjudicator) {
	t.Helper()
	judge := func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
		report, err := a.Adjudicate(ctx, h)
		if err == nil && report == nil {
			err = errors.New("it returned neither a report nor an error")
		}
		return report, err
	}
	on := func(ctx context.Context, all []verify.Hearing, f func(verify.Hearing, *verify.Report) error) func() error {
		return func() error {
			return each(deep.Copy(all), func(h verify.Hearing) error {
				report, err := judge(ctx, deep.Copy(h))
				if err != nil {
					return err
				}
				return f(h, report)
			})
		}
	}
	ctx, all := t.Context(), append(heard(), unheard()...)
	ended, cancel := context.WithCancel(ctx)
	cancel()

	enforce(t, "an Adjudicator",
		rule{"give a report that can be saved and read again", on(ctx, all, readable)},
		rule{"give a report though its context has ended", on(ended, all, readable)},
		rule{"list every finding and claim", on(ctx, all, complete)},
		rule{"not pass what nobody examined", on(ctx, unheard(), func(h verify.Hearing, r *verify.Report) error {
			if r.Err() == nil {
				return fmt.Errorf("it passed a change where %s", h.Notes[0])
			}
			return nil
		})},
		rule{"leave the hearing unchanged", func() error {
			return each(all, func(h verify.Hearing) error {
				given := deep.Copy(h)
				if _, _ = judge(ctx, given); !reflect.DeepEqual(h, given) { // an error breaks the first rule
					return errors.Join(errors.New("it changed it"),
						same(h.Ballots, given.Ballots), same(h.Subject, given.Subject))
				}
				return nil
			})
		}},
		rule{"reach one outcome whatever the order of the ballots", on(ctx, all, func(
			h verify.Hearing, want *verify.Report,
		) error {
			slices.Reverse(h.Ballots)
			got, err := judge(ctx, h)
			if err != nil {
				return err
			}
			return same(want.Outcome, got.Outcome)
		})},
		rule{"give equal reports for equal hearings, also concurrently", func() error {
			return repeatable(all, func(h verify.Hearing) *verify.Report {
				report, _ := judge(ctx, deep.Copy(h))
				return report
			})
		}},
	)
}

func readable(_ verify.Hearing, r *verify.Report) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, new(verify.Report))
}

func complete(h verify.Hearing, r *verify.Report) error {
	if n := len(r.FailedClaims) + len(r.HeldClaims) + len(r.UndecidedClaims); n != len(h.Task.Claims) {
		return fmt.Errorf("it ruled on %d claims of %d", n, len(h.Task.Claims))
	}
	entries := slices.Concat(r.Confirmed, r.Unconfirmed, r.Dismissed, r.Waived)
	return each(h.Ballots, func(b panel.Ballot) error {
		return each(b.Findings, func(f panel.Finding) error {
			isIt := func(s verify.Source) bool { return s.Seat == b.Name && s.ID == f.ID }
			for _, e := range entries {
				if e.ID == f.ID || slices.ContainsFunc(e.Sources, isIt) {
					return nil
				}
			}
			return fmt.Errorf("%s, from the seat %s, is in none of the report's lists", f.ID, b.Name)
		})
	})
}

// hearing seats one voter for each reply. A nil reply is an absence.
func hearing(note string, task panel.Task, replies ...*panel.Reply) verify.Hearing {
	subject, _ := change("mean.go")
	h := verify.Hearing{Subject: subject, Task: task, Notes: []string{note}}
	for i, reply := range replies {
		b := panel.Ballot{
			Seat: panel.Seat{Name: fmt.Sprint("seat-", i+1)}, Status: panel.Absent, Error: "timed out", Attempts: 1,
		}
		if reply != nil {
			b.Status, b.Error, b.Reply = panel.Answered, "", deep.Copy(*reply)
		}
		h.Ballots = append(h.Ballots, b)
	}
	return h
}

func finds(findings ...panel.Finding) *panel.Reply {
	return &panel.Reply{Findings: findings, FailedAttacks: []string{"Called Mean with one number."}}
}

func says(answer quorum.Answer) *panel.Reply {
	return &panel.Reply{Verdicts: []panel.Verdict{{Claim: 1, Answer: answer, Case: divisionByZero()}}}
}

// heard are hearings in which every seat answered.
func heard() []verify.Hearing {
	zero := divisionByZero()
	overflow := panel.Finding{
		ID: "overflow", Title: "The sum can wrap around", File: "mean.go", Line: 7, Severity: panel.Low,
	}
	cleared := zero
	cleared.Cleared = true
	return []verify.Hearing{
		hearing("nothing was found", panel.Hunt(), finds(), finds(), finds()),
		hearing("two seats agree", panel.Hunt(), finds(zero, overflow), finds(zero), finds()),
		hearing("one seat dissents", panel.Hunt(), finds(zero), finds(), finds()),
		hearing("a candidate was cleared", panel.Check(zero), finds(cleared), finds(cleared), finds(cleared)),
		hearing("a claim was refuted", panel.Refute(meanClaim),
			says(quorum.Defect), says(quorum.Defect), says(quorum.Clear)),
		hearing("a claim held", panel.Refute(meanClaim), says(quorum.Clear), says(quorum.Clear), says(quorum.Clear)),
	}
}

// unheard are hearings that must not pass.
func unheard() []verify.Hearing {
	stopped := hearing("a limit ended the review", panel.Hunt(), finds(), finds(), finds())
	stopped.Stopped = []string{"the deadline has passed"}
	skipped := hearing("the only seat could not read the changed source", panel.Hunt(), finds())
	skipped.Ballots[0].Unexamined = []panel.Gap{{File: "mean.go", Why: "too large"}}
	return []verify.Hearing{
		hearing("every seat was absent", panel.Hunt(), nil, nil, nil),
		hearing("no seat ruled on the claim", panel.Refute(meanClaim), nil, nil, nil),
		stopped, skipped,
	}
}
