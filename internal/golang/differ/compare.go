package differ

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/inputs"
)

// A symptom is one way in which the outcomes of a run differ.
type symptom struct {
	kind     Kind
	step     int          // at which it shows; the number of steps for the end
	was, now *driver.Fact // for a value; now is nil if it has no such fact
	site     string       // of a panic
}

// An aspect is what is left of a symptom without its values.
type aspect struct {
	kind   Kind
	site   string
	member string
	form   driver.Form
	manner manner
}

// A manner says how one value differs from another.
type manner int

const (
	altered manner = iota
	shorter
	longer
	emptied
	filled
)

type factKey struct {
	step, variable int
	path           string
	form           driver.Form
}

func keyOf(f *driver.Fact) factKey { return factKey{f.Step, f.Var, f.Path, f.Form} }

func sameFact(a, b driver.Fact) bool { return keyOf(&a) == keyOf(&b) && a.Value == b.Value }

// agrees reports whether both sides returned, and gave the same.
func (r *run) agrees() bool { return r.returned() && len(r.symptoms()) == 0 }

func (r *run) returned() bool {
	return r.base != nil && r.head != nil && r.base.Ending == driver.Returned && r.head.Ending == driver.Returned
}

// symptoms returns how the outcomes differ, the earliest first. Input on which
// the base does not return has none.
func (r *run) symptoms() []symptom {
	base, head := r.base, r.head
	switch {
	case base == nil || head == nil:
		return nil
	case base.Ending == driver.Invalid && r.crashedInChange && base.Step <= head.Step:
		return []symptom{{kind: NewCrashes, step: head.Step, site: head.Site}}
	case base.Ending != driver.Returned:
		return nil
	}
	if found := differences(base.Facts, head.Facts); len(found) > 0 {
		return found // what the head does next may follow from these
	}
	ended := symptom{step: head.Step}
	switch head.Ending {
	case driver.Crashed:
		ended.kind, ended.site = Crashes, head.Site
	case driver.Panicked:
		ended.kind, ended.site = Panics, head.Site
	case driver.Spun, driver.Blocked:
		ended.kind = Hangs
	case driver.Died:
		ended.kind = Exits
	default:
		return nil
	}
	// The base may have been spared the step, or come near the limit itself.
	isBlind := head.Ending == driver.Blocked || head.Ending == driver.Died
	if isBlind && skipsSteps(base, head.Step) || ended.kind == Hangs && base.Work > driver.MaxWork/50 {
		return nil
	}
	return []symptom{ended}
}

// skipsSteps reports whether a call before the given step gave an error or a nil.
func skipsSteps(o *driver.Outcome, before int) bool {
	return slices.ContainsFunc(o.Facts, func(f driver.Fact) bool {
		isUnusable := (f.Form == driver.Failed || f.Form == driver.IsNil) && f.Value == "true"
		return f.Step < before && f.Path == "" && isUnusable
	})
}

// differences compares what both sides show. A field that one side lacks is no difference.
func differences(base, head []driver.Fact) (found []symptom) {
	const most = 12
	if slices.EqualFunc(base, head, sameFact) {
		return nil
	}
	theirs := make(map[factKey]*driver.Fact, len(head))
	for i := range head {
		theirs[keyOf(&head[i])] = &head[i]
	}
	for i := 0; i < len(base) && len(found) < most; i++ {
		ours := &base[i]
		other := theirs[keyOf(ours)]
		if other != nil && other.Value == ours.Value || other == nil && !isLost(ours, theirs) {
			continue
		}
		s := symptom{kind: Differs, step: ours.Step, was: ours, now: other}
		if ours.Form == driver.Failed && ours.Value == "true" {
			s.kind = Succeeds
		} else if ours.Form == driver.Failed {
			s.kind = Fails
		}
		found = append(found, s)
	}
	return found
}

var lastSelection = regexp.MustCompile(`(\.\([^()]*\)|\[("(\\.|[^"\\])*"|[^\[\]"]*)\])$`)

// isLost reports whether the head has the map or the interface of a fact, without its key or type.
func isLost(f *driver.Fact, head map[factKey]*driver.Fact) bool {
	holder := keyOf(f)
	switch f.Form {
	case driver.Has:
		holder.form = driver.Length
	case driver.Is:
		holder.form = driver.IsNil
	default:
		return false
	}
	holder.path = lastSelection.ReplaceAllString(f.Path, "")
	return head[holder] != nil
}

func (s symptom) aspect() aspect {
	a := aspect{kind: s.kind, site: s.site}
	if s.was != nil && s.kind == Differs {
		a.form = s.was.Form
		a.member = s.was.Member
		if s.now != nil {
			a.manner = mannerOf(s.was.Value, s.now.Value)
		}
	}
	return a
}

func mannerOf(base, head string) manner {
	isEmpty := func(value string) bool { return value == `""` || value == "0" || value == "<nil>" || value == "false" }
	switch _, notNumber := strconv.ParseFloat(base, 64); {
	case notNumber == nil:
		return altered
	case isEmpty(head):
		return emptied
	case isEmpty(base):
		return filled
	case len(head) < len(base):
		return shorter
	case len(head) > len(base):
		return longer
	}
	return altered
}

// same reports whether another run of the program showed just this symptom again.
func (s symptom) same(other symptom) bool {
	equal := func(a, b *driver.Fact) bool { return a == b || a != nil && b != nil && sameFact(*a, *b) }
	return s.kind == other.kind && s.step == other.step && equal(s.was, other.was) && equal(s.now, other.now)
}

// A route lists the edited statements and branches that a run took: the head's
// counters, and then the base's, as numbers below zero.
type route []int

func (u *unit) routeOf(r *run) (taken route) {
	for _, hit := range r.head.Hits {
		if n := hit / driver.Buckets; u.head.counters[n].edited {
			taken = append(taken, n)
		}
	}
	for _, hit := range r.base.Hits {
		if n := hit / driver.Buckets; u.base.counters[n].edited {
			taken = append(taken, -1-n)
		}
	}
	return taken
}

func (r route) within(other route) bool {
	return !slices.ContainsFunc(r, func(n int) bool { return !slices.Contains(other, n) })
}

// A sighting is a run with one of its symptoms.
type sighting struct {
	*run
	symptom
	route route
	isOdd bool // its input is, which keeps it from standing for a plain crash at the same place
}

func (u *unit) sight(r *run, s symptom) *sighting {
	isOdd := s.was == nil && u.generator.Oddities(r.program) != inputs.Oddities{}
	return &sighting{r, s, u.routeOf(r), isOdd}
}

// A cause tells sightings apart: a panic by its place, and a value by how it differs and by the route to it.
type cause struct {
	aspect
	route string
	isOdd bool
}

func (s *sighting) cause() cause {
	if s.site != "" || s.kind == Hangs || s.kind == Exits {
		return cause{aspect: s.aspect(), isOdd: s.isOdd}
	}
	var route []byte
	for _, n := range s.route {
		route = binary.AppendVarint(route, int64(n))
	}
	return cause{aspect: s.aspect(), route: string(route)}
}
