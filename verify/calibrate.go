package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// levels returns one severity for each seat of whose statements counts holds: its highest.
func (q *question) levels(counts func(statement) bool) []panel.Level {
	bySeat := map[string]panel.Level{}
	for _, s := range filter(q.said, counts) {
		bySeat[s.seat] = max(bySeat[s.seat], s.Severity)
	}
	return slices.Collect(maps.Values(bySeat))
}

// corrected returns the most common of the levels. A tie goes to the higher,
// and it is never below a level that more than half of them reach.
func corrected(levels []panel.Level) panel.Level {
	var common, floor panel.Level
	most, reached := 0, 0
	for level := panel.Critical; level >= panel.Low; level-- {
		n := countFunc(levels, func(l panel.Level) bool { return l == level })
		if n > most {
			common, most = level, n
		}
		if reached += n; floor == 0 && 2*reached > len(levels) {
			floor = level
		}
	}
	return max(common, floor)
}

// calibrate gives lead the corrected severity, and records any correction.
func (c *court) calibrate(q *question, lead *panel.Finding) {
	levels := q.levels(statement.accuses)
	if len(levels) == 0 {
		return
	}
	lead.Severity = corrected(levels)
	claimed := slices.Max(levels)
	if q.candidate != nil {
		claimed = cmp.Or(q.candidate.Severity, claimed)
	}
	if claimed != lead.Severity {
		s := q.said[slices.IndexFunc(q.said, func(s statement) bool { return s.accuses() && s.Severity == lead.Severity })]
		c.report.Calibration = append(c.report.Calibration, Calibration{
			ID: lead.ID, Claimed: claimed, Corrected: lead.Severity, Why: cmp.Or(s.Reasoning, s.Evidence, s.Title),
		})
	}
}

// couldBlock reports whether answers from the absent seats could confirm the
// question at a severity that fails the review.
func (c *court) couldBlock(q *question) bool {
	votes, absent := q.votes(statement.accuses), 0
	for i, v := range votes {
		if v.Answer == quorum.Absent {
			votes[i].Answer, votes[i].Proven = quorum.Defect, true
			absent++
		}
	}
	if absent == 0 || c.Policy.Decide(votes).Result != quorum.Sustained {
		return false
	}
	for level := c.Terms.FailOn; level <= panel.Critical; level++ {
		if corrected(append(q.levels(statement.accuses), slices.Repeat([]panel.Level{level}, absent)...)) >= c.Terms.FailOn {
			return true
		}
	}
	return false
}
