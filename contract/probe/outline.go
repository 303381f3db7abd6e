package probe

import (
	"cmp"
	"strings"
)

// An Item sums up one criterion or invariant of a [Result].
type Item struct {
	Name  string
	Level string // where a criterion stopped, which is empty if it passed; or InvariantLevel
	Check
}

// InvariantLevel is the Level of an invariant's [Item].
const InvariantLevel = "invariant"

// Outline returns an item for each criterion, and then for each invariant.
// A nil result has none.
func (r *Result) Outline() (items []Item) {
	if r == nil {
		return nil
	}
	for _, criterion := range r.Criteria {
		item := Item{Name: criterion.ID, Check: Check{Status: criterion.Status()}}
		for _, level := range criterion.Levels.List() {
			if check := cmp.Or(level.Check, &Check{Evidence: "not run"}); check.Status != Pass {
				item.Level = level.Name
				item.Evidence = check.Evidence
				break
			}
		}
		items = append(items, item)
	}
	for _, v := range r.Invariants {
		evidence := strings.TrimSpace(v.Evidence + "\n" + v.Warning)
		items = append(items, Item{v.Invariant, InvariantLevel, Check{Status: v.Status, Evidence: evidence}})
	}
	return items
}
