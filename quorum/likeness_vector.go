package quorum

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// headline is the weight of a word in a title or label, against 1 in a text.
	headline = 2.0
	// fade is how many terms into a text their weight has halved. Writers lead
	// with the point and go on to consequences, which unlike things share.
	fade = 40.0
	// unseen is a number of imagined records that hold no term, so that a term
	// held by every one of a few records still has weight.
	unseen = 10.0
)

// A vector holds the weights of terms, sorted by term.
type vector []weight

type weight struct {
	term  int
	value float64
}

func (v vector) dot(w vector) float64 {
	var sum float64
	for i, j := 0, 0; i < len(v) && j < len(w); {
		switch {
		case v[i].term < w[j].term:
			i++
		case v[i].term > w[j].term:
			j++
		default:
			sum += v[i].value * w[j].value
			i, j = i+1, j+1
		}
	}
	return sum
}

// vectorsOf returns a TF-IDF vector of length 1 for each record, and the number
// of distinct terms. A term also loses weight where one source uses it in
// several records: those are distinct, so it cannot be what identifies them.
func vectorsOf(records []record) (vectors []vector, terms int) {
	vectors = make([]vector, len(records))
	words := vocabulary{}
	bySource := map[string][]vector{}
	for i, r := range records {
		vectors[i] = words.count(r.Traits)
		if r.Source != "" {
			bySource[r.Source] = append(bySource[r.Source], vectors[i])
		}
	}
	held := make([]float64, len(words))
	for _, own := range bySource {
		reweigh(own, held, func(holders float64) float64 { return 1 / math.Sqrt(holders) })
	}
	total := float64(len(records)) + unseen
	reweigh(vectors, held, func(holders float64) float64 { return math.Log1p(total / (holders + 1)) })
	for _, v := range vectors {
		length := math.Sqrt(v.dot(v))
		for i := range v {
			v[i].value /= length
		}
	}
	return vectors, len(words)
}

// reweigh scales each term by a function of how many of the vectors hold it.
// held is scratch space, all zero before and after.
func reweigh(vectors []vector, held []float64, factor func(holders float64) float64) {
	each := func(do func(*weight)) {
		for _, v := range vectors {
			for i := range v {
				do(&v[i])
			}
		}
	}
	each(func(w *weight) { held[w.term]++ })
	each(func(w *weight) { w.value *= factor(held[w.term]) })
	each(func(w *weight) { held[w.term] = 0 })
}

// A vocabulary numbers terms in the order that they are met.
type vocabulary map[string]int

// count weighs each term of t by its most prominent use and its number of uses.
func (words vocabulary) count(t Traits) vector {
	var uses vector
	add := func(text string, value float64) {
		for at, term := range termsOf(text) {
			id, ok := words[term]
			if !ok {
				id = len(words)
				words[term] = id
			}
			uses = append(uses, weight{id, value * fade / (fade + float64(at))})
		}
	}
	add(t.Text, 1)
	if !strings.Contains(t.Text, t.Title) { // an excerpt says nothing new
		add(t.Title, headline)
	}
	if !strings.ContainsFunc(t.Label, unicode.IsDigit) { // nor does a serial number or a hash
		add(t.Label, headline)
	}
	slices.SortFunc(uses, func(a, b weight) int {
		return cmp.Or(cmp.Compare(a.term, b.term), cmp.Compare(b.value, a.value))
	})

	v := uses[:0]
	for start, end := 0, 0; start < len(uses); start = end {
		for end < len(uses) && uses[end].term == uses[start].term {
			end++
		}
		v = append(v, weight{uses[start].term, uses[start].value * (1 + math.Log(float64(end-start)))})
	}
	return slices.Clone(v)
}
