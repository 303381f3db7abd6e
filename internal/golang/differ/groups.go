package differ

import (
	"context"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/value/slice"
)

const (
	checksPerRound = 40 // new sightings that are run again
	repeats        = 4  // how often, during the search
	maxCostly      = 6  // runs for one cause, in checking it and in shrinking it, where each takes long
	maxFalseAlarms = 12 // after which an aspect that was never steady is ignored
)

// A group is the sightings of one cause. It holds the smallest that was steady.
type group struct {
	*sighting
	doubtful bool // it ends badly, on input that no caller may pass
	shown    bool // one of the project's tests shows the same, so it is probably meant
}

type groups struct {
	list    []*group
	byCause map[cause]*group
	checked map[cause]int // the size of the smallest program that was run again for it
	count   map[cause]int

	steady, unsteady map[aspect]int
}

func newGroups() groups {
	return groups{
		byCause: map[cause]*group{}, checked: map[cause]int{}, count: map[cause]int{},
		steady: map[aspect]int{}, unsteady: map[aspect]int{},
	}
}

func (g *groups) isNoise(s symptom) bool {
	return g.unsteady[s.aspect()] >= maxFalseAlarms && g.steady[s.aspect()] == 0
}

// sift runs again the programs that show something new, and groups those that show it each time.
func (s *search) sift(ctx context.Context, runs []*run, areTests bool) {
	g := &s.groups
	var fresh []*sighting
	for _, r := range runs {
		symptoms := slices.DeleteFunc(r.symptoms(), g.isNoise)
		if len(symptoms) == 0 {
			continue
		}
		seen := s.sight(r, symptoms[0])
		c, size := seen.cause(), r.program.Size()
		g.count[c]++
		known, isKnown := g.checked[c]
		isWorthIt := !isKnown || size < known*3/4 || g.byCause[c] == nil && g.count[c] < maxFalseAlarms
		tooCostly := seen.isCostly() && g.count[c] > maxCostly
		isWorthIt = isWorthIt && !tooCostly
		if isWorthIt && (len(fresh) < checksPerRound || seen.kind < Fails && !isKnown) {
			g.checked[c] = size
			fresh = append(fresh, seen)
		}
	}
	for i, seen := range s.steadied(ctx, fresh, repeats) {
		if seen == nil || seen.aspect() != fresh[i].aspect() {
			g.unsteady[fresh[i].aspect()]++
		}
		if seen != nil && g.add(seen, areTests) && (len(g.list) <= maxShrunk || g.steady[seen.aspect()] == 1) {
			s.lastNews = s.spent
		}
	}
}

// add reports whether the sighting has a new cause.
func (g *groups) add(seen *sighting, ofTest bool) (isNew bool) {
	g.steady[seen.aspect()]++
	known := g.byCause[seen.cause()]
	if known == nil {
		g.byCause[seen.cause()] = &group{sighting: seen, shown: ofTest}
		g.list = append(g.list, g.byCause[seen.cause()])
	} else if seen.program.Size() < known.program.Size() {
		known.sighting = seen
	}
	return known == nil
}

// upToSymptom returns the program without the steps after its symptom.
func (s *sighting) upToSymptom() inputs.Program { return s.program[:min(s.step+1, len(s.program))] }

// steadied runs each program up to its symptom so many times, and returns for
// each the first symptom that every run shows, or nil.
func (u *unit) steadied(ctx context.Context, sightings []*sighting, times int) []*sighting {
	var programs []inputs.Program
	counts := make([]int, len(sightings))
	for i, s := range sightings {
		if counts[i] = times; s.isCostly() {
			counts[i] = 1 // its test is what repeats it
		}
		programs = append(programs, slices.Repeat([]inputs.Program{s.upToSymptom()}, counts[i])...)
	}
	runs := u.runAll(ctx, programs)
	steady := make([]*sighting, len(sightings))
	for i, n := range counts {
		steady[i] = u.common(runs[:n], sightings[i].aspect())
		runs = runs[n:]
	}
	return steady
}

// common returns a symptom that all runs show, with the wanted aspect if it can, or nil.
func (u *unit) common(runs []*run, wanted aspect) *sighting {
	shared := runs[0].symptoms()
	for _, r := range runs[1:] {
		theirs := r.symptoms()
		shared = slice.Filter(shared, func(s symptom) bool { return slices.ContainsFunc(theirs, s.same) })
	}
	if len(shared) == 0 {
		return nil
	}
	i := slices.IndexFunc(shared, func(s symptom) bool { return s.aspect() == wanted })
	return u.sight(runs[0], shared[max(i, 0)])
}

// choose returns up to n groups: panics first, and then so that each adds the
// most to those before it. How often a group was seen does not count, since a
// bug is often one difference among thousands that are meant.
func choose(all []*group, n int) (chosen []*group) {
	all = slices.Clone(all)
	taken := map[int]bool{}
	kinds, aspects := map[Kind]int{}, map[aspect]int{}
	sizes := map[*group]int{}
	for _, g := range all {
		sizes[g] = g.program.Size()
	}
	worth := func(g *group) float64 {
		score := interest[g.kind] / float64(1+kinds[g.kind]+aspects[g.aspect()])
		if slices.ContainsFunc(g.route, func(n int) bool { return !taken[n] }) {
			score += 0.2
		}
		if g.doubtful {
			score /= 8
		} else if g.shown && g.site == "" {
			score /= 4
		}
		return score - float64(len(g.route))*1e-3 - float64(sizes[g])*1e-4
	}
	for len(chosen) < n && len(all) > 0 {
		scores := slice.Map(all, worth)
		best := slices.Index(scores, slices.Max(scores))
		g := all[best]
		chosen, all = append(chosen, g), slices.Delete(all, best, best+1)
		kinds[g.kind]++
		aspects[g.aspect()]++
		for _, n := range g.route {
			taken[n] = true
		}
	}
	return chosen
}

// interest says how likely a kind of difference is to be a mistake.
var interest = map[Kind]float64{
	Crashes: 8, Hangs: 8, NewCrashes: 1.5, Panics: 1, Exits: 2, Fails: 2, Differs: 2, Succeeds: 0.7,
}
