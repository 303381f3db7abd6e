package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// attendance asks whether enough seats answered for their silence to mean anything.
func (c *court) attendance() {
	c.doubts = append(c.doubts, c.Stopped...)
	for _, b := range allBallots(c.Ballots, c.Referrals) {
		if b.Stopped && !b.Witness { // an absent witness is a doubt already
			c.doubt("seat %s was stopped: %s", b.Name, b.Error)
		}
	}
	// Seats with paths of their own make a different electorate for each file.
	seen := map[string]bool{}
	for _, f := range c.Subject.Files {
		seats := filter(c.voters, func(b panel.Ballot) bool { return b.Covers(f.Path) })
		if key := names(seats); !seen[key] {
			seen[key] = true
			c.quorate(seats)
		}
	}
	if len(c.Subject.Files) == 0 {
		c.quorate(c.voters)
	}
}

func (c *court) quorate(seats []panel.Ballot) {
	if len(seats) == 0 {
		return
	}
	absent := filter(seats, func(b panel.Ballot) bool { return b.Status != panel.Answered })
	unraised := c.Policy.Decide((&question{seats: seats}).votes(statement.accuses))
	switch {
	case 2*len(absent) >= len(seats):
		c.doubt("only %d of %d seats answered; absent: %s", len(seats)-len(absent), len(seats), names(absent))
	case unraised.Result != quorum.Rejected && len(absent) > 0:
		c.doubt("the absent seats alone could have confirmed a defect: %s", names(absent))
	case unraised.Result != quorum.Rejected:
		c.doubt("some files have only the seats %s: %s", names(seats), unraised.Why)
	}
}

func names(ballots []panel.Ballot) string {
	list := make([]string, len(ballots))
	for i, b := range ballots {
		list[i] = b.Name
	}
	slices.Sort(list)
	return strings.Join(list, ", ")
}

// coverage lists the changed files that no seat examined.
func (c *court) coverage() {
	examined, excuse := map[string]bool{}, map[string]string{}
	for _, b := range c.Ballots {
		missed := map[string]bool{}
		for _, gap := range b.Unexamined {
			missed[gap.File], excuse[gap.File] = true, max(excuse[gap.File], gap.Why)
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
		c.report.Files = append(c.report.Files, f.Path)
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
		c.doubt("no seat examined %s: add a seat that covers it, or exclude it", some(source))
	}
}

// shownTo returns the paths that a seat vouches for: a voter is shown every
// file, and a witness has to name each.
func (c *court) shownTo(b panel.Ballot) []string {
	if b.Witness {
		return b.Examined
	}
	paths := make([]string, len(c.Subject.Files))
	for i, f := range c.Subject.Files {
		paths[i] = f.Path
	}
	return paths
}

// some names the first few of a list.
func some(list []string) string {
	const few = 3
	if len(list) <= few {
		return strings.Join(list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list[:few], ", "), len(list)-few)
}
