package eval

import (
	"io/fs"
	"path"
	"regexp"

	"golang.org/x/mod/modfile"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/repo/tree"
)

// modulePath returns the path of the module that holds the file name, or "".
func modulePath(files tree.Entries, name string) string {
	source := files.FS()
	dir, _ := scope.ModuleDir(source, path.Dir(name))
	goMod, _ := fs.ReadFile(source, path.Join(dir, "go.mod"))
	return modfile.ModulePath(goMod)
}

// port returns the source of the test file name, which was written for the tree
// from, with the imports that it needs in the tree to. A module's path changes
// with each major version, and when the project moves.
func port(source, name string, from, to tree.Entries) string {
	old, current := modulePath(from, name), modulePath(to, name)
	if old == current || old == "" || current == "" {
		return source
	}
	// An import that already has the current path stays, where the old one is its prefix.
	either := regexp.MustCompile(`"(?:` + regexp.QuoteMeta(old) + "|" + regexp.QuoteMeta(current) + `)(["/])`)
	either.Longest()
	return either.ReplaceAllString(source, `"`+current+"${1}")
}
