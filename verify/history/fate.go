package history

import (
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A Defect is a confirmed finding or a failed claim, as later reviews need it.
type Defect struct {
	verify.Entry
	Claim   string `json:"claim,omitempty"` // empty for a finding
	Round   int    `json:"round"`
	Base    string `json:"base"`              // of the review that found it
	Changed bool   `json:"changed,omitempty"` // its file was part of the change
}

// Defects returns the failed claims and the confirmed findings of r, as of the given round.
func Defects(r *verify.Report, round int) (all []Defect) {
	for _, c := range r.FailedClaims {
		all = append(all, Defect{Entry: verify.Entry{Finding: c.Finding}, Claim: c.Claim, Round: round})
	}
	for _, e := range r.Confirmed {
		all = append(all, Defect{Entry: e, Round: round, Base: r.Base, Changed: slices.Contains(r.Files, e.File)})
	}
	return all
}

// A Fate is what became of a defect in a later review.
type Fate string

// The fates.
const (
	Open        Fate = "open"         // it is confirmed, or refuted, again
	Disputed    Fate = "disputed"     // it is still reported, but no longer confirmed
	Waived      Fate = "waived"       // it is still reported, and a waiver covers it
	Fixed       Fate = "fixed"        // it was looked for and not found, or its claim holds
	NotExamined Fate = "not-examined" // nobody looked for it
)

// A Followup is an earlier defect with its fate.
type Followup struct {
	Defect
	Fate Fate `json:"fate"`
}

// Follow says what became of each earlier defect in r. It errs towards leaving one open.
func Follow(earlier []Defect, r *verify.Report) []Followup {
	followups := make([]Followup, len(earlier))
	findings := slice.Map(earlier, func(d Defect) panel.Finding { return d.Finding })
	reported, fates := stillReported(r)
	for i, places := range verify.Recurrences(findings, reported, r.Diff) {
		d := earlier[i]
		followups[i] = Followup{d, NotExamined}
		switch {
		case d.Claim != "":
			followups[i].Fate = d.claimFate(r)
		case len(places) > 0:
			followups[i].Fate = fates[slices.Min(places)]
		case d.soughtIn(r):
			followups[i].Fate = Fixed
		}
	}
	return followups
}

// stillReported returns the findings that some seat stands by, the best
// supported first, and the fate of an earlier defect that is one of them.
func stillReported(r *verify.Report) (findings []panel.Finding, fates []Fate) {
	add := func(fate Fate, entries []verify.Entry) {
		for _, e := range entries {
			findings = append(findings, e.Finding)
			fates = append(fates, fate)
		}
	}
	switchedOff := slice.Filter(r.Dismissed, func(e verify.Entry) bool { return e.Votes > 0 })
	add(Open, r.Confirmed)
	add(Disputed, slices.Concat(r.Unconfirmed, switchedOff))
	add(Waived, r.Waived)
	return findings, fates
}

func (d Defect) claimFate(r *verify.Report) Fate {
	isIt := func(c verify.Ruling) bool { return c.Claim == d.Claim }
	if slices.ContainsFunc(r.FailedClaims, isIt) {
		return Open
	} else if slices.ContainsFunc(r.HeldClaims, isIt) {
		return Fixed
	}
	return NotExamined
}

// soughtIn reports whether r comes from a review that would have found d, were it still there.
func (d Defect) soughtIn(r *verify.Report) bool {
	// On the same base, a file that is no longer in the change was put back as it was.
	sameBase := r.Base == d.Base && (r.Base != "" || !d.Changed)
	inView := slices.Contains(r.Files, d.File) || sameBase
	if !inView || d.isIn(r.Unexamined) {
		return false
	}
	ruledOn := slices.ContainsFunc(r.Dismissed, func(e verify.Entry) bool { return e.ID == d.ID && e.File == d.File })
	asked := r.Task == "hunt" || ruledOn // of the voters; critics always hunt
	seats, answered := 0, 0
	for _, b := range r.Seats {
		looked := b.Status == panel.Answered && !d.isIn(b.Unexamined)
		if d.raisedBy(b.Name) && (d.Witness || !looked) {
			return looked
		}
		peer := !d.Witness && !b.Witness && b.Covers(d.File)
		if peer && (asked || !b.Votes()) {
			seats++
			if looked {
				answered++
			}
		}
	}
	return 2*answered > seats
}

func (d Defect) isIn(gaps []panel.Gap) bool {
	return slices.ContainsFunc(gaps, func(g panel.Gap) bool { return g.File == d.File })
}

func (d Defect) raisedBy(seat string) bool {
	return slices.ContainsFunc(d.Sources, func(s verify.Source) bool {
		return s.Seat == seat && s.Vote == quorum.Defect
	})
}
