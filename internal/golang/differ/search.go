package differ

import (
	"context"
	"go/types"
	"math/rand/v2"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/inputs"
)

const (
	firstRound   = 200 // programs; later rounds are larger
	largestRound = 1000
	patience     = 2000 // the programs without news after which a search may end
	workPerCall  = 4000 // the counters that take as long as the rest of one program
	factsPerCall = 150  // the same, for facts and for the words of a program
)

// A search looks for programs on which the sides differ. It keeps those that
// run code in a new way, and varies them, most often those near the change.
type search struct {
	*unit
	rand *rand.Rand

	tried, spent int // programs; spent counts the slow ones several times
	lastNews     int // what had been spent when something was last learnt

	best   map[feature]*exemplar
	shelf  [shelves][]*exemplar
	seeds  []inputs.Program // those that reach the change
	groups groups

	called   map[*types.Func]bool
	reached  map[*edit.Function]Reason // and not compared, for this reason
	compared map[*edit.Function]bool   // nil stands for any code
}

// A feature is something that a program did: a counter's hit on either side, or a route.
type feature struct {
	hit   int
	route uint64
}

// An exemplar is the smallest program that has a feature.
type exemplar struct {
	program inputs.Program
	size    int
}

// The shelves of exemplars.
const (
	anywhere = iota
	inChangedFunction
	inEditedCode
	onNewRoute
	shelves
)

func newSearch(u *unit) *search {
	return &search{
		unit: u, rand: rand.New(rand.NewPCG(3, 4)), best: map[feature]*exemplar{}, groups: newGroups(),
		called: map[*types.Func]bool{}, reached: map[*edit.Function]Reason{}, compared: map[*edit.Function]bool{},
	}
}

func (s *search) run(ctx context.Context) {
	var seeds []inputs.Program
	for _, seed := range s.vocabulary.Seeds[:min(len(s.vocabulary.Seeds), s.programs/3)] {
		seeds = append(seeds, s.generator.Complete(seed))
	}
	for batch := range slices.Chunk(seeds, largestRound) {
		runs := s.runAll(ctx, batch)
		for _, r := range runs {
			if s.learn(r) {
				s.seeds = append(s.seeds, r.program)
			}
		}
		s.sift(ctx, runs, true)
	}
	for size := firstRound; ctx.Err() == nil && !s.isDone(); size = min(size+firstRound/2, largestRound) {
		batch := make([]inputs.Program, min(size, s.programs-s.used()))
		for i := range batch {
			batch[i] = s.next()
		}
		runs := s.runAll(ctx, batch)
		for _, r := range runs {
			s.learn(r)
		}
		s.sift(ctx, runs, false)
	}
}

func (s *search) used() int { return s.spent + max(s.base.conduct.waste, s.head.conduct.waste) }

// isDone reports whether the budget is spent, or a good part of it has brought nothing.
func (s *search) isDone() bool {
	return s.used() >= s.programs || s.spent-s.lastNews > max(patience, s.programs/4, s.lastNews)
}

func (s *search) next() inputs.Program {
	var parent inputs.Program
	switch n := s.rand.IntN(100); {
	case n < 15:
	case n < 35 && len(s.seeds) > 0:
		parent = s.seeds[s.rand.IntN(len(s.seeds))]
	case n < 45 && len(s.groups.list) > 0:
		parent = s.someGroup().program
	case n < 55:
		parent = s.exemplarFrom(onNewRoute)
	case n < 70:
		parent = s.exemplarFrom(inEditedCode)
	case n < 85:
		parent = s.exemplarFrom(inChangedFunction)
	default:
		parent = s.exemplarFrom(anywhere)
	}
	if parent == nil {
		return s.generator.Fresh()
	}
	return s.generator.Vary(parent)
}

// someGroup prefers small programs, which would otherwise only grow.
func (s *search) someGroup() *group {
	a, b := s.groups.list[s.rand.IntN(len(s.groups.list))], s.groups.list[s.rand.IntN(len(s.groups.list))]
	if len(a.program) < len(b.program) {
		return a
	}
	return b
}

