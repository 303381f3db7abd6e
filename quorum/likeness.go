package quorum

import (
	"math"
	"slices"
)

const (
	tunedThreshold = 0.22
	imagined       = 10.0
	otherFile      = 0.6
)

// A vector holds the weights of terms, sorted by term, and has length 1.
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

// builtIn compares records by the cosine of their TF-IDF vectors, and by place.
func builtIn(records []record) measure {
	ids := map[string]int{}
	var held []float64
	vectors := make([]vector, len(records))
	for i, r := range records {
		var terms []int
		for _, t := range appendTerms(nil, r.Title+" "+r.Label+" "+r.Text) {
			if _, ok := ids[t]; !ok {
				ids[t] = len(ids)
				held = append(held, 0)
			}
			terms = append(terms, ids[t])
		}
		slices.Sort(terms)
		for k, t := range terms {
			if k == 0 || terms[k-1] != t {
				vectors[i] = append(vectors[i], weight{term: t})
				held[t]++
			}
			vectors[i][len(vectors[i])-1].value++
		}
	}
	for _, v := range vectors {
		for k, w := range v {
			v[k].value = (1 + math.Log(w.value)) * math.Log(1+(float64(len(records))+imagined)/(held[w.term]+1))
		}
		length := math.Sqrt(v.dot(v))
		for k := range v {
			v[k].value /= length
		}
	}
	m := measure{pairs: allPairs(len(records))}
	if len(records) > exhaustive {
		m.pairs = likelyPairs(records, vectors, len(ids))
	}
	m.likeness = func(a, b int) float64 {
		score := vectors[a].dot(vectors[b])
		if x, y := records[a].File, records[b].File; x != "" && y != "" && x != y {
			score *= otherFile
		}
		return score
	}
	m.repeat = func(a, b int) float64 {
		if records[a].File != records[b].File || records[a].Line != records[b].Line {
			return 0
		}
		return m.likeness(a, b)
	}
	return m
}
