package syntax

import (
	"go/ast"
	"go/build"
	"io"
	"io/fs"
	"path"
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

// Constrained reports whether a file is part of some builds only.
func Constrained(file *ast.File, name string) bool {
	// A name such as x_linux.go does not match a platform that does not exist.
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	everywhere, _ := nowhere.MatchFile("", path.Base(name))
	return !everywhere || len((&File{File: file}).Tags()) > 0
}
