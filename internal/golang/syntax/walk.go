package syntax

import (
	"io/fs"
	"slices"
	"strings"
)

// Walk returns the files at or below dir, but for those in directories that the
// go command ignores.
func Walk(tree fs.FS, dir string) (files []string) {
	_ = fs.WalkDir(tree, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			files = append(files, name)
		case name != dir && Ignored(entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// Ignored reports whether a path is hidden, test data or others' code.
func Ignored(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
		hidden := strings.HasPrefix(element, ".") || strings.HasPrefix(element, "_")
		return hidden || element == "testdata" || element == "vendor" || element == "node_modules"
	})
}
