package verify

import (
	"slices"

	"github.com/crossexam/crossexam/panel"
)

// fillTyped gives Causes and Grounds to a report that has only their sentences:
// one stored by an earlier release, or made or edited by a caller's adjudicator.
// Reasons has the last word on which causes there are. If the notes may have
// been edited, each is kept whole as its remark.
func (r *Report) fillTyped(edited bool) {
	known := slices.Concat(r.Causes, r.impliedCauses())
	r.Causes = nil
	for _, reason := range r.Reasons {
		cause := Cause{Kind: OtherCause, Detail: reason, Reason: reason}
		if i := slices.IndexFunc(known, func(c Cause) bool { return c.Reason == reason }); i >= 0 {
			cause = known[i]
		}
		r.Causes = append(r.Causes, cause)
	}
	ground := func(g Grounds, note, file string, sources []Source) Grounds {
		if edited {
			g.Remark = note
		}
		return r.groundsOf(g, file, sources)
	}
	for _, entries := range [][]Entry{r.Confirmed, r.Unconfirmed, r.Dismissed, r.Waived} {
		for i, e := range entries {
			entries[i].Grounds = ground(e.Grounds, e.Note, e.File, e.Sources)
		}
	}
	for _, rulings := range [][]Ruling{r.FailedClaims, r.HeldClaims, r.UndecidedClaims} {
		for i, c := range rulings {
			rulings[i].Grounds = ground(c.Grounds, c.Note, "", c.Sources)
		}
	}
}

// impliedCauses returns the causes that the report's lists would have given.
func (r *Report) impliedCauses() []Cause {
	var implied Report
	for _, e := range r.Confirmed {
		implied.object(e.cause(DefectConfirmed, e.Title))
	}
	for _, c := range r.FailedClaims {
		implied.object(Cause{Kind: ClaimRefuted, ID: c.ID, Detail: c.Claim})
	}
	implied.object(probeCauses(r.Probe)...)
	return implied.Causes
}

// groundsOf returns g with its voters: the seats that spoke, and those of their kind that cover the file.
func (r *Report) groundsOf(g Grounds, file string, sources []Source) Grounds {
	if g.Basis != "" || g.Voters != nil {
		return g
	}
	spoke := func(b panel.Ballot) bool {
		return slices.ContainsFunc(sources, func(s Source) bool { return s.Seat == b.Name })
	}
	first := append(filter(r.Seats, spoke), panel.Ballot{})[0] // with no source, a voter
	g.Witness = first.Witness
	g.Voters = names(filter(r.Seats, func(b panel.Ballot) bool {
		peer := !first.Witness && !b.Witness && b.Votes() == first.Votes()
		return spoke(b) || peer && covers(b, file)
	}))
	return g
}
