package render

import (
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/history"
)

var fateWords = map[history.Fate]string{
	history.Fixed:       "gone",
	history.Waived:      "waived",
	history.Disputed:    "still reported, now unconfirmed",
	history.NotExamined: "not examined in this round",
}

// checklist accounts for the earlier defects, and lists those of this round.
func checklist(r *verify.Report, round history.Round) string {
	var list []string
	for _, f := range round.Earlier {
		if f.Fate != history.Open { // which is among those of this round
			remark := fmt.Sprintf(" (from round %d: %s)", f.Round, fateWords[f.Fate])
			list = append(list, task(f.Defect, f.Fate == history.Fixed)+remark)
		}
	}
	for _, d := range history.Defects(r, round.Number) {
		list = append(list, task(d, false))
	}
	if r.Outcome != verify.Pass && r.Outcome != verify.Fail {
		list = append(list, "- [ ] Have a person decide what the review left open")
	}
	if round.Err != nil {
		list = append(list, fmt.Sprintf("- [ ] Check the defects of round %d yourself; its record is unreadable: %s",
			round.Previous, prose(round.Err.Error())))
	}
	return strings.Join(list, "\n")
}

var boxes = map[bool]string{false: "- [ ]", true: "- [x]"}

func task(d history.Defect, done bool) string {
	what := "Fix " + code(d.ID) + ": " + prose(d.Title)
	if d.Claim != "" {
		what = "Make the claim hold: " + prose(d.Claim)
	}
	return say.Join(" ", boxes[done], marks[d.Severity.String()], what)
}
