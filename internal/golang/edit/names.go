package edit

import (
	"go/ast"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// Values returns the constants and variables whose declarations the change edited.
func Values(base, head fs.FS, files []File) (changed []syntax.Decl) {
	for _, f := range files {
		before := read(base, f.Old).Decls()
		for _, d := range read(head, f.New).Decls() {
			edited := func(old syntax.Decl) bool { return old.Name == d.Name && Shape(old) != Shape(d) }
			isValue := d.Kind == token.CONST || d.Kind == token.VAR
			if isValue && d.Name != "_" && slices.ContainsFunc(before, edited) {
				changed = append(changed, d)
			}
		}
	}
	return changed
}

// A Surface says what a change did to one package that other files may depend on.
type Surface struct {
	Altered map[string]bool // names, of fields and methods too, that came, went or are declared otherwise
	Needed  map[string]bool // names that the changed files use, and did not before
	Types   bool            // a type is among the altered
}

// Surfaces returns the surface of each directory in which Go files changed.
func Surfaces(base, head fs.FS, files []File) map[string]*Surface {
	surfaces := map[string]*Surface{}
	note := func(one, other *syntax.File, isHead bool) {
		dir := path.Dir(one.Path)
		if surfaces[dir] == nil {
			surfaces[dir] = &Surface{Altered: map[string]bool{}, Needed: map[string]bool{}}
		}
		surfaces[dir].add(one, other, isHead)
	}
	for _, f := range files {
		before, after := syntax.Read(base, f.Old), syntax.Read(head, f.New)
		if path.Dir(f.Old) != path.Dir(f.New) { // to each directory, it is a file gone or come
			note(before, syntax.Parse("", nil), false)
			note(after, syntax.Parse("", nil), true)
			continue
		}
		note(before, after, false)
		note(after, before, true)
	}
	return surfaces
}

// Concerns reports whether a file, of the package or of another, mentions a name that was altered.
func (s *Surface) Concerns(file *syntax.File, inPackage bool) bool {
	for name := range syntax.Mentions(file.File) {
		if s.Altered[name] && name != "_" && (inPackage || ast.IsExported(name)) {
			return true
		}
	}
	return false
}

// add notes what one version of a file has, and the other lacks.
func (s *Surface) add(one, other *syntax.File, isHead bool) {
	headings := map[string]bool{}
	if slices.Equal(one.Tags(), other.Tags()) && path.Base(one.Path) == path.Base(other.Path) {
		for _, d := range other.Decls() {
			headings[heading(d)] = true
		}
	}
	for _, d := range one.Decls() {
		if headings[heading(d)] {
			continue
		}
		s.Altered[d.SimpleName()] = true
		if d.Kind == token.TYPE {
			s.Types = true
			maps.Copy(s.Altered, members(d.Node))
		}
	}
	if isHead {
		used := syntax.Mentions(other.File)
		for name := range syntax.Mentions(one.File) {
			s.Needed[name] = s.Needed[name] || !used[name]
		}
	}
}

// heading is the part of a declaration that its users are compiled against.
func heading(d syntax.Decl) string {
	if fn := d.Func(); fn != nil {
		return d.File.Between(fn.Pos(), fn.Type.End())
	}
	return d.Name + " " + Shape(d)
}

// members returns the names of the fields and methods that a type declares.
func members(node ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(node) {
		if field, ok := n.(*ast.Field); ok {
			for _, name := range field.Names {
				names[name.Name] = true
			}
		}
	}
	return names
}
