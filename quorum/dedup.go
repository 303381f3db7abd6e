package quorum

import (
	"cmp"
	"slices"
)

// Traits describe an item to the built-in likeness of [Dedup]. Every field is
// optional, and one that is empty counts neither for nor against a match.
type Traits struct {
	// Source is who reported the item. Two items of one source are presumed
	// distinct, unless their keys are equal or they are very alike.
	Source string
	Title  string // a short summary
	Label  string // a slug such as "divide-by-zero"; an opaque one does no harm
	Text   string // longer prose
	File   string // compared as given, so normalise it first
	Line   int    // 0 if unknown
	Scope  string // the enclosing function or section
}

// DedupOptions tell [Dedup] how to recognise duplicates whose keys differ.
// With neither Traits nor Likeness, items are grouped by key alone.
//
// The functions are called from the caller's goroutine only, and must give the
// same answer each time.
type DedupOptions[T any] struct {
	// Traits describes an item. It is called once for each.
	Traits func(T) Traits

	// Likeness scores two items from 0, unrelated, to 1, the same. It should be
	// symmetric. If nil, the words and places of their Traits are compared;
	// otherwise Traits serve only to name sources and to break ties.
	//
	// Nothing is known of which pairs it may favour, so it is called for every
	// pair, and again for some: its cost grows with the square of the input.
	Likeness func(a, b T) float64

	// Threshold is the likeness at which two items are duplicates; raise it to
	// merge less. Zero means a value tuned for the built-in likeness (about
	// 0.2), or 0.5 with the caller's own.
	Threshold float64

	// Companion reports whether the file side goes with the file principal, as a
	// test does with its code. The built-in likeness takes such files to be near,
	// and makes one group of what several sources each say of both. Nil means none does.
	Companion func(side, principal string) bool
}

// Dedup groups the items that say the same thing. Each item is in exactly one
// group, and items is left as it was. A nil opts groups by key alone.
//
// Items with equal keys always share a group. Beyond that, each pair that
// reaches the threshold joins its two groups, the most alike pair first, unless
// the groups are unlike on the whole or hold distinct items of one source.
//
// The built-in likeness suits English prose with identifiers in it. It gives
// more weight to words that are rare among the items, and asks for more
// evidence when they are few, so a pair may be judged differently in other
// company. Distance counts against a pair, but sharing a line is not enough.
// Time and memory are near linear: beyond a few hundred items, each is compared
// only with those near it in place or in words.
//
// A group starts with its most typical member, and groups are sorted by their
// least key. Keys, and then traits, break ties, so the order of items matters
// only among those that are equal in both: they stay in the order given.
func Dedup[T any](items []T, key func(T) string, opts *DedupOptions[T]) [][]T {
	o := *cmp.Or(opts, &DedupOptions[T]{})
	if o.Companion == nil {
		o.Companion = func(_, _ string) bool { return false }
	}
	records := make([]record, len(items))
	for i, item := range items {
		records[i] = record{index: i, key: key(item)}
		if o.Traits != nil {
			records[i].Traits = o.Traits(item)
		}
	}
	slices.SortFunc(records, compareRecords)

	var groups [][]int
	switch {
	case o.Likeness != nil:
		own := func(a, b int) float64 {
			if score := o.Likeness(items[records[a].index], items[records[b].index]); score > 0 {
				return min(score, 1)
			}
			return 0 // for NaN too
		}
		m := measure{likeness: own, repeat: own, pairs: allPairs(len(items))}
		l := newLinker(records, m, cmp.Or(o.Threshold, ownThreshold))
		l.link(l.edges())
		groups = l.groups()
	case o.Traits != nil:
		l := newLinker(records, builtIn(records, o.Companion), cmp.Or(o.Threshold, tunedThreshold))
		edges := l.edges()
		l.link(l.contested(edges))
		l.linkCompanions(edges, o.Companion)
		groups = l.groups()
	default:
		groups = byKey(records)
	}

	var result [][]T
	for _, members := range groups {
		group := make([]T, len(members))
		for i, m := range members {
			group[i] = items[records[m].index]
		}
		result = append(result, group)
	}
	return result
}

const ownThreshold = 0.5

// A record stands for an item. Records are sorted once and from then on known
// by position, which is what makes the order of the input irrelevant.
type record struct {
	Traits
	key   string
	index int // in the input
}

func compareRecords(a, b record) int {
	return cmp.Or(
		cmp.Compare(a.key, b.key),
		cmp.Compare(a.Source, b.Source),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Scope, b.Scope),
		cmp.Compare(a.Label, b.Label),
		cmp.Compare(a.Title, b.Title),
		cmp.Compare(a.Text, b.Text),
		cmp.Compare(a.index, b.index),
	)
}

// byKey returns the runs of equal keys in sorted records.
func byKey(records []record) [][]int {
	var groups [][]int
	for i, r := range records {
		if i == 0 || r.key != records[i-1].key {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	return groups
}
