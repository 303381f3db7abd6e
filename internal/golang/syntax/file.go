// Package syntax reads Go source without its types: what a file declares, and
// where its statements lie. It reads as much of a damaged file as it can.
package syntax

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A File is a parsed Go file with its text.
type File struct {
	*ast.File
	Path string
	Src  []byte
	Err  error // why it could not be read, or parsed whole

	fset *token.FileSet
}

// Read parses a file of tree. One that is missing declares nothing.
func Read(tree fs.FS, name string) *File {
	src, err := fs.ReadFile(tree, name)
	f := Parse(name, src)
	if err != nil {
		f.Err = err
	}
	return f
}

// Parse parses src, which is the content of the file name.
func Parse(name string, src []byte) *File {
	f := &File{Path: name, Src: src, fset: token.NewFileSet()}
	f.File, f.Err = parser.ParseFile(f.fset, name, string(src), parser.ParseComments|parser.SkipObjectResolution)
	return f
}

// Position returns where pos lies in the file, whatever //line comments say.
func (f *File) Position(pos token.Pos) token.Position { return f.fset.PositionFor(pos, false) }

// Line returns the number of the line that holds pos.
func (f *File) Line(pos token.Pos) int { return f.Position(pos).Line }

// Text returns the source of a node.
func (f *File) Text(node ast.Node) string { return f.Between(node.Pos(), node.End()) }

// Between returns the source from one position up to another.
func (f *File) Between(from, to token.Pos) string {
	start := f.Position(from).Offset
	return string(f.Src[start:max(start, f.Position(to).Offset)])
}

// ImportPaths returns the paths that the file imports.
func (f *File) ImportPaths() (paths []string) {
	for _, spec := range f.Imports {
		unquoted, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, unquoted)
	}
	return paths
}

// Tags returns the tags that the file's build constraints mention.
func (f *File) Tags() (tags []string) {
	for _, group := range f.Comments {
		for _, c := range group.List {
			expr, err := constraint.Parse(c.Text)
			if err != nil || c.Pos() > f.Package {
				continue
			}
			expr.Eval(func(tag string) bool {
				tags = append(tags, tag)
				return false
			})
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// IsGo reports whether name is a Go file.
func IsGo(name string) bool { return path.Ext(name) == ".go" }

// IsTest reports whether name is a Go test file.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// IsCode reports whether name is a Go file, and no test.
func IsCode(name string) bool { return IsGo(name) && !IsTest(name) }

// FilesIn returns the paths of the files in dir whose names match.
func FilesIn(tree fs.FS, dir string, match func(name string) bool) (names []string) {
	entries, _ := fs.ReadDir(tree, dir)
	for _, e := range entries {
		if !e.IsDir() && match(e.Name()) {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	return names
}
