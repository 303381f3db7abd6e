package quorum

import (
	"cmp"
	"iter"
	"slices"
)

const (
	// exhaustive is the size of input up to which every pair is compared.
	exhaustive = 300
	// probes is how many of its rarest terms lead from a record to others.
	probes = 12
	// reach is how many records one term leads to, on either side.
	reach = 3
)

func allPairs(n int) iter.Seq2[int, int] {
	return func(yield func(a, b int) bool) {
		for b := range n {
			for a := range b {
				if !yield(a, b) {
					return
				}
			}
		}
	}
}

// likelyPairs yields a bounded number of pairs for each record: its neighbours
// by place, among all records and among those that share one of its rarest
// terms. A pair may come twice, once from each end.
func likelyPairs(records []record, vectors []vector, terms int) iter.Seq2[int, int] {
	order := make([]int, len(records))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		x, y := &records[a], &records[b]
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line),
			cmp.Compare(x.Title, y.Title), cmp.Compare(a, b))
	})
	holders := make([][]int, terms) // positions in order
	for at, i := range order {
		for _, w := range vectors[i] {
			holders[w.term] = append(holders[w.term], at)
		}
	}
	return func(yield func(a, b int) bool) {
		var near []int
		for at, i := range order {
			near = append(near[:0], around(order, at)...)
			for _, term := range rarest(vectors[i], holders) {
				here, _ := slices.BinarySearch(holders[term], at)
				for _, other := range around(holders[term], here) {
					near = append(near, order[other])
				}
			}
			slices.Sort(near)
			for _, j := range slices.Compact(near) {
				if i != j && !yield(min(i, j), max(i, j)) {
					return
				}
			}
		}
	}
}

func around(list []int, at int) []int {
	return list[max(at-reach, 0):min(at+reach+1, len(list))]
}

// rarest returns the terms of v that fewest other records hold.
func rarest(v vector, holders [][]int) []int {
	shared := make([]int, 0, len(v))
	for _, w := range v {
		if len(holders[w.term]) > 1 {
			shared = append(shared, w.term)
		}
	}
	slices.SortStableFunc(shared, func(a, b int) int { return cmp.Compare(len(holders[a]), len(holders[b])) })
	return shared[:min(len(shared), probes)]
}
