package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
		all.Added, all.Removed = all.Added+f.Added, all.Removed+f.Removed
	}
	if all.Added+all.Removed == 0 {
		return count(len(r.Files), "file")
	}
	return fmt.Sprintf("%s +%d −%d", count(len(r.Files), "file"), all.Added, all.Removed)
}

func date(r *verify.Report) string {
	if r.Date.IsZero() {
		return ""
	}
	return r.Date.UTC().Format("2006-01-02 15:04 UTC")
}

func scope(r *verify.Report) string { return join(" · ", revisions(r), extent(r), r.Policy) }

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
	s := section{Title: "Severity Calibration", Grid: true, Head: []string{"finding", "claimed", "corrected", "why"}}
	for _, c := range r.Calibration {
		s.Rows = append(s.Rows, []cell{
			{Text: c.ID}, {c.Claimed.String(), faint}, {c.Corrected.String(), strong}, {Text: c.Why},
		})
	}
	return s
}

// gateSections are the results of a loop's gates: critics, scores and the probe.
func gateSections(r *verify.Report, detailed bool) []section {
	critics := section{Title: "Critics", Head: []string{"critic", "verdict", "reason"}}
	for _, c := range r.Critics {
		critics.Rows = append(critics.Rows, criticRow(c))
	}
	scores := section{Title: "Scores", Head: []string{"criterion", "score", "details"}}
	for _, s := range r.Scores {
		scores.Rows = append(scores.Rows, []cell{{Text: s.Criterion}, scoreCell(s), {Text: advice(s)}})
	}
	return append([]section{critics, scores}, probeSections(r.Probe, detailed)...)
}

func criticRow(c verify.Critic) []cell {
	return []cell{{Text: c.Seat}, outcomeCell(c.Verdict, "approves", "veto", "undecided"), {Text: c.Reason}}
}

func scoreOutcome(s verify.Rating) verify.Outcome {
	switch {
	case s.Passed():
		return verify.Pass
	case s.Score == 0:
		return verify.Escalate
	}
	return verify.Fail
}

func scoreCell(s verify.Rating) cell {
	score := fmt.Sprint(s.Score, "/10")
	return outcomeCell(scoreOutcome(s), score, fmt.Sprint(score, ", needs ", s.Threshold), "no score")
}

func advice(s verify.Rating) string {
	if s.Passed() || s.Suggestion == "" {
		return s.Details
	}
	return join(" ", s.Details, "Suggestion: "+s.Suggestion)
}

func attacksSection(r *verify.Report) section {
	return section{Title: "Attacks That Failed", Notes: r.FailedAttacks}
}

// contextSections say how a loop went, what was not looked at, and what else a reader should know.
func contextSections(r *verify.Report, hide Hide) []section {
	gaps := section{Title: "Not Examined", Head: []string{"file", "why"}}
	for _, gap := range r.Unexamined {
		gaps.Rows = append(gaps.Rows, texts(gap.File, gap.Why))
	}
	return append(loopSections(r, hide), gaps,
		section{Title: "High Stakes", Notes: r.HighStakes},
		section{Title: "Notes", Notes: slices.Concat(r.Notes, seatRemarks(r))})
}

// seatRemarks returns what the seats said of their own work, such as that a
// time cap was reached. What several said alike is given once.
func seatRemarks(r *verify.Report) (remarks []string) {
	ballots := slices.Clone(r.Seats)
	for _, referral := range r.Referrals {
		ballots = append(ballots, referral.Ballots...)
	}
	var all []string
	saidBy := map[string][]string{}
	for _, b := range ballots {
		for _, note := range unique.Texts(b.Notes) {
			all = append(all, note)
			saidBy[note] = append(saidBy[note], b.Name)
		}
	}
	for _, note := range unique.Texts(all) {
		remarks = append(remarks, strings.Join(unique.Texts(saidBy[note]), ", ")+": "+shorten(note, briefChars))
	}
	return remarks
}

func filesSection(r *verify.Report) section {
	s := section{Title: "Files Changed", Head: []string{"file", "added", "removed"}}
	for _, f := range r.Diff {
		s.Rows = append(s.Rows, []cell{
			{Text: fileName(f)}, {fmt.Sprint("+", f.Added), good}, {fmt.Sprint("−", f.Removed), bad},
		})
	}
	return s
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
