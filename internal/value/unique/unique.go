// Package unique tells like names apart, and drops repeated texts.
package unique

import (
	"fmt"
	"strings"
)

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

// Texts returns each of the texts once, trimmed and in order, less the blank ones.
func Texts(texts []string) (distinct []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if !seen[text] {
			distinct = append(distinct, text)
		}
		seen[text] = true
	}
	return distinct
}
