package quorum

import (
	"cmp"
	"container/heap"
	"iter"
	"maps"
	"math"
	"slices"
)

// A measure compares records by position, the lesser first.
type measure struct {
	likeness func(a, b int) float64
	repeat   func(a, b int) float64 // the stricter test for two records of one source
	pairs    iter.Seq2[int, int]    // those worth comparing
}

const (
	// veryAlike is the score at which a source is taken to repeat itself.
	veryAlike = 0.8
	// sampleSize is how many members speak for a large group.
	sampleSize = 12
)

type cluster struct {
	members []int
	sources map[string]int // a member from each
}

// A linker does average-linkage clustering. A merged cluster is never closer to
// a third than the closer of its parts was, so a queued score stays an upper
// bound, and need be brought up to date only when it reaches the front.
type linker struct {
	measure
	of []*cluster // by record
}

// link returns the groups in order of their least record.
func link(records []record, m measure, threshold float64) [][]int {
	l := linker{measure: m, of: make([]*cluster, len(records))}
	for _, members := range byKey(records) {
		c := &cluster{members: members, sources: map[string]int{}}
		for _, i := range members {
			l.of[i] = c
			if source := records[i].Source; source != "" {
				c.sources[source] = i
			}
		}
	}

	var queue edges
	for a, b := range m.pairs {
		if l.of[a] == l.of[b] {
			continue
		}
		if score := m.likeness(a, b); score >= threshold {
			queue = append(queue, edge{a, b, score})
		}
	}
	heap.Init(&queue)
	for len(queue) > 0 {
		e := queue[0]
		x, y := l.of[e.a], l.of[e.b]
		if x != y && l.compatible(x, y) {
			if score := l.mean(x.members, y.members); score >= e.score {
				l.merge(x, y)
			} else if score >= threshold {
				queue[0].score = score
				heap.Fix(&queue, 0)
				continue
			}
		}
		heap.Pop(&queue)
	}
	return l.groups()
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

// mean is the mean likeness of xs to ys. Scores are summed as integers, since a
// sum of floats depends on its order and may fall just short of a threshold
// that every term reaches.
func (l *linker) mean(xs, ys []int) float64 {
	xs, ys = xs[:min(len(xs), sampleSize)], ys[:min(len(ys), sampleSize)]
	var sum, n float64
	for _, a := range xs {
		for _, b := range ys {
			if a == b {
				continue
			}
			n++
			if score := l.likeness(min(a, b), max(a, b)); score > 0 { // not NaN
				sum += math.Ceil(min(score, 1) * grain)
			}
		}
	}
	return sum / max(n, 1) / grain
}

const grain = 1 << 30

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

// groups lists the clusters, each with its most typical member first.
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
		}
		slices.SortFunc(c.members, func(a, b int) int {
			return cmp.Or(cmp.Compare(typical[b], typical[a]), cmp.Compare(a, b))
		})
		groups = append(groups, c.members)
	}
	return groups
}

// An edge proposes to merge the clusters of two records.
type edge struct {
	a, b  int
	score float64
}

// edges is a heap with the best score first.
type edges []edge

func (q edges) Len() int      { return len(q) }
func (q edges) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q edges) Less(i, j int) bool {
	x, y := q[i], q[j]
	return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b)) < 0
}
func (q *edges) Push(e any) { *q = append(*q, e.(edge)) }
func (q *edges) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
