package layout

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// guides are the files in which projects tell reviewers and coding agents their rules.
var guides = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"}

// ReadGuides returns the guides in the directories of the files and above them,
// the nearest first, and an error for each that cannot be read. A text that
// several files have, as when one is a link to another, is given once.
func ReadGuides(tree fs.FS, files []string) (read []Rule, unread []error) {
	depths := map[string]int{".": 0}
	for _, file := range files {
		for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
			depths[dir] = strings.Count(dir, "/") + 1
		}
	}
	dirs := slices.SortedFunc(maps.Keys(depths), func(a, b string) int {
		return cmp.Or(depths[b]-depths[a], cmp.Compare(a, b))
	})
	seen := map[string]bool{"": true}
	for _, dir := range dirs {
		if info, err := fs.Stat(tree, dir); err != nil || !info.IsDir() {
			continue
		}
		for _, guide := range guides {
			name := path.Join(dir, guide)
			data, err := fs.ReadFile(tree, name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				unread = append(unread, err)
			}
			text := strings.TrimSpace(textenc.Decode(data))
			if !seen[text] {
				read = append(read, Rule{name, text})
			}
			seen[text] = true
		}
	}
	return read, unread
}

// IsGuide reports whether a rule of this name is one that [ReadGuides] returns.
func IsGuide(name string) bool {
	return slices.Contains(guides, path.Base(name)) && !strings.HasPrefix(name, ".claude/rules/")
}
