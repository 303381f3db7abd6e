package gotool

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// This file finds the builds for other platforms and tags that a change can
// break without touching their files. The first build for a platform compiles
// the standard library, so one is planned only where the names say that it matters.

const mostOtherBuilds = 8

// addBystanders plans the builds that are at risk.
func (p *vetPlan) addBystanders(ctx context.Context) {
	files := slices.DeleteFunc(p.editedFiles(), func(f edit.File) bool { return notGo(f.Old) && notGo(f.New) })
	requirementsChanged := slices.Contains(p.changed, path.Join(p.module.Dir, "go.mod"))
	if len(files) == 0 && !requirementsChanged {
		return
	}
	surfaces, own := edit.Surfaces(p.Base.FS, p.Head.FS, files), len(p.vettings)
	for _, f := range files { // a build may have lost a file that it needs
		if p.owns(f.Old) && !scope.Host(p.flags).Takes(p.Base.FS, f.Old) {
			p.add(ctx, p.Base, f.Old)
		}
	}
	for _, name := range p.head.GoFiles(p.module.Dir) {
		pkg := p.module.Package(path.Dir(name))
		if slices.Contains(p.changed, name) || pkg != nil && !pkg.Ignores(name) {
			continue
		}
		file := syntax.Read(p.Head.FS, name)
		if requirementsChanged && p.lostImport(file) || p.endangers(surfaces, file) {
			p.add(ctx, p.Head, name)
		}
	}
	p.addImporters(surfaces)
	if over := len(p.vettings) - own - mostOtherBuilds; over > 0 {
		p.Note("%d more builds for other platforms or tags could be affected, and were not checked.", over)
		p.vettings = p.vettings[:own+mostOtherBuilds]
	}
}

// owns reports whether name is a Go file of the module's own.
func (p *vetPlan) owns(name string) bool {
	owner, _ := scope.ModuleDir(p.Head.FS, path.Dir(name))
	return syntax.IsGo(name) && owner == p.module.Dir && !scope.InTestdata(name) && !strings.Contains("/"+name, "/vendor/")
}

// endangers reports whether the change may break a build that includes the file.
func (r *review) endangers(surfaces map[string]*edit.Surface, file *syntax.File) bool {
	dir := path.Dir(file.Path)
	if own := surfaces[dir]; own != nil && (own.Types || r.needsPlatform(own, dir)) {
		return true
	}
	for changedDir, surface := range surfaces {
		if surface.Concerns(file, changedDir == dir) {
			return true
		}
	}
	return false
}

// needsPlatform reports whether the changed code of dir newly uses what only some builds have.
func (r *review) needsPlatform(surface *edit.Surface, dir string) bool {
	if surface.Needed["syscall"] || surface.Needed["unix"] {
		return true
	}
	return slices.ContainsFunc(syntax.FilesIn(r.Head.FS, dir, syntax.IsGo), func(name string) bool {
		needed := func(d syntax.Decl) bool { return surface.Needed[d.SimpleName()] }
		return !(scope.Target{GOOS: "none", GOARCH: "none"}).Takes(r.Head.FS, name) &&
			slices.ContainsFunc(syntax.Read(r.Head.FS, name).Decls(), needed)
	})
}

// lostImport reports whether the file imports from a module whose requirement the change removed or altered.
func (p *vetPlan) lostImport(file *syntax.File) bool {
	goMod := path.Join(p.module.Dir, "go.mod")
	now := scope.Requirements(p.Head.FS, goMod)
	return slices.ContainsFunc(scope.Requirements(p.Base.FS, goMod), func(old module.Version) bool {
		from := func(imported string) bool { return strings.HasPrefix(imported+"/", old.Path+"/") }
		return !slices.Contains(now, old) && slices.ContainsFunc(file.ImportPaths(), from)
	})
}

// addImporters plans, for each other build of a package whose exported names
// changed, the same build of the packages that import it.
func (p *vetPlan) addImporters(surfaces map[string]*edit.Surface) {
	for _, v := range p.vettings {
		surface := surfaces[v.names[0]]
		if surface == nil {
			continue
		}
		for _, pkg := range p.module.Packages {
			same := func(other *vetting) bool { return other.target == v.target && other.names[0] == pkg.Dir }
			usesAltered := func(name string) bool { return surface.Concerns(syntax.Read(p.Head.FS, name), false) }
			if slices.Contains(pkg.CodeDeps, v.names[0]) && !slices.ContainsFunc(p.vettings, same) &&
				slices.ContainsFunc(syntax.FilesIn(p.Head.FS, pkg.Dir, syntax.IsCode), usesAltered) {
				p.vettings = append(p.vettings, &vetting{module: p.module, target: v.target, names: []string{pkg.Dir}})
			}
		}
	}
}
