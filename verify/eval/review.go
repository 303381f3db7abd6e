package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// review puts a commit to the seats once, and scores their ballots under every setting.
func (e *evaluation) review(ctx context.Context, commit *caseCommit) (Scored, error) {
	report, hearing, err := e.hear(ctx, commit)
	if err != nil {
		return Scored{}, err
	}
	scored := Scored{Outcome: report.Outcome, Usage: report.Usage()}
	for _, b := range report.Seats {
		if b.Status == panel.Absent {
			scored.Absent = append(scored.Absent, b.Name)
		}
	}
	cutShort := len(hearing.Stopped) > 0 || slices.ContainsFunc(ballots(hearing), isStopped)
	if err := e.halted(ctx); err != nil && cutShort {
		return Scored{}, err
	}

	scorer := newScorer(commit, e.Reproducer)
	for i, setting := range settingsOf(hearing) {
		recounted, err := verify.Adjudicate(ctx, setting.apply(hearing))
		if err != nil {
			return Scored{}, fmt.Errorf("counting under %v: %w", setting, err)
		}
		findings := scorer.score(ctx, recounted)
		status := commit.status(recounted, findings)
		if i == 0 {
			scored.Findings = findings
			scored.Status = status
			scored.Reason = reason(status, recounted, findings)
		}
		scored.Counts = append(scored.Counts, Count{
			Setting: setting, Status: status, Blocked: recounted.Outcome != verify.Pass, Usage: recounted.Usage(),
		})
	}
	if ctx.Err() != nil {
		return Scored{}, context.Cause(ctx)
	}
	if scorer.unfinished != nil && scored.Status != Caught {
		return Scored{}, skip(Unscored, "it cannot be scored: %v", scorer.unfinished)
	}
	return scored, nil
}

// hear reviews a commit in a repository of its own, which holds nothing of its future.
func (e *evaluation) hear(ctx context.Context, commit *caseCommit) (*verify.Report, verify.Hearing, error) {
	var hearing verify.Hearing
	excerpt, err := workspace.New("eval history")
	if err != nil {
		return nil, hearing, err
	}
	defer excerpt.Close()
	if err := commit.repo.Excerpt(ctx, commit.Commit, excerpt.Path); err != nil {
		return nil, hearing, skip(Missing, "%v", err)
	}
	review, err := e.Runner.Open(ctx, verify.Request{Dir: excerpt.Path, Base: commit.parent, Head: commit.Commit})
	if err != nil {
		return nil, hearing, skip(Unreviewed, "%v", err)
	}
	defer review.Close()

	v := &review.Verifier
	v.EarlyStop = false
	v.Panel.MaxCost = within(v.Panel.MaxCost, e.MaxCost, e.spent.Cost)
	v.Panel.MaxTokens = within(v.Panel.MaxTokens, e.MaxTokens, e.spent.Tokens())
	v.Adjudicator = verify.AdjudicatorFunc(func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
		hearing = h
		return verify.Adjudicate(ctx, h)
	})
	report, err := review.Run(ctx)
	if report != nil {
		e.spent = e.spent.Add(report.Usage())
	}
	return report, hearing, err
}

// within returns a review's limit, lowered to what is left of the run's budget. Zero is no limit.
func within[N int64 | float64](limit, budget, spent N) N {
	if budget == 0 || limit > 0 && limit < budget-spent {
		return limit
	}
	return budget - spent
}

func isStopped(b panel.Ballot) bool { return b.Stopped }

// ballots returns those of the seats, and those of the referrals.
func ballots(h verify.Hearing) []panel.Ballot {
	all := slices.Clone(h.Ballots)
	for _, r := range h.Referrals {
		all = append(all, r.Ballots...)
	}
	return all
}
