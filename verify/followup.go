package verify

import (
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Defect is a finding, as a later review needs it.
type Defect struct {
	Entry
	Base    string `json:"base"`              // of the review that found it
	Changed bool   `json:"changed,omitempty"` // its file was part of that change
}

// A Followup says what became of a finding since an earlier review.
//
// Its entry is this report's where that confirms or waives it, and otherwise the
// earlier one. Either way it has the fingerprint under which it was first reported.
type Followup struct {
	Defect
	Fate Fate `json:"fate"`

	// ByProof says that its test was run again, and decided the fate. Otherwise the seats did.
	ByProof bool `json:"by_proof,omitempty"`

	// Disputed says of an open finding that it is still reported, and no longer confirmed.
	Disputed bool `json:"disputed,omitempty"`

	Why string `json:"why,omitempty"` // for people, such as "fixed by proof: its test passes now"
}

// A Fate is what became of a finding in a later review.
type Fate string

// The fates.
const (
	FateNew         Fate = "new"          // the earlier review did not have it
	FateOpen        Fate = "open"         // its test still fails, or it is reported again
	FateFixed       Fate = "fixed"        // its test passes now, or seats looked again and did not find it
	FateWaived      Fate = "waived"       // a waiver covers it
	FateNotExamined Fate = "not-examined" // nobody looked for it
)

// Unsettled returns what r leaves to be mended: its confirmed findings, the
// undecided ones whose test fails, and those of earlier reviews that are not closed.
func (r *Report) Unsettled() []Defect {
	defects := r.ownDefects()
	for _, f := range r.Followup {
		listed := slices.ContainsFunc(defects, func(d Defect) bool { return d.Fingerprint == f.Fingerprint })
		if !listed && (f.Fate == FateOpen || f.Fate == FateNotExamined) {
			defects = append(defects, f.Defect)
		}
	}
	return defects
}

func (r *Report) ownDefects() []Defect {
	proven := slice.Filter(r.Unconfirmed, func(e Entry) bool { return e.Undecided && e.Proof == panel.Reproduced })
	return slice.Map(slices.Concat(r.Confirmed, proven), r.defect)
}

func (r *Report) defect(e Entry) Defect {
	return Defect{Entry: e, Base: r.Base, Changed: slices.Contains(r.Files, e.File)}
}

// Follow says what became of each earlier defect in r, in their order, and then
// lists what is new in r. It runs no test, but keeps to what r.Followup says of a
// finding. Package history has the usual ways to call it.
func (r *Report) Follow(earlier []Defect) []Followup {
	retests := slice.Map(earlier, func(d Defect) Retest { return Retest{Defect: d} })
	seen := r.recognise(retests)
	followups := []Followup{}
	for i, t := range retests {
		f := t.fateIn(r, seen[i])
		known := slices.IndexFunc(r.Followup, func(f Followup) bool {
			return f.Fate != FateNew && f.Fingerprint == t.Fingerprint && f.ID == t.ID
		})
		if known >= 0 {
			f = r.Followup[known]
		}
		followups = append(followups, f)
	}
	return append(followups, r.unrecognised(seen)...)
}

// fateIn returns what became of t in r, where now is its entry there, or zero.
func (t Retest) fateIn(r *Report, now sighting) Followup {
	f := Followup{Defect: t.Defect, Fate: FateOpen}
	reported := now.Entry != nil
	if reported && now.standing != isDisputed {
		f.Defect = r.defect(*now.Entry)
	}
	switch {
	case reported && now.standing == isWaived:
		f.Fate, f.Why = FateWaived, "a waiver covers it"
	case t.Test == panel.Reproduced:
		f.ByProof, f.Why = true, "its test still fails"
	case reported && now.standing == isConfirmed:
		f.Why = "it is confirmed again"
	case t.Test == panel.NotReproduced && (!reported || now.Proof != panel.Reproduced):
		f.Fate, f.Why = FateFixed, "fixed by proof: its test passes now"
		f.ByProof = true
	case reported:
		f.Disputed, f.Why = true, "it is still reported, but not confirmed"
	case t.Test == panel.Invalid:
		f.Fate, f.Why = FateNotExamined, joinNotes("its test could not be run again", t.Detail)
	case t.isUnaskedIn(r):
		f.Fate, f.Why = FateNotExamined, "the earlier review demanded it, and this one does not"
	case t.soughtIn(r):
		f.Fate, f.Why = FateFixed, joinNotes("the seats examined its code again, and did not find it", t.Detail)
	default:
		f.Fate, f.Why = FateNotExamined, joinNotes("no seat that could have found it examined its code again", t.Detail)
	}
	return f
}

// unrecognised returns the findings of r that are none of the earlier ones.
func (r *Report) unrecognised(seen map[int]sighting) (followups []Followup) {
	known := map[string]bool{}
	for _, s := range seen {
		known[s.Fingerprint] = true
	}
	add := func(fate Fate, defects []Defect) {
		for _, d := range slice.Filter(defects, func(d Defect) bool { return !known[d.Fingerprint] }) {
			followups = append(followups, Followup{Defect: d, Fate: fate})
		}
	}
	add(FateNew, r.ownDefects())
	add(FateWaived, slice.Map(r.Waived, r.defect))
	return followups
}
