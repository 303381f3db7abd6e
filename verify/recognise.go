package verify

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A sighting is an entry of a report that some seat stands by.
type sighting struct {
	*Entry
	standing standing
}

type standing int

const (
	isConfirmed standing = iota
	isDisputed
	isWaived
)

// sightings returns r's entries in place.
func (r *Report) sightings() (all []sighting) {
	add := func(entries []Entry, s standing, least int) {
		for i := range entries {
			if entries[i].Votes >= least {
				all = append(all, sighting{&entries[i], s})
			}
		}
	}
	add(r.Confirmed, isConfirmed, 0)
	add(r.Unconfirmed, isDisputed, 0)
	add(r.Dismissed, isDisputed, 1) // its rule is switched off
	add(r.Waived, isWaived, 0)
	return all
}

// recognise returns the entry of r that each earlier defect is, by the defect's
// place in its list. No entry stands for two.
func (r *Report) recognise(earlier []Retest) map[int]sighting {
	later := r.sightings()
	m := match.Matcher{Renamed: renames(r.Diff), Gone: map[string]bool{}}
	for _, t := range earlier {
		present := slices.ContainsFunc(r.Diff, func(f panel.File) bool { return f.Path == t.File && !f.Deleted })
		m.Gone[t.File] = t.Changed && !present
	}
	pairs := m.Pairs(
		slice.Map(earlier, func(t Retest) match.Finding { return t.identity() }),
		slice.Map(later, func(s sighting) match.Finding { return s.identity() }))
	differences := func(p match.Pair) int {
		was, is := earlier[p.Earlier], later[p.Later]
		traits := []bool{was.Function == is.Function, was.Quote == is.Quote, was.ID == is.ID, was.Title == is.Title}
		return slice.Count(traits, func(same bool) bool { return !same })
	}
	slices.SortStableFunc(pairs, func(a, b match.Pair) int {
		return cmp.Or(cmp.Compare(later[a.Later].standing, later[b.Later].standing), differences(a)-differences(b))
	})
	seen, taken := map[int]sighting{}, map[int]bool{}
	for _, p := range pairs {
		was, is := earlier[p.Earlier], later[p.Later]
		repeatedElsewhere := was.Function != is.Function && (was.Test == panel.NotReproduced || is.standing == isWaived)
		if _, done := seen[p.Earlier]; !done && !taken[p.Later] && !repeatedElsewhere {
			seen[p.Earlier] = is
			taken[p.Later] = true
		}
	}
	return seen
}

// inViewOf reports whether d's code is a matter for the review r.
func (d Defect) inViewOf(r *Report) bool {
	// On the same base, a file that is no longer in the change was put back as it was.
	sameBase := r.Base == d.Base && (r.Base != "" || !d.Changed)
	return slices.Contains(r.Files, d.File) || sameBase
}

// soughtIn reports whether r comes from a review that would have found d, were it still there.
func (d Defect) soughtIn(r *Report) bool {
	if !d.inViewOf(r) || d.isIn(r.Unexamined) {
		return false
	}
	ruledOn := slices.ContainsFunc(r.Dismissed, func(e Entry) bool { return e.ID == d.ID && e.File == d.File })
	asked := r.Task == panel.Hunt().String() || ruledOn // of the voters; critics always hunt
	seats, answered := 0, 0
	for _, b := range r.Seats {
		looked := b.Status == panel.Answered && !d.isIn(b.Unexamined)
		if d.raisedBy(b.Name) && b.Witness == d.Witness && (d.Witness || !looked) {
			return looked
		}
		peer := !d.Witness && !b.Witness && covers(b, d.File)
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
	return slices.ContainsFunc(d.Sources, func(s Source) bool { return s.Seat == seat && s.Vote == quorum.Defect })
}
