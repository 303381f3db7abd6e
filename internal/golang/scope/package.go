package scope

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// A Package is a package of the tree, and how the change bears on it.
type Package struct {
	Module    *Module
	Path, Dir string
	Command   bool
	TestFiles []string // the names of those that are built
	Imports   []string // those of its tests too
	WhiteBox  bool     // some of them are in the package itself

	Own    []string // the changed files that are built into it, or into its tests
	Inputs []string // Own, the same of all that it or its tests import, and go.mod and its kin
	Cases  []string // those of Own that its tests embed
	Data   []string // other changed files near it, which its tests may read
	Far    []string // changed files elsewhere that its tests may read or build; none if it is Rebuilt

	CodeDeps []string // the directories of the tree that it is built from, its own among them
	Deps     []string // the same, with those that its tests are
	ignored  []string // the Go files that the build leaves out

	// Rebuilt says that more has changed than its tests: its code, something
	// that it imports, or the module's requirements.
	Rebuilt bool

	// Retested says that a test file was added, edited or removed.
	Retested bool
}

// Affected reports whether the change can alter what the package's tests do.
func (p *Package) Affected() bool {
	return p.Rebuilt || p.Retested || len(p.Own)+len(p.Data)+len(p.Far) > 0
}

// Ignores reports whether the build leaves out a Go file of the package's directory.
func (p *Package) Ignores(name string) bool { return slices.Contains(p.ignored, path.Base(name)) }

// Affected returns the packages whose tests the change can alter.
func (m *Module) Affected() []*Package { return slice.Filter(m.Packages, (*Package).Affected) }

// Patterns returns the packages' patterns, for the go command in their module.
func Patterns(pkgs []*Package) []string {
	return slice.Map(pkgs, func(p *Package) string { return p.Module.Pattern(p.Dir) })
}

// ByModule cuts a list of packages wherever their module changes.
func ByModule(pkgs []*Package) (batches [][]*Package) {
	for i, p := range pkgs {
		if i == 0 || p.Module != pkgs[i-1].Module {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], p)
	}
	return batches
}

// PackageIn returns the package in dir, of whichever module has it, or nil.
func PackageIn(modules []*Module, dir string) *Package {
	for _, m := range modules {
		if p := m.Package(dir); p != nil {
			return p
		}
	}
	return nil
}

// A listing is a package, of the tree or not, in the graph of imports.
type listing struct {
	*toolchain.Package
	dir    string // in the tree; empty if it is elsewhere
	effect *effect
}

func (t *Tree) list(ctx context.Context, m *Module) error {
	all, err := t.Go(m).List(ctx, toolchain.WithTests, t.patterns(m)...)
	if refused := (*toolchain.Refusal)(nil); errors.As(err, &refused) {
		m.Broken = refused.Output
		return nil
	} else if err != nil {
		return err
	}
	g := graph{Tree: t, byPath: map[string]*listing{}}
	for _, listed := range all {
		l := &listing{Package: listed}
		if dir, ok := t.Rel(m, l.Dir); ok && l.Dir != "" {
			l.dir = dir
		}
		if l.ForTest == "" && !l.Standard && !g.isTestMain(l) {
			g.byPath[l.ImportPath] = l
		}
	}
	settings := slice.Filter(t.Changed, m.configuredBy)
	for _, name := range slices.Sorted(maps.Keys(g.byPath)) {
		l := g.byPath[name]
		hasFiles := len(l.Code())+len(l.InvalidGoFiles)+len(l.TestFiles()) > 0
		if !l.DepOnly && l.dir != "" && hasFiles {
			p := g.describe(l)
			p.Module = m
			p.Rebuilt = p.Rebuilt || len(settings) > 0
			p.Inputs = append(p.Inputs, settings...)
			m.Packages = append(m.Packages, p)
		}
	}
	t.shareData(m)
	t.findReaders(m)
	return nil
}

// patterns adds to ./... the directories that it passes over, where Go files changed.
func (t *Tree) patterns(m *Module) []string {
	patterns := []string{"./..."}
	for _, name := range t.Changed {
		dir := path.Dir(name)
		owner, _ := ModuleDir(t.FS, dir)
		isOwnCode := owner == m.Dir && syntax.IsGo(name) && !InTestdata(name) && Exists(t.FS, name)
		if isOwnCode && hidden(strings.TrimPrefix(m.Pattern(dir), "./")) {
			patterns = append(patterns, m.Pattern(dir))
		}
	}
	return unique.Of(patterns)
}

type graph struct {
	*Tree
	byPath map[string]*listing
}

// An effect is what the change does to a package, its tests aside.
type effect struct {
	rebuilt bool
	inputs  map[string]bool
	dirs    map[string]bool
}

func newEffect() *effect { return &effect{inputs: map[string]bool{}, dirs: map[string]bool{}} }

