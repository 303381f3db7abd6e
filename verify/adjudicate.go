package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// Adjudicate merges the findings of a hearing, counts the votes, and calibrates
// the severities. It is pure, and the order of the ballots changes no verdict.
// The error is for a hearing that cannot be counted at all.
func Adjudicate(_ context.Context, h Hearing) (*Report, error) {
	seats := make([]panel.Seat, len(h.Ballots))
	for i, b := range h.Ballots {
		if slices.ContainsFunc(seats[:i], func(s panel.Seat) bool { return s.Name == b.Name }) {
			return nil, fmt.Errorf("two ballots are from the seat %q: give each seat its own name", b.Name)
		}
		seats[i] = b.Seat
	}
	if err := countable(seats, h.Policy, h.Terms); err != nil {
		return nil, err
	}
	return judge(h).report, nil
}

// countable reports why the votes of these seats could not be counted, or nil.
func countable(seats []panel.Seat, policy quorum.Policy, terms Terms) error {
	if len(seats) == 0 {
		return errors.New("there are no seats, so nothing was examined")
	}
	voters := countFunc(seats, panel.Seat.Votes)
	critics := countFunc(seats, isCritic)
	return cmp.Or(quorum.Check(policy, voters), quorum.Check(terms.Consensus, critics), terms.validate())
}

// A court is one adjudication under way. Each of its steps adds entries to the
// report, and reasons to fail or to escalate.
type court struct {
	Hearing
	report *Report

	voters, critics []panel.Ballot // those that cover some changed file
	fails, doubts   []string
	vetoOpen        bool // the critics still to answer could decide their vote
	fingerprints    unique.Names
}

func judge(h Hearing) *court {
	c := newCourt(h)
	c.witnesses()
	c.findings()
	c.claims()
	c.vetoes()
	c.scores()
	c.attendance()
	c.coverage()
	c.conclude()
	return c
}

func newCourt(h Hearing) *court {
	if h.Policy == nil {
		h.Policy = quorum.Majority()
	}
	if h.Terms.Consensus == nil {
		h.Terms.Consensus = quorum.Unanimous()
	}
	h.Terms.FailOn = cmp.Or(h.Terms.FailOn, panel.Low)
	c := &court{Hearing: h, fingerprints: unique.Names{}, report: &Report{
		Task: h.Task.String(), Description: h.Subject.Description, Base: h.Subject.Base, Head: h.Subject.Head,
		Diff: h.Subject.Files, Notes: slices.Clone(h.Notes), Seats: forReport(h.Ballots),
	}}
	for _, r := range h.Referrals {
		c.report.Referrals = append(c.report.Referrals, Referral{r.Task, forReport(r.Ballots)})
	}
	c.limitFindings()
	for _, b := range c.Ballots {
		inScope := len(h.Subject.Files) == 0 || slices.ContainsFunc(h.Subject.Files, func(f panel.File) bool { return b.Covers(f.Path) })
		if inScope && b.Votes() {
			c.voters = append(c.voters, b)
		} else if inScope && isCritic(b.Seat) {
			c.critics = append(c.critics, b)
		}
	}
	return c
}

// forReport drops the raw text of replies, but for the start of one that could not be read.
func forReport(ballots []panel.Ballot) []panel.Ballot {
	ballots = slices.Clone(ballots)
	for i, b := range ballots {
		ballots[i].Raw = ""
		if b.Status != panel.Answered {
			ballots[i].Raw = textenc.Clip(b.Raw, 2000)
		}
	}
	return ballots
}

// limitFindings leaves each seat its most severe findings, where there are too many to count.
func (c *court) limitFindings() {
	limit, total := cmp.Or(c.Terms.MaxFindings, 10_000), 0
	for _, b := range c.Ballots {
		total += len(b.Findings)
	}
	if total <= limit {
		return
	}
	c.doubt("%d findings are over the limit of %d; only the most severe were counted", total, limit)
	c.Ballots = slices.Clone(c.Ballots)
	for i, b := range c.Ballots {
		sorted := slices.SortedStableFunc(slices.Values(b.Findings), func(x, y panel.Finding) int { return cmp.Compare(severity(y), severity(x)) })
		c.Ballots[i].Findings = sorted[:min(len(sorted), max(limit/len(c.Ballots), 1))]
	}
}

func (c *court) fail(format string, args ...any) {
	c.fails = append(c.fails, fmt.Sprintf(format, args...))
}

func (c *court) doubt(format string, args ...any) {
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}

// refer asks for fresh seats, unless that has been done once.
func (c *court) refer(task panel.Task) {
	if len(c.Referrals) == 0 && len(task.Claims)+len(task.Candidates) > 0 {
		c.report.Referrals = append(c.report.Referrals, Referral{Task: task})
	}
}

func byName(a, b panel.Ballot) int { return cmp.Compare(a.Name, b.Name) }

func isCritic(s panel.Seat) bool { return !s.Witness && !s.Votes() }

func severity(f panel.Finding) panel.Level { return cmp.Or(f.Severity, panel.Medium) }

func countFunc[T any](list []T, f func(T) bool) (n int) {
	for _, v := range list {
		if f(v) {
			n++
		}
	}
	return n
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !keep(v) })
}
