package scope

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/filekind"
)

// A Package is a package of the tree, and how the change bears on it.
type Package struct {
	Module    *Module
	Path, Dir string
	Command   bool
	TestFiles []string // the names of those that are built
	WhiteBox  bool     // some of them are in the package itself

	Own    []string // the changed files that are built into it, or into its tests
	Inputs []string // Own, the same of all that it or its tests import, and go.mod and its kin
	Data   []string // other changed files near it, which its tests may read

	// Rebuilt says that more has changed than its tests: its code, something
	// that it imports, or the module's requirements.
	Rebuilt bool

	// Retested says that a test file was added, edited or removed.
	Retested bool
}

// Affected reports whether the change can alter what the package's tests do.
func (p *Package) Affected() bool { return p.Rebuilt || p.Retested || len(p.Own)+len(p.Data) > 0 }

// Affected returns the packages whose tests the change can alter.
func (m *Module) Affected() []*Package {
	return slices.DeleteFunc(slices.Clone(m.Packages), func(p *Package) bool { return !p.Affected() })
}

// A listing is what go list says of a package.
type listing struct {
	ImportPath, Name, Dir, ForTest string
	DepOnly, Standard              bool
	Error                          *struct{ Err string }

	Imports, TestImports, XTestImports                                     []string
	GoFiles, CgoFiles, InvalidGoFiles, TestGoFiles, XTestGoFiles           []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SwigFiles, SysoFiles []string
	EmbedPatterns, EmbedFiles, TestEmbedFiles, XTestEmbedFiles             []string

	dir    string // in the tree; empty if it is elsewhere
	effect *effect
}

const fields = "-json=ImportPath,Name,Dir,ForTest,DepOnly,Standard,Error,Imports,TestImports,XTestImports," +
	"GoFiles,CgoFiles,InvalidGoFiles,TestGoFiles,XTestGoFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SwigFiles,SysoFiles," +
	"EmbedPatterns,EmbedFiles,TestEmbedFiles,XTestEmbedFiles"

func (t *Tree) list(ctx context.Context, m *Module) error {
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-buildvcs=false", fields}, t.Flags, t.patterns(m))
	res, err := t.Go(ctx, m, []string{"GOGC=400"}, args...) // it is short-lived, so collecting garbage is waste
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	if res.ExitCode != 0 {
		m.Broken = cmp.Or(res.Tail(), "go list failed")
		return nil
	}
	g := graph{Tree: t, byPath: map[string]*listing{}}
	for dec := json.NewDecoder(bytes.NewReader(res.Stdout)); dec.More(); {
		l := new(listing)
		if err := dec.Decode(l); err != nil {
			return fmt.Errorf("reading the output of go list: %w", err)
		}
		if dir, ok := t.Rel(m, l.Dir); ok && l.Dir != "" {
			l.dir = dir
		}
		if l.ForTest == "" && !l.Standard && !g.isTestMain(l) {
			g.byPath[l.ImportPath] = l
		}
	}
	settings := slices.DeleteFunc(slices.Clone(t.Changed), func(name string) bool { return !m.configuredBy(name) })
	for _, name := range slices.Sorted(maps.Keys(g.byPath)) {
		l := g.byPath[name]
		if !l.DepOnly && l.dir != "" && len(slices.Concat(l.GoFiles, l.CgoFiles, l.InvalidGoFiles, l.TestGoFiles, l.XTestGoFiles)) > 0 {
			p := g.describe(l)
			p.Module, p.Rebuilt, p.Inputs = m, p.Rebuilt || len(settings) > 0, append(p.Inputs, settings...)
			m.Packages = append(m.Packages, p)
		}
	}
	t.shareData(m)
	return nil
}

// patterns adds to ./... the directories that it passes over, where Go files changed.
func (t *Tree) patterns(m *Module) []string {
	patterns := []string{"./..."}
	for _, name := range t.Changed {
		dir := path.Dir(name)
		if owner, _ := ModuleDir(t.FS, dir); owner == m.Dir && path.Ext(name) == ".go" && !inDir(name, "testdata") &&
			hidden(strings.TrimPrefix(m.Pattern(dir), "./")) && Exists(t.FS, name) && !slices.Contains(patterns, m.Pattern(dir)) {
			patterns = append(patterns, m.Pattern(dir))
		}
	}
	return patterns
}

