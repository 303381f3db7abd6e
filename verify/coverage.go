package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// attendance asks whether enough seats answered for their silence to mean anything.
func (c *adjudication) attendance() {
	c.object(c.Causes...)
	for _, limit := range c.Stopped {
		c.object(Cause{Kind: LimitReached, Detail: limit})
	}
	for _, b := range allBallots(c.Ballots, c.Referrals) {
		if b.Stopped && !b.Witness { // an absent witness is a cause already
			c.object(Cause{Kind: SeatStopped, Seats: []string{b.Name}, Detail: b.Error})
		}
	}
	// Seats with paths of their own make a different electorate for each file.
	seen := map[string]bool{}
	for _, f := range c.Subject.Files {
		seats := slice.Filter(c.voters, func(b panel.Ballot) bool { return b.Covers(f.Path) })
		if key := fmt.Sprintf("%q", names(seats)); !seen[key] {
			seen[key] = true
			c.quorate(seats)
		}
	}
	if len(c.Subject.Files) == 0 {
		c.quorate(c.voters)
	}
}

func (c *adjudication) quorate(seats []panel.Ballot) {
	if len(seats) == 0 {
		return
	}
	absent := slice.Filter(seats, func(b panel.Ballot) bool { return b.Status != panel.Answered })
	unraised := c.Policy.Decide((&question{seats: seats}).votes(statement.accuses))
	switch {
	case 2*len(absent) >= len(seats):
		answered := fmt.Sprintf("%d of %d", len(seats)-len(absent), len(seats))
		c.object(Cause{Kind: TooFewAnswered, Seats: names(absent), Detail: answered})
	case unraised.Result != quorum.Rejected && len(absent) > 0:
		c.object(Cause{Kind: AbsentQuorum, Seats: names(absent)})
	case unraised.Result != quorum.Rejected:
		c.object(Cause{Kind: TooFewSeats, Seats: names(seats), Detail: unraised.Why})
	}
}

// names returns the seats' names, sorted.
func names(ballots []panel.Ballot) []string {
	return slices.Sorted(slices.Values(slice.Map(ballots, func(b panel.Ballot) string { return b.Name })))
}

// coverage lists the changed files that no seat examined.
func (c *adjudication) coverage() {
	examined, excuse := map[string]bool{}, map[string]string{}
	for _, b := range c.Ballots {
		missed := map[string]bool{}
		for _, gap := range b.Unexamined {
			missed[gap.File] = true
			excuse[gap.File] = max(excuse[gap.File], gap.Why)
		}
		if b.Status != panel.Answered {
			continue
		}
		for _, path := range c.shownTo(b) {
			examined[path] = examined[path] || b.Covers(path) && !missed[path]
		}
	}
	var source []string
	for _, f := range c.Subject.Files {
		if glob.Match(c.Terms.HighStakes, f.Path) || glob.Match(c.Terms.HighStakes, f.OldPath) {
			c.report.HighStakes = append(c.report.HighStakes, f.Path)
		}
		if examined[f.Path] {
			continue
		}
		why := cmp.Or(f.Exempt, "source code") + ": " + cmp.Or(excuse[f.Path], "no seat examined it")
		c.report.Unexamined = append(c.report.Unexamined, panel.Gap{File: f.Path, Why: why})
		if f.Exempt == "" {
			source = append(source, f.Path)
		}
	}
	if len(source) > 0 {
		c.object(Cause{Kind: FilesUnexamined, Files: source})
	}
}

// shownTo returns the paths that a seat vouches for: a voter is shown every
// file, and a witness has to name each.
func (c *adjudication) shownTo(b panel.Ballot) []string {
	if b.Witness {
		return b.Examined
	}
	return c.report.Files
}

// some names the first few of a list.
func some(list []string) string { return say.Some(list, 3) }
