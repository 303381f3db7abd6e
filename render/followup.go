package render

import (
	"cmp"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

var fateTones = map[verify.Fate]tone{
	verify.FateNew: strong, verify.FateOpen: bad, verify.FateFixed: good,
	verify.FateWaived: faint, verify.FateNotExamined: caution,
}

func followupSection(r *verify.Report) section {
	return section{
		Title: "Since the Last Review", Head: []string{"fate", "finding", "why"},
		Rows: slice.Map(r.Followup, func(f verify.Followup) []cell {
			finding := shorten(cmp.Or(f.Title, f.ID), briefChars)
			return []cell{{string(f.Fate), fateTones[f.Fate]}, {Text: finding}, {Text: f.Why}}
		}),
	}
}

func staleWaiversSection(r *verify.Report) section {
	return section{
		Title: "Stale Waivers",
		Notes: slice.Map(r.StaleWaivers, func(w verify.Waiver) string {
			return say.Join(" in ", cmp.Or(w.Finding.ID, w.Finding.Title), w.Finding.File) +
				": its code is gone, so the waiver can be removed."
		}),
	}
}