func (e *effect) add(other *effect) {
	e.rebuilt = e.rebuilt || other.rebuilt
	maps.Copy(e.inputs, other.inputs)
	maps.Copy(e.dirs, other.dirs)
}

// isTestMain recognises the package that the go command generates to run
// tests. It is listed after the package that it tests.
func (g graph) isTestMain(l *listing) bool {
	tested, ok := strings.CutSuffix(l.ImportPath, ".test")
	return ok && g.byPath[tested] != nil && g.byPath[tested].Dir == l.Dir
}

func (g graph) describe(l *listing) *Package {
	p := &Package{
		Path: l.ImportPath, Dir: l.dir, Command: l.Name == "main",
		TestFiles: l.TestFiles(), WhiteBox: len(l.TestGoFiles) > 0, ignored: l.IgnoredGoFiles,
	}
	p.Imports = slices.Concat(l.Imports, l.TestImports, l.XTestImports)
	embedded := slices.Concat(l.TestEmbedFiles, l.XTestEmbedFiles)
	p.Own = g.changedAmong(l, slices.Concat(l.Sources(), l.InvalidGoFiles, p.TestFiles, embedded))
	p.Cases = slice.Filter(p.Own, func(name string) bool {
		rel := strings.TrimPrefix(name, l.dir+"/")
		return slices.Contains(embedded, rel) && !slices.Contains(l.Sources(), rel)
	})
	all := newEffect()
	for _, path := range slices.Concat([]string{l.ImportPath}, l.TestImports, l.XTestImports) {
		all.add(g.effectOn(path))
	}
	for _, name := range p.Own {
		all.inputs[name] = true
	}
	p.Rebuilt = all.rebuilt
	p.Inputs = slices.Sorted(maps.Keys(all.inputs))
	p.Deps = slices.Sorted(maps.Keys(all.dirs))
	p.CodeDeps = slices.Sorted(maps.Keys(g.effectOn(l.ImportPath).dirs))
	p.Retested = slices.ContainsFunc(g.Changed, func(name string) bool {
		return path.Dir(name) == l.dir && syntax.IsTest(name)
	})
	return p
}

func (g graph) changedAmong(l *listing, files []string) (changed []string) {
	for _, name := range g.Changed {
		rel := strings.TrimPrefix(name, l.dir+"/")
		if l.dir == "" || !within(name, l.dir) {
			continue
		}
		unlisted := !Exists(g.FS, name) || l.Error != nil // a pattern that fails lists no file
		if slices.Contains(files, rel) || unlisted && l.embeds(rel) {
			changed = append(changed, name)
		}
	}
	return changed
}

// embeds reports whether one of the package's patterns covers a file.
func (l *listing) embeds(rel string) bool {
	for ; rel != "."; rel = path.Dir(rel) {
		for _, pattern := range l.EmbedPatterns {
			if ok, _ := path.Match(strings.TrimPrefix(pattern, "all:"), rel); ok {
				return true
			}
		}
	}
	return false
}

func (g graph) effectOn(importPath string) *effect {
	importPath, _, _ = strings.Cut(importPath, " [")
	l := g.byPath[importPath]
	if l == nil {
		return &effect{}
	}
	if l.effect != nil { // known, or an import cycle
		return l.effect
	}
	l.effect = newEffect()
	if l.dir != "" && !inDir(l.dir+"/", "vendor") {
		l.effect.dirs[l.dir] = true
	}
	for _, name := range g.changedAmong(l, l.Sources()) {
		l.effect.rebuilt, l.effect.inputs[name] = true, true
	}
	if slices.ContainsFunc(g.Changed, func(name string) bool { return g.alters(l, name) }) {
		l.effect.rebuilt = true
	}
	for _, path := range l.Imports {
		l.effect.add(g.effectOn(path))
	}
	return l.effect
}

// alters reports whether a changed file that is not built into a package can
// alter it all the same: by its absence, or by where the package's files are found.
func (g graph) alters(l *listing, name string) bool {
	unresolved := l.Error != nil && l.dir == ""
	switch {
	case path.Base(name) == "go.mod" && l.dir != "":
		lostItsModule := within(l.dir, path.Dir(name)) && !Exists(g.FS, name)
		return lostItsModule || len(l.EmbedPatterns) > 0 && within(name, l.dir) // no module embeds another's files
	case path.Base(name) == "go.mod":
		return unresolved
	case IsSource(name) && !syntax.IsTest(name): // deleted, or given a build constraint
		return path.Dir(name) == l.dir || unresolved && !Exists(g.FS, name)
	}
	return l.dir != "" && within(l.dir, name) // a link or a submodule
}

var sourceKinds = strings.Fields(".go .s .S .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .f90 .swig .syso")

// IsSource reports whether the go command builds files of name's kind.
func IsSource(name string) bool { return slices.Contains(sourceKinds, path.Ext(name)) }
