package quorum

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// A measure compares records by position, the lesser first.
type measure struct {
	likeness func(a, b int) float64
	repeat   func(a, b int) float64 // the stricter score for two records of one source
	pairs    iter.Seq2[int, int]    // those worth comparing
}

const (
	// veryAlike is the score at which a source is taken to repeat itself.
	veryAlike = 0.65
	// cohesion is the share of the threshold that two clusters must reach on
	// average. It keeps a chain of alike pairs from joining unlike ends.
	cohesion = 0.6
	// sampleSize is how many members speak for a large cluster.
	sampleSize = 12
)

type cluster struct {
	members []int
	sources map[string]int // a member from each
}

// An edge proposes to merge the clusters of two records.
type edge struct {
	a, b  int
	score float64
}

// A linker merges clusters of records, starting from one for each key.
type linker struct {
	measure
	records   []record
	threshold float64
	of        []*cluster // by record
	aside     []bool     // by record: joined from a companion file
}

func newLinker(records []record, m measure, threshold float64) *linker {
	l := &linker{m, records, threshold, make([]*cluster, len(records)), make([]bool, len(records))}
	for _, members := range byKey(records) {
		c := &cluster{members: members, sources: map[string]int{}}
		for _, i := range members {
			l.of[i] = c
			if source := records[i].Source; source != "" {
				c.sources[source] = i
			}
		}
	}
	return l
}

// edges returns the pairs that come near the threshold, the most alike first.
func (l *linker) edges() []edge {
	var edges []edge
	for a, b := range l.pairs {
		if l.of[a] == l.of[b] {
			continue
		}
		if score := l.likeness(a, b); score >= cohesion*l.threshold {
			edges = append(edges, edge{a, b, score})
		}
	}
	slices.SortFunc(edges, bestFirst)
	return slices.Compact(edges)
}

func bestFirst(x, y edge) int {
	return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
}

// contested returns the edges, each marked down by how much better one of its
// ends matches another record of the other's source. A record that loses its
// best match should not settle for a poor second.
func (l *linker) contested(edges []edge) []edge {
	type match struct {
		record int
		source string
	}
	best := map[match]float64{}
	rival := func(record, other int, score float64) float64 {
		m := match{record, l.records[other].Source}
		if m.source == "" || m.source == l.records[record].Source {
			return score
		}
		best[m] = max(best[m], score) // final, since the best edge comes first
		return best[m]
	}
	marked := slices.Clone(edges)
	for i, e := range edges {
		marked[i].score -= max(rival(e.a, e.b, e.score), rival(e.b, e.a, e.score)) - e.score
	}
	slices.SortFunc(marked, bestFirst)
	return marked
}

func (l *linker) link(edges []edge) {
	for _, e := range edges {
		if e.score < l.threshold {
			return
		}
		if x, y := l.of[e.a], l.of[e.b]; x != y && l.compatible(x, y) && l.cohere(x, y) {
			l.merge(x, y)
		}
	}
}

// linkCompanions makes the one exception to keeping a source's items apart.
// When several sources each report a thing in one file and something like it in
// that file's companion, they have told one story twice, and left alone it
// would win two quorums.
func (l *linker) linkCompanions(edges []edge, companion func(side, principal string) bool) {
	for _, e := range edges {
		principal, side := e.a, e.b
		if companion(l.records[principal].File, l.records[side].File) {
			principal, side = side, principal
		}
		x, y := l.of[principal], l.of[side]
		if x == y || l.aside[side] || !companion(l.records[side].File, l.records[principal].File) {
			continue
		}
		if sharedSources(x, y) > 1 && l.cohere(x, y) {
			for _, i := range y.members {
				l.aside[i] = true
			}
			l.merge(x, y)
		}
	}
}

func sharedSources(x, y *cluster) int {
	n := 0
	for source := range y.sources {
		if _, ok := x.sources[source]; ok {
			n++
		}
	}
	return n
}

// compatible reports whether each source that is in both clusters merely
// repeats itself.
func (l *linker) compatible(x, y *cluster) bool {
	if len(x.sources) > len(y.sources) {
		x, y = y, x
	}
	for source, a := range x.sources {
		if b, ok := y.sources[source]; ok && l.repeat(min(a, b), max(a, b)) < veryAlike {
			return false
		}
	}
	return true
}

func (l *linker) cohere(x, y *cluster) bool {
	return l.mean(x.members, y.members) >= cohesion*l.threshold
}

// mean is the mean likeness of xs to ys, leaving out each record's to itself.
func (l *linker) mean(xs, ys []int) float64 {
	var sum, n float64
	for _, a := range xs[:min(len(xs), sampleSize)] {
		for _, b := range ys[:min(len(ys), sampleSize)] {
			if a != b {
				sum += l.likeness(min(a, b), max(a, b))
				n++
			}
		}
	}
	return sum / max(n, 1)
}

func (l *linker) merge(x, y *cluster) {
	if len(x.members) < len(y.members) {
		x, y = y, x
	}
	for _, i := range y.members {
		l.of[i] = x
	}
	x.members = append(x.members, y.members...)
	maps.Copy(x.sources, y.sources)
}

// groups lists the clusters in order of their least record, each with its most
// typical member first.
func (l *linker) groups() [][]int {
	var groups [][]int
	typical := make([]float64, len(l.of))
	listed := map[*cluster]bool{}
	for _, c := range l.of {
		if listed[c] {
			continue
		}
		listed[c] = true
		for _, i := range c.members {
			typical[i] = l.mean([]int{i}, c.members)
			if l.aside[i] {
				typical[i]-- // behind all the others
			}
		}
		slices.SortFunc(c.members, func(a, b int) int {
			return cmp.Or(cmp.Compare(typical[b], typical[a]), cmp.Compare(a, b))
		})
		groups = append(groups, c.members)
	}
	return groups
}