// exemplarFrom returns a program of a shelf, or of the nearest below it that has any. Recent ones are preferred.
func (s *search) exemplarFrom(shelf int) inputs.Program {
	for ; shelf >= 0; shelf-- {
		if n := len(s.shelf[shelf]); n > 0 {
			return s.shelf[shelf][max(s.rand.IntN(n), s.rand.IntN(n))].program
		}
	}
	return nil
}

// learn notes what a run did, and reports whether it came near the change.
func (s *search) learn(r *run) (isNear bool) {
	s.spent++
	if r.base == nil || r.head == nil {
		return false
	}
	s.tried++
	s.spent += min(r.base.Work+r.head.Work, driver.MaxWork/10) / workPerCall
	s.spent += (len(r.base.Facts) + len(r.encoded)/8) / factsPerCall
	s.noteReach(r)
	isNewCall := r.base.Ending == driver.Invalid && r.head.Ending == driver.Returned
	if !r.returned() && !isNewCall {
		return false
	}
	size := r.program.Size()
	if isNewCall { // one that can be compared is worth more
		size *= 4
	}
	route := uint64(0)
	visit := func(c counter, hit int) {
		shelf := anywhere
		if c.edited {
			shelf = inEditedCode
			route = route*1099511628211 + uint64(hit/driver.Buckets+1)
		} else if c.function != nil {
			shelf = inChangedFunction
		}
		isNear = isNear || shelf > anywhere
		s.keep(feature{hit: hit}, shelf, r.program, size)
	}
	for _, hit := range r.head.Hits {
		visit(s.head.counters[hit/driver.Buckets], hit)
	}
	for _, hit := range r.base.Hits {
		if c := s.base.counters[hit/driver.Buckets]; c.function != nil {
			visit(c, -driver.Buckets-hit)
		}
	}
	if route != 0 {
		s.keep(feature{route: route}, onNewRoute, r.program, size)
	}
	return isNear || len(s.Funcs) == 0
}

func (s *search) keep(f feature, shelf int, p inputs.Program, size int) {
	switch known := s.best[f]; {
	case known == nil:
		s.best[f] = &exemplar{p, size}
		s.shelf[shelf] = append(s.shelf[shelf], s.best[f])
		if f.route == 0 && (shelf > anywhere || len(s.shelf[inEditedCode]) == 0) {
			s.lastNews = s.spent
		}
	case size < known.size:
		*known = exemplar{p, size}
	}
}

// noteReach records which changed functions a run compared, or why it did not.
func (s *search) noteReach(r *run) {
	for _, step := range r.program {
		s.called[step.Callee()] = true
	}
	why := Unstable // unless a group shows otherwise
	switch {
	case r.base.Ending == driver.Invalid:
		why = NoBase
	case r.base.Ending != driver.Returned:
		why = Misbehaves
	}
	agrees := r.agrees()
	s.compared[nil] = s.compared[nil] || agrees
	for _, hit := range r.head.Hits {
		if c := s.head.counters[hit/driver.Buckets]; c.function != nil {
			s.reached[c.function] = max(s.reached[c.function], why)
			s.compared[c.function] = s.compared[c.function] || agrees
			s.ran[c.node] = true
		}
	}
}

// account adds the search's figures to a result, and tells the changed declarations how they fared.
func (s *search) account(result *Result) {
	result.Programs += s.tried
	for _, p := range s.points {
		if s.called[p.Obj] {
			result.Entries++
		}
	}
	for _, g := range s.groups.list {
		for _, hit := range g.head.Hits {
			s.compared[s.head.counters[hit/driver.Buckets].function] = true
		}
	}
	for _, d := range s.own() {
		function := d.function
		if d.Name == "init" { // it runs before anything is counted
			function = nil
		}
		d.compared = d.compared || s.compared[function]
		d.miss(s.reached[function], "")
		for _, p := range d.points {
			if s.base.isRetired(p.Obj) || s.head.isRetired(p.Obj) {
				d.miss(Misbehaves, "")
			}
		}
	}
}
