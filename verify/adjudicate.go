package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// Adjudicate merges the findings of a hearing, counts the votes, and calibrates
// the severities. It is pure, and the order of the ballots changes no verdict.
// The error is for a hearing that cannot be counted at all.
func Adjudicate(_ context.Context, h Hearing) (*Report, error) {
	seats := slice.Map(h.Ballots, func(b panel.Ballot) panel.Seat { return b.Seat })
	for i, b := range h.Ballots {
		if slices.ContainsFunc(seats[:i], func(s panel.Seat) bool { return s.Name == b.Name }) {
			return nil, fmt.Errorf("two ballots are from the seat %q: give each seat its own name", b.Name)
		}
	}
	if err := countable(seats, h.Policy, h.Terms); err != nil {
		return nil, err
	}
	return h.enforce(judge(h).report), nil
}

// countable reports why the votes of these seats could not be counted, or nil.
func countable(seats []panel.Seat, policy quorum.Policy, terms Terms) error {
	if len(seats) == 0 {
		return errors.New("there are no seats, so nothing was examined")
	}
	return cmp.Or(
		quorum.Check(policy, slice.Count(seats, panel.Seat.Votes)),
		quorum.Check(terms.Consensus, slice.Count(seats, isCritic)),
		terms.validate())
}

// An adjudication is one count under way. Each of its steps adds entries to
// the report, and the causes that it finds against a pass.
type adjudication struct {
	Hearing
	report *Report

	voters, critics []panel.Ballot // those that cover some changed file
	causes          []Cause
	intents         []Entry // the witnesses' notes that are put to the voters
	vetoOpen        bool    // the critics still to answer could decide their vote
	fingerprints    unique.Names
	renamed         map[string]string
	usedWaivers     []int // by their places in Terms.Waivers
}

func judge(h Hearing) *adjudication {
	c := newAdjudication(h)
	c.witnesses()
	c.findings()
	c.claims()
	c.vetoes()
	c.scores()
	c.attendance()
	c.coverage()
	c.account()
	c.followUp()
	c.staleWaivers()
	c.object(probeCauses(h.Probe)...)
	c.conclude()
	return c
}

func newAdjudication(h Hearing) *adjudication {
	h.Policy = cmp.Or(h.Policy, quorum.Majority())
	h.Terms.Consensus = cmp.Or(h.Terms.Consensus, quorum.Unanimous())
	h.Terms.FailOn = cmp.Or(h.Terms.FailOn, panel.Low)
	c := &adjudication{Hearing: h, fingerprints: unique.Names{}, renamed: renames(h.Subject.Files), report: &Report{
		Task: h.Task.String(), Description: h.Subject.Description, Base: h.Subject.Base, Head: h.Subject.Head,
		Diff: h.Subject.Files, Notes: slices.Clone(h.Notes), Seats: forReport(h.Ballots),
		Files:     slice.Map(h.Subject.Files, func(f panel.File) string { return f.Path }),
		Referrals: slice.Map(h.Referrals, func(r Referral) Referral { return Referral{r.Task, forReport(r.Ballots)} }),
	}}
	c.limitFindings()
	c.voters = slice.Filter(c.Ballots, func(b panel.Ballot) bool { return b.Votes() && c.inScope(b) })
	c.critics = slice.Filter(c.Ballots, func(b panel.Ballot) bool { return isCritic(b.Seat) && c.inScope(b) })
	return c
}

// inScope reports whether a seat covers any of the change.
func (h Hearing) inScope(b panel.Ballot) bool {
	files := h.Subject.Files
	return len(files) == 0 || slices.ContainsFunc(files, func(f panel.File) bool { return b.Covers(f.Path) })
}

// covers reports whether a seat has a say on what lies in file, which may be unknown.
func covers(b panel.Ballot, file string) bool { return file == "" || b.Covers(file) }

// forReport drops the raw text of replies, but for the start of one that could not be read.
func forReport(ballots []panel.Ballot) []panel.Ballot {
	return slice.Map(ballots, func(b panel.Ballot) panel.Ballot {
		b.Account = nil // the report has the sum
		if b.Status == panel.Answered {
			b.Raw = ""
		}
		b.Raw = textenc.Clip(b.Raw, 2000)
		return b
	})
}

// limitFindings leaves each seat its most severe findings, where there are too many to count.
func (c *adjudication) limitFindings() {
	limit, total := cmp.Or(c.Terms.MaxFindings, 10_000), 0
	for _, b := range c.Ballots {
		total += len(b.Findings)
	}
	if total <= limit {
		return
	}
	over := fmt.Sprintf("%d findings are over the limit of %d; only the most severe were counted", total, limit)
	c.object(Cause{Kind: LimitReached, Detail: over})
	c.Ballots = slices.Clone(c.Ballots)
	for i, b := range c.Ballots {
		sorted := slices.SortedStableFunc(slices.Values(b.Findings), gravestFirst)
		c.Ballots[i].Findings = sorted[:min(len(sorted), max(limit/len(c.Ballots), 1))]
	}
}

// object records causes against a pass.
func (c *adjudication) object(causes ...Cause) { c.causes = append(c.causes, causes...) }

// refer asks for fresh seats, unless that has been done once.
func (c *adjudication) refer(task panel.Task) {
	if len(c.Referrals) == 0 && len(task.Claims)+len(task.Candidates) > 0 {
		c.report.Referrals = append(c.report.Referrals, Referral{Task: task})
	}
}

func byName(a, b panel.Ballot) int { return cmp.Compare(a.Name, b.Name) }

func isCritic(s panel.Seat) bool { return !s.Witness && !s.Votes() }

func severity(f panel.Finding) panel.Level { return cmp.Or(f.Severity, panel.Medium) }

func gravestFirst(a, b panel.Finding) int { return cmp.Compare(severity(b), severity(a)) }
