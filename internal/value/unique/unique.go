// Package unique tells like names apart.
package unique

import "fmt"

// Names counts the uses of each name.
type Names map[string]int

// Take returns name, or where that is taken, the first free of name-2, name-3 and so on.
func (n Names) Take(name string) string {
	for free := name; ; free = fmt.Sprintf("%s-%d", name, n[name]) {
		if n[free] == 0 {
			n[free] = 1
			return free
		}
		n[name]++
	}
}
