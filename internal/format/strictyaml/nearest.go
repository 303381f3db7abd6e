package strictyaml

import "strings"

// Nearest returns the word among known that is spelt most like word, and
// whether it is so close that word is probably a slip for it.
func Nearest(word string, known []string) (nearest string, slip bool) {
	const longest = 100 // bounds the work; nothing so long is a slip
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	letters := func(s string) []rune { return []rune(plain.Replace(strings.ToLower(s[:min(len(s), longest)]))) }
	from, best := letters(word), -1
	for _, k := range known {
		if d := distance(from, letters(k)); best < 0 || d < best {
			nearest, best = k, d
		}
	}
	return nearest, best >= 0 && best <= min(2, (len(from)+1)/4)
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
