package gotool

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/golang/api"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

// findAPIBreaks reports each package that other modules can no longer use as they did.
// It makes only notes, so nothing that goes wrong here makes the witness absent.
func (r *review) findAPIBreaks(ctx context.Context, head *scope.Tree) {
	if !api.MayBreak(r.Base.FS, r.Head.FS, r.changed) {
		return
	}
	builds, err := r.loadAPI(ctx, head)
	if err != nil {
		r.Note("The public API was not compared: %v", err)
	}
	byPackage := map[string][]api.Comparison{}
	for _, c := range builds.Compare(api.Importable) {
		builtOnBothSides := c.BaseErr == nil && c.HeadErr == nil
		if builtOnBothSides && len(c.Breaks) > 0 && !exampleDir.MatchString(c.Package.Dir+"/") {
			byPackage[c.Package.Path] = append(byPackage[c.Package.Path], c)
		}
	}
	for _, importPath := range slices.Sorted(maps.Keys(byPackage)) {
		r.Report(r.apiBreak(byPackage[importPath]))
	}
}

// loadAPI loads the modules in which code changed. One that has a new path, as
// for a major version, promises nothing to the importers of the old.
func (r *review) loadAPI(ctx context.Context, head *scope.Tree) (api.Builds, error) {
	base, err := r.openBase(ctx)
	if err != nil {
		return nil, err
	}
	promised := map[string]bool{} // by module path
	for _, name := range r.changed {
		dir, ok := scope.ModuleDir(base.FS, path.Dir(name))
		was, is := modulePath(base.FS, dir), modulePath(head.FS, dir)
		if ok && syntax.IsCode(name) && (is == was || is == "") {
			promised[was] = true
		}
	}
	return api.Load(ctx, apiTree(base, promised), apiTree(head, promised), r.changed)
}

// apiTree returns a side with those of its modules that have one of the paths.
func apiTree(side *scope.Tree, paths map[string]bool) api.Tree {
	tree := api.Tree{FS: side.FS, Dir: side.Dir}
	for _, dir := range scope.ModuleDirs(side.FS, ".") {
		if paths[modulePath(side.FS, dir)] {
			tree.Modules = append(tree.Modules, side.Go(side.Locate(dir)))
		}
	}
	return tree
}

func modulePath(tree fs.FS, dir string) string {
	text, _ := fs.ReadFile(tree, path.Join(dir, "go.mod"))
	return modfile.ModulePath(text)
}

// apiBreak makes one finding of all that broke in a package.
func (r *review) apiBreak(broken []api.Comparison) panel.Finding {
	pkg := broken[0].Package
	names := say.First(slice.Map(broken, func(c api.Comparison) string { return c.Name }), 3)
	lines := unique.Of(slice.FlatMap(broken, api.Comparison.Lines))
	f := panel.Finding{
		ID: pkg.Path, Rule: RuleAPIBreak, Severity: panel.Medium, Suspected: true, Line: 1,
		Title:    fmt.Sprintf("The API of %s changes incompatibly: %s", pkg.Path, strings.Join(names, ", ")),
		Evidence: strings.Join(lines, "\n"),
	}
	for _, changed := range r.Files {
		if path.Dir(changed.Path) != pkg.Dir || !syntax.IsCode(changed.Path) {
			continue
		}
		f.File = cmp.Or(f.File, changed.Path)
		for _, d := range syntax.Read(r.Head.FS, changed.Path).Decls() {
			if d.Name == broken[0].Name {
				f.File, f.Line = changed.Path, d.Line()
			}
		}
	}
	return f
}
