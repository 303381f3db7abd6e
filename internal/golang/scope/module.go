// Package scope finds the Go packages that a change can affect, in a tree
// that may hold any number of modules and workspaces.
package scope

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// A Tree is one side of a change, laid out on disk. All paths but Dir are
// slash-separated, from the tree's root. It is not safe for concurrent use.
type Tree struct {
	FS      fs.FS
	Dir     string   // the copy of FS
	Changed []string // the changed files, under their old names too
	Flags   []string // build flags
	Env     []string
	Exec    func(context.Context, proc.Cmd) (proc.Result, error)

	modules map[string]*Module
}

// A Module is a module of the tree.
type Module struct {
	Dir      string
	Env      []string // for the go command
	Packages []*Package
	Broken   string // why the go command cannot load it, if so

	work    string   // the go.work that uses it
	sources []string // the directories of the tree's modules that it builds with
	listed  bool
}

// ModuleDir returns the directory of the module that holds the file or
// directory name, and whether there is one.
func ModuleDir(tree fs.FS, name string) (string, bool) { return above(tree, name, "go.mod") }

func above(tree fs.FS, dir, file string) (string, bool) {
	for ; !Exists(tree, path.Join(dir, file)); dir = path.Dir(dir) {
		if dir == "." {
			return "", false
		}
	}
	return dir, true
}

// Exists reports whether tree has a file or directory of that name.
func Exists(tree fs.FS, name string) bool {
	_, err := fs.Stat(tree, name)
	return err == nil
}

// Path returns where a file of the tree is on disk.
func (t *Tree) Path(name string) string { return filepath.Join(t.Dir, filepath.FromSlash(name)) }

// Rel returns the tree's name for a file that the go command named when it ran
// in m, and whether it lies in the tree.
func (t *Tree) Rel(m *Module, file string) (string, bool) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(t.Path(m.Dir), file)
	}
	rel, err := filepath.Rel(t.Dir, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Go runs the go command in m.
func (t *Tree) Go(ctx context.Context, m *Module, env []string, args ...string) (proc.Result, error) {
	return t.Exec(ctx, proc.Cmd{
		Args: append([]string{"go"}, args...), Dir: t.Path(m.Dir), Env: slices.Concat(m.Env, env), MaxOutput: 256 << 20,
	})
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
	for _, p := range m.Packages {
		if p.Dir == dir {
			return p
		}
	}
	return nil
}

// Module returns the module that holds dir, with all its packages, or nil.
func (t *Tree) Module(ctx context.Context, dir string) (*Module, error) {
	dir, ok := ModuleDir(t.FS, dir)
	if !ok {
		return nil, nil
	}
	m, err := t.locate(ctx, dir)
	if err == nil && !m.listed {
		m.listed, err = true, t.list(ctx, m)
	}
	return m, err
}

// Modules returns the modules that hold a changed file, or build with one that does.
func (t *Tree) Modules(ctx context.Context) ([]*Module, error) {
	var holders []string
	for _, name := range t.Changed {
		if dir, ok := ModuleDir(t.FS, beforeTestdata(name)); ok {
			holders = append(holders, dir)
		}
	}
	var found []*Module
	for _, dir := range t.moduleDirs(holders) {
		m, err := t.locate(ctx, dir)
		if err != nil {
			return nil, err
		}
		uses := slices.ContainsFunc(m.sources, func(dir string) bool { return slices.Contains(holders, dir) })
		if !uses && !slices.ContainsFunc(t.Changed, m.configuredBy) {
			continue
		}
		if _, err := t.Module(ctx, dir); err != nil {
			return nil, err
		}
		found = append(found, m)
	}
	return found, nil
}

// moduleDirs returns known, and the modules in directories that the go command
// does not ignore.
func (t *Tree) moduleDirs(known []string) []string {
	dirs := slices.Clone(known)
	_ = fs.WalkDir(t.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
		case entry.IsDir() && (hidden(name) || base == "testdata" || base == "vendor" || base == "node_modules"):
			return fs.SkipDir
		case base == "go.mod":
			dirs = append(dirs, path.Dir(name))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

var localReplacement = regexp.MustCompile(`=>\s*(?:"(\.[^"]*)"|(\.\S*))`)

// belowWorkspace reports whether the go command would find a go.work outside the tree.
func (t *Tree) belowWorkspace() bool {
	for dir := t.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "go.work")); err == nil {
			return true
		}
	}
	return false
}

// locate finds a module's workspace and its neighbours, without loading it.
func (t *Tree) locate(ctx context.Context, dir string) (*Module, error) {
	if m := t.modules[dir]; m != nil {
		return m, nil
	}
	// Tests inherit GOWORK, and may run go on a workspace of their own. So it is
	// left empty wherever the go command's own search finds the right answer.
	m := &Module{Dir: dir, sources: []string{dir}, Env: append(slices.Clone(t.Env), "GOWORK=off")}
	m.sources = append(m.sources, t.replacements(path.Join(dir, "go.mod"))...)
	switch root, ok := above(t.FS, dir, "go.work"); {
	case os.Getenv("GOWORK") == "off", slices.Contains(t.Env, "GOWORK=off"), !ok && t.belowWorkspace():
	case !ok:
		m.Env = append(m.Env, "GOWORK=")
	default:
		work := path.Join(root, "go.work")
		res, err := t.Go(ctx, m, nil, "work", "edit", "-json", t.Path(work))
		if err != nil {
			return nil, err
		}
		var file struct{ Use []struct{ DiskPath string } }
		damaged := json.Unmarshal(res.Stdout, &file) != nil
		var members []string
		for _, use := range file.Use {
			members = append(members, path.Join(root, filepath.ToSlash(use.DiskPath)))
		}
		if damaged || slices.Contains(members, dir) { // loading the module reports the damage
			m.work, m.Env = work, append(m.Env, "GOWORK=")
			m.sources = slices.Concat(m.sources, members, t.replacements(work))
		}
	}
	if t.modules == nil {
		t.modules = map[string]*Module{}
	}
	t.modules[dir] = m
	return m, nil
}

// replacements returns the directories that a go.mod or go.work replaces modules with.
func (t *Tree) replacements(file string) (dirs []string) {
	text, _ := fs.ReadFile(t.FS, file)
	for _, match := range localReplacement.FindAllStringSubmatch(string(text), -1) {
		dirs = append(dirs, path.Join(path.Dir(file), match[1]+match[2]))
	}
	return dirs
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
		return dir == path.Join(m.Dir, "vendor") || m.work != "" && dir == path.Join(path.Dir(m.work), "vendor")
	}
	return false
}

// within reports whether name is dir, or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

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
