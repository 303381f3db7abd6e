// Package trim keeps a cache on disk within a size.
package trim

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// To removes the entries below dir that were used longest ago, until the rest
// fit in limit bytes. An entry is a file that mayGo accepts; no other counts, or
// is touched. What cannot be removed waits for the next time.
func To(limit int64, dir string, mayGo func(path string, info fs.FileInfo) bool) {
	type entry struct {
		path string
		fs.FileInfo
	}
	var entries []entry
	_ = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return nil
		}
		if info, err := file.Info(); err == nil && mayGo(path, info) {
			entries = append(entries, entry{path, info})
		}
		return nil
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	const block = 4096 // the least that a file takes on disk
	for _, e := range entries {
		limit -= max(e.Size(), block)
		if limit < 0 {
			_ = os.Remove(e.path)
		}
	}
}