type graph struct {
	*Tree
	byPath map[string]*listing
}

// An effect is what the change does to a package, its tests aside.
type effect struct {
	rebuilt bool
	inputs  map[string]bool
}

func (e *effect) add(other *effect) {
	e.rebuilt = e.rebuilt || other.rebuilt
	maps.Copy(e.inputs, other.inputs)
}

// isTestMain recognises the package that the go command generates to run
// tests. It is listed after the package that it tests.
func (g graph) isTestMain(l *listing) bool {
	tested, ok := strings.CutSuffix(l.ImportPath, ".test")
	return ok && g.byPath[tested] != nil && g.byPath[tested].Dir == l.Dir
}

func (g graph) describe(l *listing) *Package {
	p := &Package{Path: l.ImportPath, Dir: l.dir, Command: l.Name == "main", TestFiles: slices.Concat(l.TestGoFiles, l.XTestGoFiles)}
	p.WhiteBox = len(l.TestGoFiles) > 0
	p.Own = g.changedAmong(l, slices.Concat(l.sources(), l.InvalidGoFiles, p.TestFiles, l.TestEmbedFiles, l.XTestEmbedFiles))
	all := effect{inputs: map[string]bool{}}
	for _, path := range slices.Concat([]string{l.ImportPath}, l.TestImports, l.XTestImports) {
		all.add(g.effectOn(path))
	}
	for _, name := range p.Own {
		all.inputs[name] = true
	}
	p.Rebuilt, p.Inputs = all.rebuilt, slices.Sorted(maps.Keys(all.inputs))
	p.Retested = slices.ContainsFunc(g.Changed, func(name string) bool { return path.Dir(name) == l.dir && IsTest(name) })
	return p
}

func (l *listing) sources() []string {
	return slices.Concat(l.GoFiles, l.CgoFiles, l.CFiles, l.CXXFiles, l.MFiles, l.HFiles, l.FFiles, l.SFiles, l.SwigFiles, l.SysoFiles, l.EmbedFiles)
}

func (g graph) changedAmong(l *listing, files []string) (changed []string) {
	for _, name := range g.Changed {
		rel := strings.TrimPrefix(name, l.dir+"/")
		if l.dir != "" && within(name, l.dir) && (slices.Contains(files, rel) || l.embeds(rel) && !Exists(g.FS, name)) {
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
	l.effect = &effect{inputs: map[string]bool{}}
	for _, name := range g.changedAmong(l, l.sources()) {
		l.effect.rebuilt, l.effect.inputs[name] = true, true
	}
	for _, name := range g.Changed {
		// A file also matters by its absence: it was deleted, or given a build constraint.
		if IsSource(name) && !IsTest(name) && (path.Dir(name) == l.dir || l.Error != nil && l.dir == "" && !Exists(g.FS, name)) {
			l.effect.rebuilt = true
		}
	}
	for _, path := range l.Imports {
		l.effect.add(g.effectOn(path))
	}
	return l.effect
}

// shareData gives each changed file that is no source to the nearest package
// above it. A testdata directory with no package beside it goes to all below.
func (t *Tree) shareData(m *Module) {
	for _, name := range t.Changed {
		dir, fixture := beforeTestdata(name), inDir(name, "testdata")
		if owner, _ := ModuleDir(t.FS, dir); owner != m.Dir || !fixture && !mayBeRead(name) {
			continue
		}
		for !fixture && m.Package(dir) == nil && dir != m.Dir {
			dir = path.Dir(dir)
		}
		shared := fixture && m.Package(dir) == nil
		for _, p := range m.Packages {
			if p.Dir == dir || shared && within(p.Dir, dir) {
				p.Data = append(p.Data, name)
			}
		}
	}
}

// mayBeRead reports whether a file outside testdata could be a test's input.
func mayBeRead(name string) bool {
	prose := filekind.Of(name, nil) == filekind.Docs && path.Ext(name) != ".txt"
	return !prose && path.Ext(name) != ".go" && !strings.Contains("/"+name, "/.") && !inDir(name, "vendor") &&
		!slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name))
}

// IsTest reports whether name is a Go test file.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// IsSource reports whether the go command builds files of name's kind.
func IsSource(name string) bool {
	return slices.Contains(strings.Fields(".go .s .S .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .f90 .swig .syso"), path.Ext(name))
}
