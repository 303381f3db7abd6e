package scope

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// A Module is a module of the tree.
type Module struct {
	Dir      string
	Packages []*Package
	Broken   string // why the go command cannot load it, if so

	work    string   // the go.work that uses it
	sources []string // the directories of the tree's modules that it builds with
	env     []string // for the go command
}

// ModuleDir returns the directory of the module that holds the file or
// directory name, and whether there is one.
func ModuleDir(tree fs.FS, name string) (string, bool) { return above(tree, name, "go.mod") }

// ModuleDirs returns the modules at or below dir, but for those that the go command ignores.
func ModuleDirs(tree fs.FS, dir string) (dirs []string) {
	for _, name := range syntax.Walk(tree, dir) {
		if path.Base(name) == "go.mod" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

func above(tree fs.FS, dir, file string) (string, bool) {
	for ; !Exists(tree, path.Join(dir, file)); dir = path.Dir(dir) {
		if dir == path.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// Pattern returns the argument by which the go command, run in m, finds the
// file or directory name.
func (m *Module) Pattern(name string) string {
	if name == m.Dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, m.Dir+"/")
}

// Package returns the package in dir, or nil.
func (m *Module) Package(dir string) *Package {
	found, _ := slice.Find(m.Packages, func(p *Package) bool { return p.Dir == dir })
	return found
}

// Patterns returns the pattern of each name.
func (m *Module) Patterns(names []string) []string { return slice.Map(names, m.Pattern) }

// Module returns the module that holds dir, with all its packages, or nil.
func (t *Tree) Module(ctx context.Context, dir string) (*Module, error) {
	dir, ok := ModuleDir(t.FS, dir)
	if !ok {
		return nil, nil
	}
	return Once(ctx, t, "module "+dir, func() (*Module, error) {
		m := t.Locate(dir)
		return m, t.list(ctx, m)
	})
}

// Modules returns the modules that hold a changed file, build with one that
// does, or have a test that may reach one.
func (t *Tree) Modules(ctx context.Context) ([]*Module, error) {
	var holders []string
	for _, name := range t.Changed {
		if dir, ok := ModuleDir(t.FS, beforeTestdata(name)); ok {
			holders = append(holders, dir)
		}
		// A module that comes or goes takes its packages from the one around it.
		if dir, ok := ModuleDir(t.FS, path.Dir(path.Dir(name))); ok && path.Base(name) == "go.mod" && !InTestdata(name) {
			holders = append(holders, dir)
		}
	}
	var found []*Module
	for _, dir := range unique.Sorted(ModuleDirs(t.FS, "."), holders) {
		m := t.Locate(dir)
		uses := slices.ContainsFunc(m.sources, func(dir string) bool { return slices.Contains(holders, dir) })
		if !uses && !slices.ContainsFunc(t.Changed, m.configuredBy) && !t.reachesChange(dir) {
			continue
		}
		m, err := t.Module(ctx, dir)
		if err != nil {
			return nil, err
		}
		found = append(found, m)
	}
	return found, nil
}

// belowWorkspace reports whether the go command would find a go.work outside the tree.
func (t *Tree) belowWorkspace() bool {
	for dir := t.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "go.work")); err == nil {
			return true
		}
	}
	return false
}

// Locate finds a module's workspace and its neighbours, without loading it.
// A go.mod or go.work that is damaged names none; loading the module reports the damage.
func (t *Tree) Locate(dir string) *Module {
	// Tests inherit GOWORK, and may run go on a workspace of their own. So it is
	// left empty wherever the go command's own search finds the right answer.
	m := &Module{Dir: dir, sources: []string{dir}, env: append(slices.Clone(t.Env), "GOWORK=off")}
	text, _ := fs.ReadFile(t.FS, path.Join(dir, "go.mod"))
	if file, err := modfile.Parse("go.mod", text, nil); err == nil {
		m.addReplacements(dir, file.Replace)
	}
	switch root, inWorkspace := above(t.FS, dir, "go.work"); {
	case os.Getenv("GOWORK") == "off", slices.Contains(t.Env, "GOWORK=off"):
	case inWorkspace:
		t.joinWorkspace(m, root)
	case !t.belowWorkspace():
		m.env = append(m.env, "GOWORK=")
	}
	return m
}

// joinWorkspace puts m into the workspace at root, unless that leaves it out.
func (t *Tree) joinWorkspace(m *Module, root string) {
	work := path.Join(root, "go.work")
	text, _ := fs.ReadFile(t.FS, work)
	if file, err := modfile.ParseWork(work, text, nil); err == nil {
		members := slice.Map(file.Use, func(use *modfile.Use) string {
			return path.Join(root, filepath.ToSlash(use.Path))
		})
		if !slices.Contains(members, m.Dir) {
			return
		}
		m.sources = append(m.sources, members...)
		m.addReplacements(root, file.Replace)
	}
	m.work = work
	m.env = append(m.env, "GOWORK=")
}

// addReplacements notes the directories that a go.mod or go.work in dir replaces modules with.
func (m *Module) addReplacements(dir string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		if modfile.IsDirectoryPath(r.New.Path) {
			m.sources = append(m.sources, path.Join(dir, filepath.ToSlash(r.New.Path)))
		}
	}
}

// Requirements returns the modules that a go.mod requires.
func Requirements(tree fs.FS, goMod string) (required []module.Version) {
	text, _ := fs.ReadFile(tree, goMod)
	if file, err := modfile.ParseLax(goMod, text, nil); err == nil {
		for _, r := range file.Require {
			required = append(required, r.Mod)
		}
	}
	return required
}

// configuredBy reports whether the file name decides what m is built from.
func (m *Module) configuredBy(name string) bool {
	dir := path.Dir(name)
	switch path.Base(name) {
	case "go.mod":
		return slices.Contains(m.sources, dir)
	case "go.sum":
		return dir == m.Dir
	case "go.work", "go.work.sum":
		return within(m.Dir, dir)
	case "modules.txt":
		return dir == path.Join(m.Dir, "vendor") || dir == path.Join(m.work, "../vendor")
	}
	return false
}

// within reports whether name is dir, or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// InTestdata reports whether name lies in a testdata directory.
func InTestdata(name string) bool { return inDir(name, "testdata") }

func inDir(name, element string) bool { return strings.Contains("/"+name, "/"+element+"/") }

// hidden reports whether the pattern ./... passes over name.
func hidden(name string) bool {
	return name != "." && (strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/_"))
}

// beforeTestdata returns the directory that holds the testdata directory
// around name, or else name's own.
func beforeTestdata(name string) string {
	if before, _, ok := strings.Cut("/"+name, "/testdata/"); ok {
		return path.Clean("." + before)
	}
	return path.Dir(name)
}
