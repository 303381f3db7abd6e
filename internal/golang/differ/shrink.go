package differ

import (
	"context"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/value/slice"
)

const (
	maxShrunk     = 20 // groups; many turn out to have one cause
	firstShrinks  = 16 // rounds, for all of them
	lastShrinks   = 40 // for those that may be shown
	triesPerRound = 16 // for each
	finalRepeats  = 25 // the order of a small map survives a few
)

// examples returns the sightings to show, and a few to spare, as small as they can be made.
func (s *search) examples(ctx context.Context) []*sighting {
	s.base.conduct, s.head.conduct = conduct{}, conduct{}
	chosen := choose(s.groups.list, maxShrunk)
	chosen = choose(s.shrink(ctx, chosen, firstShrinks), MaxShown+3)
	chosen = choose(s.shrink(ctx, chosen, lastShrinks), MaxShown+3)
	return slice.Map(chosen, func(g *group) *sighting { return g.sighting })
}

// repeated returns the sightings that are the same each time.
func (u *unit) repeated(ctx context.Context, sightings []*sighting) []*sighting {
	u.base.conduct, u.head.conduct = conduct{}, conduct{}
	return slices.DeleteFunc(u.steadied(ctx, sightings, finalRepeats), func(s *sighting) bool { return s == nil })
}

// isCostly reports whether each run of the program takes a process.
func (s *sighting) isCostly() bool {
	return s.head.Ending == driver.Blocked || s.head.Ending == driver.Died
}

// A shrinker goes through the ways to make one group's program simpler.
type shrinker struct {
	*group
	ways     []func() inputs.Program
	next     int
	improved bool // since the start of the ways
	tries    int  // in this round
	spent    int
}

// shrink makes the groups' programs smaller, side by side, and merges those that then have one cause.
func (s *search) shrink(ctx context.Context, all []*group, rounds int) (merged []*group) {
	shrinkers := slice.Map(all, func(g *group) *shrinker {
		return &shrinker{group: g, ways: s.vocabulary.Simpler(g.program)}
	})
	for ; rounds > 0 && ctx.Err() == nil; rounds-- {
		var programs []inputs.Program
		for _, sh := range shrinkers {
			programs = append(programs, sh.propose()...)
		}
		if len(programs) == 0 {
			break
		}
		runs := s.runAll(ctx, programs)
		for _, sh := range shrinkers {
			s.accept(sh, runs[:sh.tries])
			runs = runs[sh.tries:]
		}
	}
	for _, g := range all {
		if known := s.groups.byCause[g.cause()]; known != nil && known.shown {
			g.shown = true
		}
		g.doubtful = s.doubt(g.sighting) != NoDoubt
		i := slices.IndexFunc(merged, func(other *group) bool { return other.isLike(g.sighting) })
		if i < 0 {
			merged = append(merged, g)
		} else if g.isBetterThan(merged[i]) {
			merged[i] = g
		}
	}
	return merged
}

func (g *group) isBetterThan(other *group) bool {
	if g.kind != other.kind {
		return g.kind < other.kind
	}
	if g.doubtful != other.doubtful {
		return other.doubtful
	}
	return g.program.Size() < other.program.Size()
}

// isLike reports whether a reader would learn nothing from the second of two sightings.
func (s *sighting) isLike(other *sighting) bool {
	a, b := s.cause(), other.cause()
	if a.site != "" || b.site != "" { // a panic is the same after a call that only the head has
		return a.site == b.site
	}
	return a.kind == b.kind && a.route == b.route && a.manner == b.manner
}

func (sh *shrinker) propose() (programs []inputs.Program) {
	if sh.next >= len(sh.ways) && sh.improved {
		sh.next, sh.improved = 0, false
	}
	most, size := triesPerRound, sh.program.Size()
	if sh.isCostly() {
		most = min(1, max(0, maxCostly-sh.spent))
	} else if sh.kind == Hangs {
		most = min(4, max(0, 4*maxCostly-sh.spent))
	}
	for ; len(programs) < most && sh.next < len(sh.ways); sh.next++ {
		if p := sh.ways[sh.next](); len(p) > 0 && p.Size() < size {
			programs = append(programs, p)
		}
	}
	sh.tries = len(programs)
	sh.spent += sh.tries
	return programs
}

// accept takes the smallest of the runs that still shows the symptom, by no new route.
func (s *search) accept(sh *shrinker, runs []*run) {
	before := sh.sighting
	for _, r := range runs {
		symptoms := r.symptoms()
		i := slices.IndexFunc(symptoms, func(s symptom) bool { return s.aspect() == before.aspect() })
		if i < 0 || r.program.Size() >= sh.program.Size() {
			continue
		}
		seen := s.sight(r, symptoms[i])
		isPlain := s.generator.Oddities(r.program).Within(s.generator.Oddities(before.program))
		if isPlain && (seen.site != "" || seen.route.within(before.route)) {
			sh.sighting = seen
		}
	}
	if sh.sighting != before {
		ways := s.vocabulary.Simpler(sh.program)
		sh.next = max(0, sh.next-sh.tries-max(0, len(sh.ways)-len(ways)))
		sh.ways, sh.improved = ways, true
	}
}
