package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// revisions names the change by its commits.
func revisions(r *verify.Report) string {
	base, head := commitID.ReplaceAllString(r.Base, "$1"), commitID.ReplaceAllString(r.Head, "$1")
	if base == "" {
		return head
	}
	return base + ".." + cmp.Or(head, "working tree")
}

// commitID matches a full id, which may have a remark after it.
var commitID = regexp.MustCompile(`^([0-9a-f]{7})[0-9a-f]{33,}`)

// extent says how large the change is.
func extent(r *verify.Report) string {
	if len(r.Files) == 0 {
		return ""
	}
	var all panel.File
	for _, f := range r.Diff {
		all.Added += f.Added
		all.Removed += f.Removed
	}
	if all.Added+all.Removed == 0 {
		return say.Count(len(r.Files), "file")
	}
	return fmt.Sprintf("%s +%d −%d", say.Count(len(r.Files), "file"), all.Added, all.Removed)
}

func date(r *verify.Report) string {
	if r.Date.IsZero() {
		return ""
	}
	return r.Date.UTC().Format("2006-01-02 15:04 UTC")
}

func scope(r *verify.Report) string { return say.Join(" · ", revisions(r), extent(r), r.Policy) }

// itemised are the kinds of cause that each format shows as an item or a row of its own.
var itemised = []verify.CauseKind{verify.DefectConfirmed, verify.ClaimRefuted, verify.CheckFailed, verify.CheckUnknown}

// otherReasons returns the reasons whose cause is not itemised. One that a
// caller added with no cause is among them.
func otherReasons(r *verify.Report, alsoItemised ...verify.CauseKind) []string {
	shown := map[string]bool{}
	for _, c := range r.Causes {
		shown[c.Reason] = slices.Contains(itemised, c.Kind) || slices.Contains(alsoItemised, c.Kind)
	}
	return slices.DeleteFunc(slices.Clone(r.Reasons), func(reason string) bool { return shown[reason] })
}

// reasonsSection goes under the headline, so it is empty where that has said it all.
func reasonsSection(r *verify.Report) section {
	reasons := otherReasons(r, verify.NeedsPerson)
	if len(reasons) == 1 && strings.Contains(shorten(r.Headline, briefChars), reasons[0]) {
		reasons = nil
	}
	return section{Title: "Reasons", Notes: reasons}
}

func calibrationSection(r *verify.Report) section {
	return section{
		Title: "Severity Calibration", Grid: true, Head: []string{"finding", "claimed", "corrected", "why"},
		Rows: slice.Map(r.Calibration, func(c verify.Calibration) []cell {
			return []cell{{Text: c.ID}, {c.Claimed.String(), faint}, {c.Corrected.String(), strong}, {Text: c.Why}}
		}),
	}
}

// gateSections are the results of a loop's gates: critics, scores and the probe.
func gateSections(r *verify.Report, detailed bool) []section {
	scores := slice.Map(r.Scores, func(s verify.Rating) []cell { return scoreRow(s, advice(s)) })
	return append([]section{
		{Title: "Critics", Head: []string{"critic", "verdict", "reason"}, Rows: slice.Map(r.Critics, criticRow)},
		{Title: "Scores", Head: []string{"criterion", "score", "details"}, Rows: scores},
	}, probeSections(r.Probe, detailed)...)
}

func criticRow(c verify.Critic) []cell {
	return []cell{{Text: c.Seat}, outcomeCell(c.Verdict, "approves", "veto", "undecided"), {Text: c.Reason}}
}

func scoreRow(s verify.Rating, details string) []cell {
	score := cell{fmt.Sprintf("✗ %d/10, needs %d", s.Score, s.Threshold), bad}
	if s.Passed() {
		score = cell{fmt.Sprintf("✓ %d/10", s.Score), good}
	} else if s.Score == 0 {
		score = cell{"? no score", caution}
	}
	return []cell{{Text: s.Criterion}, score, {Text: details}}
}

func advice(s verify.Rating) string {
	if s.Passed() || s.Suggestion == "" {
		return s.Details
	}
	return say.Join(" ", s.Details, "Suggestion: "+s.Suggestion)
}

func attacksSection(r *verify.Report) section {
	return section{Title: "Attacks That Failed", Notes: r.FailedAttacks}
}

// contextSections say how a loop went, what was not looked at, and what else a reader should know.
func contextSections(r *verify.Report, hide Hide) []section {
	gaps := slice.Map(r.Unexamined, func(gap panel.Gap) []cell { return texts(gap.File, gap.Why) })
	return append(loopSections(r, hide), followupSection(r), staleWaiversSection(r),
		section{Title: "Not Examined", Head: []string{"file", "why"}, Rows: gaps},
		section{Title: "High Stakes", Notes: r.HighStakes},
		section{Title: "Notes", Notes: slices.Concat(r.Notes, seatRemarks(r))})
}

// seatRemarks returns what the seats said of their own work, such as that a
// time cap was reached. What several said alike is given once.
func seatRemarks(r *verify.Report) []string {
	var all []string
	saidBy := map[string][]string{}
	for _, b := range allBallots(r) {
		for _, note := range unique.Texts(b.Notes) {
			all = append(all, note)
			saidBy[note] = append(saidBy[note], b.Name)
		}
	}
	return slice.Map(unique.Texts(all), func(note string) string {
		return strings.Join(saidBy[note], ", ") + ": " + shorten(note, briefChars)
	})
}

func filesSection(r *verify.Report) section {
	return section{
		Title: "Files Changed", Head: []string{"file", "added", "removed"},
		Rows: slice.Map(r.Diff, func(f panel.File) []cell {
			return []cell{{Text: fileName(f)}, {fmt.Sprint("+", f.Added), good}, {fmt.Sprint("−", f.Removed), bad}}
		}),
	}
}

func fileName(f panel.File) string {
	switch {
	case f.Deleted:
		return f.Path + " (deleted)"
	case f.OldPath != "" && f.OldPath != f.Path:
		return f.OldPath + " → " + f.Path
	}
	return f.Path
}
