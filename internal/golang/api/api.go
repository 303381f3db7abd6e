// Package api finds the changes that break a Go package's importers.
//
// Package apidiff decides what is compatible. It looks at one package, knows the
// types of all others by name alone, and answers in prose. So it is shown one
// declaration at a time, in a made-up package that also holds the unexported
// and internal types which that declaration exposes.
package api

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
)

// A Comparison is what became of one declaration of the base.
type Comparison struct {
	Package *graph.Package // of the base
	Name    string
	Target  scope.Target // the build in which it was compared
	Breaks  []string     // such as "Store.Get: removed"; none if importers still build

	// These say why the package does not build on a side. Breaks is then unreliable.
	BaseErr, HeadErr error
}

// Lines words the breaks, with their build unless it is the ordinary one.
func (c Comparison) Lines() (lines []string) {
	for _, text := range c.Breaks {
		text = strings.ReplaceAll(text, c.Package.Path+".", "")
		if !c.Target.Ordinary() {
			text += " (for " + c.Target.String() + ")"
		}
		lines = append(lines, text)
	}
	return lines
}

// A Selection names what to compare in a package of the base: "Open", "Store" or "Store.Get".
type Selection func(*graph.Package) []string

// Importable selects all that another module can name.
func Importable(pkg *graph.Package) []string {
	return slices.DeleteFunc(pkg.Types.Scope().Names(), func(name string) bool {
		return !pkg.Importable() || !token.IsExported(name)
	})
}

func compare(base, head []*graph.Package, selected Selection) (all []Comparison) {
	before, after := newSide(base), newSide(head)
	for _, pkg := range base {
		for _, name := range Importable(pkg) {
			// A type is known on both sides by the name that it has now, wherever it has moved.
			if was := namedBy(before.find(pkg.Path, name)); was != nil && before.owns(was) {
				is := namedBy(after.find(pkg.Path, name))
				if is == nil {
					is = was
				}
				before.public[qualified(was)] = qualified(is)
				after.public[qualified(is)] = qualified(is)
			}
		}
	}
	for _, pkg := range base {
		for _, name := range selected(pkg) {
			if was := before.find(pkg.Path, name); was != nil {
				all = append(all, Comparison{
					Package: pkg, Name: name, BaseErr: pkg.Err, HeadErr: after.packages[pkg.Path].Err,
					Breaks: breaks(before.isolate(name, was), after.isolate(name, after.find(pkg.Path, name))),
				})
			}
		}
	}
	return all
}

func breaks(before, after *isolation) (found []string) {
	for _, change := range apidiff.Changes(before.pkg, after.pkg).Changes {
		if !change.Compatible {
			found = append(found, change.Message)
		}
	}
	if len(found) == 0 && !accepts(after.constraints, before.constraints) {
		found = append(found, before.name+": the constraints of its type parameters changed")
	}
	return found
}

// accepts reports whether each constraint is as it was, or now allows any type. Apidiff does not look at them.
func accepts(now, were []string) bool {
	return slices.EqualFunc(now, were, func(is, was string) bool { return is == was || is == "interface{}" })
}

// A side is the packages of the base or of the head.
type side struct {
	packages map[string]graph.Package // by import path
	public   map[string]string        // the types that importers of the base can name, and what to call them
}

func newSide(pkgs []*graph.Package) side {
	s := side{map[string]graph.Package{}, map[string]string{}}
	for _, pkg := range pkgs {
		s.packages[pkg.Path] = *pkg
	}
	return s
}

func (s side) owns(t *types.Named) bool {
	return t.Obj().Pkg() != nil && s.packages[t.Obj().Pkg().Path()].Types != nil
}

// find returns a declaration, or a field or method of one, or nil.
func (s side) find(path, name string) types.Object {
	pkg := s.packages[path].Types
	if pkg == nil {
		return nil
	}
	owner, member, isMember := strings.Cut(name, ".")
	obj := pkg.Scope().Lookup(owner)
	if obj != nil && isMember {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, member)
	}
	return obj
}

// namedBy returns the defined type that obj declares, or is an alias of, or nil.
func namedBy(obj types.Object) *types.Named {
	if _, ok := obj.(*types.TypeName); !ok {
		return nil
	}
	named, _ := types.Unalias(obj.Type()).(*types.Named)
	return named
}

// qualified returns the name of t with its package's path, and without type arguments.
func qualified(t *types.Named) string {
	name, _, _ := strings.Cut(types.TypeString(t, nil), "[")
	return name
}
