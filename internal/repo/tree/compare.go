package tree

import (
	"bytes"
	"cmp"
	"slices"
)

// A Change pairs a file's paths in two trees. A path is empty where the file is not.
type Change struct{ Old, New string }

// Path returns the file's latest path.
func (c Change) Path() string { return cmp.Or(c.New, c.Old) }

// Compare lists the files that differ, by path. A file that went and one that
// came are one rename if they share at least half of their lines.
func Compare(before, after Entries) ([]Change, error) {
	var changes []Change
	var gone, added []string
	for name, old := range before {
		now, ok := after[name]
		if !ok {
			gone = append(gone, name)
			continue
		}
		equal, err := same(old, now)
		if err != nil {
			return nil, err
		}
		if !equal {
			changes = append(changes, Change{name, name})
		}
	}
	for name := range after {
		if _, ok := before[name]; !ok {
			added = append(added, name)
		}
	}
	slices.Sort(gone)
	slices.Sort(added)
	oldNames, err := renames(before, after, gone, added)
	if err != nil {
		return nil, err
	}
	moved := map[string]bool{}
	for _, name := range added {
		changes = append(changes, Change{oldNames[name], name})
		moved[oldNames[name]] = true
	}
	for _, name := range gone {
		if !moved[name] {
			changes = append(changes, Change{Old: name})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path(), b.Path()) })
	return changes, nil
}

func same(a, b Entry) (bool, error) {
	if a.Mode != b.Mode || len(a.ID) == len(b.ID) {
		return a.Same(b), nil
	}
	// One id is a SHA-256 repository's, and the other is ours.
	x, err := a.Read()
	if err != nil {
		return false, err
	}
	y, err := b.Read()
	return bytes.Equal(x, y), err
}

// renames maps added paths to the paths that they came from.
func renames(before, after Entries, gone, added []string) (map[string]string, error) {
	oldNames, taken := map[string]string{}, map[string]bool{}
	byID := map[string][]string{}
	for _, name := range gone {
		byID[before[name].ID] = append(byID[before[name].ID], name)
	}
	for _, name := range added {
		if twins := byID[after[name].ID]; len(twins) > 0 && after[name].Size > 0 {
			oldNames[name], taken[twins[0]], byID[after[name].ID] = twins[0], true, twins[1:]
		}
	}
	const maxPairs, maxSize = 10_000, 1 << 20 // beyond which a rename is a deletion and an addition
	gone = slices.DeleteFunc(slices.Clone(gone),
		func(name string) bool { return taken[name] || before[name].Size > maxSize })
	added = slices.DeleteFunc(slices.Clone(added),
		func(name string) bool { return oldNames[name] != "" || after[name].Size > maxSize })
	if pairs := len(gone) * len(added); pairs == 0 || pairs > maxPairs {
		return oldNames, nil
	}
	oldLines := make([]lineSet, len(gone))
	for i, name := range gone {
		var err error
		if oldLines[i], err = linesOf(before[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range added {
		lines, err := linesOf(after[name])
		if err != nil {
			return nil, err
		}
		best := 0.5
		for i, old := range gone {
			if score := lines.likeness(oldLines[i]); !taken[old] && score >= best {
				best, oldNames[name] = score, old
			}
		}
		taken[oldNames[name]] = true
	}
	return oldNames, nil
}

type lineSet map[string]bool

func linesOf(e Entry) (lineSet, error) {
	data, err := e.Read()
	set := lineSet{}
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 1 { // blanks and lone braces are in every file
			set[string(line)] = true
		}
	}
	return set, err
}

func (s lineSet) likeness(other lineSet) float64 {
	shared := 0
	for line := range s {
		if other[line] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(s), len(other), 1))
}
