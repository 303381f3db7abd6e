package quorum

import (
	"maps"
	"slices"
)

// An Overlap compares two voters over the defects that both were asked about.
type Overlap struct {
	A       string `json:"a"`
	B       string `json:"b"`
	Both    int    `json:"both"`    // caught by both
	OnlyA   int    `json:"only_a"`  // caught by A and missed by B
	OnlyB   int    `json:"only_b"`  // caught by B and missed by A
	Neither int    `json:"neither"` // missed by both
}

// SharedCatches returns the share of what either caught that both caught, or 0 if that is nothing.
func (o Overlap) SharedCatches() float64 { return ratio(o.Both, o.Both+o.OnlyA+o.OnlyB) }

// SharedMisses returns the share of what either missed that both missed, or 0
// if that is nothing. Near 1, the second voter adds little to the first.
func (o Overlap) SharedMisses() float64 { return ratio(o.Neither, o.Neither+o.OnlyA+o.OnlyB) }

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Overlaps compares every pair of voters, in the order of their names. Each
// element of defects holds the answers on one defect, by voter. A voter who was
// absent neither caught nor missed it.
func Overlaps(defects []map[string]Answer) []Overlap {
	pairs := map[[2]string]Overlap{}
	for _, answers := range defects {
		absent := func(voter string) bool { return answers[voter] == Absent }
		voters := slices.DeleteFunc(slices.Sorted(maps.Keys(answers)), absent)
		for i, a := range voters {
			for _, b := range voters[i+1:] {
				o := pairs[[2]string{a, b}]
				o.A, o.B = a, b
				switch byA, byB := answers[a] == Defect, answers[b] == Defect; {
				case byA && byB:
					o.Both++
				case byA:
					o.OnlyA++
				case byB:
					o.OnlyB++
				default:
					o.Neither++
				}
				pairs[[2]string{a, b}] = o
			}
		}
	}
	return slices.SortedFunc(maps.Values(pairs), func(x, y Overlap) int {
		return slices.Compare([]string{x.A, x.B}, []string{y.A, y.B})
	})
}
