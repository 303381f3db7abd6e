package gotool

import (
	"context"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// reportUncomparable names the changed files that can alter behaviour in a way that the
// search does not look for. A change that is said to preserve it must not pass on silence.
func (r *review) reportUncomparable(ctx context.Context) {
	_, modules, err := r.openHead(ctx)
	if err != nil {
		r.couldNotCompare(err.Error())
		return
	}
	for _, f := range r.Files {
		if why := r.whyUncomparable(f, modules); why != "" {
			r.notCompared(panel.Finding{ID: f.Path, File: f.Path}, f.Path, why)
		}
	}
	r.reportUnnamedEffects()
}

// reportUnnamedEffects names each declaration that has gained or lost an effect.
func (r *review) reportUnnamedEffects() {
	before, after := r.unnamedEffects(r.Base), r.unnamedEffects(r.Head)
	all, named := maps.Clone(before), map[string]bool{}
	maps.Copy(all, after)
	for _, key := range slices.SortedFunc(maps.Keys(all), effect.compare) {
		_, was := before[key]
		_, is := after[key]
		d := all[key]
		if was != is && !named[d.Name] && r.isOnBothSides(d) {
			named[d.Name] = true
			why := key.what + " came or went, which acts with no call that names it"
			r.notCompared(panel.Finding{ID: d.Name, File: d.File.Path}, d.Name, why)
		}
	}
}

// whyUncomparable returns why the search leaves out a file that the program is built from, or "".
func (r *review) whyUncomparable(f panel.File, modules []*scope.Module) string {
	p := scope.PackageIn(modules, path.Dir(f.Path))
	isBuilt := func(p *scope.Package) bool { return p.Rebuilt && slices.Contains(p.Inputs, f.Path) }
	isInput := func(m *scope.Module) bool { return slices.ContainsFunc(m.Packages, isBuilt) }
	switch {
	case f.Deleted || path.Ext(f.Path) == ".sum" || scope.InTestdata(f.Path):
	case !syntax.IsGo(f.Path) && slices.ContainsFunc(modules, isInput):
		return "the build reads it, and only changes to Go code are followed"
	case !syntax.IsCode(f.Path) || p == nil || !r.editsCode(f):
	case p.Ignores(f.Path):
		return "the ordinary build leaves it out"
	case f.Exempt != "":
		return "it is left out of the review as " + f.Exempt
	}
	return ""
}

// editsCode reports whether a function or a value of a Go file is not as it was.
func (r *review) editsCode(f panel.File) bool {
	file := []edit.File{{Old: f.OldPath, New: f.Path}}
	isEdited := func(fn *edit.Function) bool { return !fn.IsNew() }
	return slices.ContainsFunc(edit.Functions(r.Base.FS, r.Head.FS, file), isEdited) ||
		len(edit.Values(r.Base.FS, r.Head.FS, file)) > 0
}

// An effect is something in a package that acts though no code names it.
type effect struct{ dir, owner, what string }

func (e effect) compare(other effect) int {
	return strings.Compare(e.dir+" "+e.owner+" "+e.what, other.dir+" "+other.owner+" "+other.what)
}

// soughtMethods are those that the standard library looks for in any value that it is given.
var soughtMethods = []string{
	"String", "GoString", "Format", "Error", "Unwrap", "Is", "As", "LogValue", "Value", "Scan",
	"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText", "MarshalXML", "UnmarshalXML",
	"MarshalBinary", "UnmarshalBinary", "GobEncode", "GobDecode",
}

// unnamedEffects returns the init functions, sought methods and struct tags in one side's changed files.
func (r *review) unnamedEffects(side *witness.Side) map[effect]syntax.Decl {
	found := map[effect]syntax.Decl{}
	for _, name := range r.changed {
		if !syntax.IsCode(name) || scope.InTestdata(name) {
			continue
		}
		for _, d := range syntax.Read(side.FS, name).Decls() {
			owner, _, isMethod := strings.Cut(d.Name, ".")
			note := func(what string) { found[effect{path.Dir(name), owner, what}] = d }
			switch {
			case d.Name == "init":
				note("an init function")
			case isMethod && slices.Contains(soughtMethods, d.SimpleName()):
				note("the method " + d.SimpleName())
			case d.Func() == nil:
				for n := range ast.Preorder(d.Node) {
					if field, ok := n.(*ast.Field); ok && field.Tag != nil {
						note("the tag " + field.Tag.Value)
					}
				}
			}
		}
	}
	return found
}

// isOnBothSides reports whether what d belongs to, its type or else its package, is neither new nor gone.
func (r *review) isOnBothSides(d syntax.Decl) bool {
	owner, _, _ := strings.Cut(d.Name, ".")
	has := func(side *witness.Side) bool {
		return slices.ContainsFunc(syntax.FilesIn(side.FS, path.Dir(d.File.Path), syntax.IsCode), func(name string) bool {
			isOwner := func(other syntax.Decl) bool { return other.Name == owner }
			return owner == "init" || slices.ContainsFunc(syntax.Read(side.FS, name).Decls(), isOwner)
		})
	}
	return has(r.Base) && has(r.Head)
}
