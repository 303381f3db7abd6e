package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// levels returns one severity for each seat of whose statements counts holds: its highest.
func (q *question) levels(counts func(statement) bool) []panel.Level {
	bySeat := map[string]panel.Level{}
	for _, s := range slice.Filter(q.said, counts) {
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
		n := slice.Count(levels, func(l panel.Level) bool { return l == level })
		if n > most {
			common, most = level, n
		}
		reached += n
		if floor == 0 && 2*reached > len(levels) {
			floor = level
		}
	}
	return max(common, floor)
}

// calibrate gives lead the corrected severity, and records any correction.
func (c *adjudication) calibrate(q *question, lead *panel.Finding) {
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
		s := slice.Filter(q.said, func(s statement) bool { return s.accuses() && s.Severity == lead.Severity })[0]
		c.report.Calibration = append(c.report.Calibration, Calibration{
			ID: lead.ID, Claimed: claimed, Corrected: lead.Severity, Why: cmp.Or(s.Reasoning, s.Evidence, s.Title),
		})
	}
}

// worst returns the highest severity that an open question may have. An absent
// seat may have had any to give, and its absence must not make a pass.
func (q *question) worst() panel.Level {
	if q.count(quorum.Absent) > 0 {
		return panel.Critical
	}
	if levels := q.levels(statement.alleges); len(levels) > 0 {
		return slices.Max(levels)
	} else if q.candidate != nil {
		return severity(*q.candidate)
	}
	return 0
}

// couldReach reports whether the absent seats could lift the corrected severity to level.
func (q *question) couldReach(level panel.Level) bool {
	for given := level; given <= panel.Critical; given++ {
		fromAbsent := slices.Repeat([]panel.Level{given}, q.count(quorum.Absent))
		if corrected(append(q.levels(statement.accuses), fromAbsent...)) >= level {
			return true
		}
	}
	return false
}
