package quorum

// The values here and in likeness_vector.go lie on a broad plateau of quality,
// as measured by internal/dev/quality.
const (
	tunedThreshold = 0.21

	// doubt scales likeness by n/(n+doubt) among n records. With few of them,
	// words that any two would share cannot be told from words that matter.
	doubt = 1.5

	// How much likeness survives a distance.
	sameScope  = 0.9
	sameFile   = 0.8
	otherScope = 0.7
	otherFile  = 0.5

	// nearLines is the distance at which half of that discount applies.
	nearLines = 3.0
)

// builtIn compares records by the cosine of their term vectors, and discounts
// it by distance. Being in one place is never evidence on its own: two
// different things are often said of one line.
func builtIn(records []record, companion func(side, principal string) bool) measure {
	vectors, terms := vectorsOf(records)
	trust := float64(len(records)) / (float64(len(records)) + doubt)
	m := measure{
		likeness: func(a, b int) float64 {
			return trust * vectors[a].dot(vectors[b]) * nearness(&records[a].Traits, &records[b].Traits, companion)
		},
		repeat: func(a, b int) float64 {
			if records[a].File != records[b].File || records[a].Line != records[b].Line {
				return 0
			}
			return vectors[a].dot(vectors[b])
		},
		pairs: allPairs(len(records)),
	}
	if len(records) > exhaustive {
		m.pairs = likelyPairs(records, vectors, terms)
	}
	return m
}

// nearness is 1 for one place or an unknown one, and falls with distance.
func nearness(a, b *Traits, companion func(side, principal string) bool) float64 {
	switch {
	case a.File == b.File:
	case a.File == "" || b.File == "":
		return 1
	case companion(a.File, b.File) || companion(b.File, a.File):
		return sameScope
	default:
		return otherFile
	}
	floor := sameFile
	if a.Scope != "" && b.Scope != "" {
		floor = sameScope
		if a.Scope != b.Scope {
			return otherScope
		}
	}
	if a.Line <= 0 || b.Line <= 0 {
		return 1
	}
	distance := float64(max(a.Line, b.Line) - min(a.Line, b.Line))
	return floor + (1-floor)*nearLines/(nearLines+distance)
}
