package verify

import (
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// fillTyped gives Causes and Grounds to a report that has only their sentences:
// one stored by an earlier release, or made or edited by a caller's adjudicator.
// Reasons has the last word on which causes there are. If the notes may have
// been edited, each is kept whole as its remark.
func (r *Report) fillTyped(edited bool) {
	known := map[string][]Cause{}
	for _, c := range slices.Concat(r.Causes, slice.Map(r.impliedCauses(), Cause.worded)) {
		known[c.Reason] = append(known[c.Reason], c)
	}
	r.Causes = slice.Map(r.Reasons, func(reason string) Cause {
		causes := slices.Concat(known[reason], []Cause{{Kind: OtherCause, Detail: reason, Reason: reason}})
		known[reason] = causes[1:] // two findings may be worded alike
		return causes[0]
	})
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
	return slices.Concat(
		slice.Map(r.Confirmed, Entry.confirmation), slice.Map(r.FailedClaims, Ruling.refutation), probeCauses(r.Probe))
}

// groundsOf returns g with its voters: the seats that spoke, and those of their kind that cover the file.
func (r *Report) groundsOf(g Grounds, file string, sources []Source) Grounds {
	if g.Basis != "" || g.Voters != nil {
		return g
	}
	spoke := func(b panel.Ballot) bool {
		return slices.ContainsFunc(sources, func(s Source) bool { return s.Seat == b.Name })
	}
	first := append(slice.Filter(r.Seats, spoke), panel.Ballot{})[0] // with no source, a voter
	g.Witness = first.Witness
	g.Voters = names(slice.Filter(r.Seats, func(b panel.Ballot) bool {
		peer := !first.Witness && !b.Witness && b.Votes() == first.Votes()
		return spoke(b) || peer && covers(b, file)
	}))
	return g
}
