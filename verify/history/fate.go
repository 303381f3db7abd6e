package history

import (
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// Compare says what became of each finding of one report in a later one, and which
// are new there. It runs no test: for that, set Since in the later review's request.
func Compare(earlier, later *verify.Report) []verify.Followup {
	return later.Follow(earlier.Unsettled())
}

// A Defect is a confirmed finding or a failed claim, as later rounds need it.
type Defect struct {
	verify.Defect
	Claim string `json:"claim,omitempty"` // empty for a finding
	Round int    `json:"round"`
}

// Defects returns the failed claims and the confirmed findings of r, as of the given round.
func Defects(r *verify.Report, round int) (all []Defect) {
	for _, c := range r.FailedClaims {
		refutation := verify.Defect{Entry: verify.Entry{Finding: c.Finding}}
		all = append(all, Defect{Defect: refutation, Claim: c.Claim, Round: round})
	}
	for _, e := range r.Confirmed {
		found := verify.Defect{Entry: e, Base: r.Base, Changed: slices.Contains(r.Files, e.File)}
		all = append(all, Defect{Defect: found, Round: round})
	}
	return all
}

// A Fate is what became of a defect in a later round.
type Fate = verify.Fate

// The fates. A claim is fixed once it holds.
const (
	Open        = verify.FateOpen
	Waived      = verify.FateWaived
	Fixed       = verify.FateFixed
	NotExamined = verify.FateNotExamined

	Disputed Fate = "disputed" // it is open, but no longer confirmed
)

// A Followup is an earlier defect with its fate.
type Followup struct {
	Defect
	Fate Fate `json:"fate"`
}

// Follow is [Compare] for the defects of earlier rounds, claims among them.
func Follow(earlier []Defect, r *verify.Report) []Followup {
	findings := slice.Filter(earlier, func(d Defect) bool { return d.Claim == "" })
	fates := r.Follow(slice.Map(findings, func(d Defect) verify.Defect { return d.Defect }))
	return slice.Map(earlier, func(d Defect) Followup {
		if d.Claim != "" {
			return Followup{d, d.claimFate(r)}
		}
		f := fates[0]
		fates = fates[1:]
		if f.Disputed {
			return Followup{d, Disputed}
		}
		return Followup{d, f.Fate}
	})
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
