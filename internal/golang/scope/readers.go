package scope

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// This file finds the tests that a change can reach with no import: by reading
// a file, or by building a program. It errs towards running them.

// shareData gives each changed file that is no source to the nearest package
// above it. A testdata directory with no package beside it goes to all below.
func (t *Tree) shareData(m *Module) {
	for _, name := range t.Changed {
		dir, fixture := beforeTestdata(name), InTestdata(name)
		if owner, _ := ModuleDir(t.FS, dir); owner != m.Dir || !fixture && !isData(name) {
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

// isData reports whether a file outside testdata is of a kind that code commonly reads.
func isData(name string) bool {
	prose := filekind.Of(name, nil) == filekind.Docs && path.Ext(name) != ".txt"
	dotted := strings.Contains("/"+name, "/.")
	settings := slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name))
	return !prose && !dotted && !settings && !syntax.IsGo(name) && !inDir(name, "vendor")
}

// Climbs matches source that names a path through the parent directory.
var Climbs = regexp.MustCompile(`["/\x60]\.\.["/\x60]`)

var (
	leavesDir = regexp.MustCompile(Climbs.String() + `|runtime\.Caller|\.(Getwd|Chdir)\(|` +
		`filepath\.Abs\(|exec\.Command|"PWD"`)
	browses = regexp.MustCompile(`\.(Walk|WalkDir|Glob|ReadDir|ParseDir|DirFS)\(|exec\.Command|` +
		`packages\.Load|testscript\.`)
)

// findReaders notes the changed files that each package's tests may read from afar.
func (t *Tree) findReaders(m *Module) {
	texts := map[string]string{}
	code := func(dir string) string {
		if _, known := texts[dir]; !known {
			texts[dir] = t.text(dir, syntax.IsCode)
		}
		return texts[dir]
	}
	for _, p := range m.Packages {
		if len(p.TestFiles) == 0 || p.Rebuilt {
			continue
		}
		r := reader{dir: p.Dir, tests: t.text(p.Dir, syntax.IsTest)}
		for _, dir := range p.Deps {
			if strings.Contains(code(dir), `"testing"`) {
				r.tests += code(dir)
			}
			r.codeLeaves = r.codeLeaves || leavesDir.MatchString(code(dir))
			r.code = append(r.code, code(dir))
		}
		r.testsLeave, r.testsBrowse = leavesDir.MatchString(r.tests), browses.MatchString(r.tests)
		p.Far = slices.DeleteFunc(slices.Clone(t.Changed), func(name string) bool {
			return slices.Contains(p.Own, name) || slices.Contains(p.Data, name) || !r.mayRead(name)
		})
	}
}

// A reader is what the source of a package's tests shows of the files that they open.
type reader struct {
	dir                     string
	tests                   string   // with that of the packages that serve them
	code                    []string // of each package that they build with
	testsLeave, testsBrowse bool
	codeLeaves              bool
}

func (r reader) mayRead(name string) bool {
	below := within(name, r.dir)
	if isData(name) || InTestdata(name) {
		return below || r.testsLeave || r.codeLeaves
	}
	// Source and prose are read only by tests that set out to.
	names := func(text string) bool { return strings.Contains(text, path.Base(name)) }
	namesKind := path.Ext(name) != "" && strings.Contains(r.tests, path.Ext(name)+`"`)
	if r.testsBrowse || namesKind || names(r.tests) {
		return below || r.testsLeave
	}
	return !syntax.IsGo(name) && (below || r.codeLeaves) && slices.ContainsFunc(r.code, names)
}

// text returns the contents of the files in dir that match, joined.
func (t *Tree) text(dir string, match func(string) bool) string {
	var all strings.Builder
	for _, name := range syntax.FilesIn(t.FS, dir, match) {
		data, _ := fs.ReadFile(t.FS, name)
		all.Write(data)
	}
	return all.String()
}

// reachesChange reports whether the tests of a module that builds with no changed
// file may come to one all the same: they leave their directory and name it, or
// it is source, and they climb out and start programs or list directories.
func (t *Tree) reachesChange(dir string) bool {
	var words []string
	for _, name := range slices.DeleteFunc(slices.Clone(t.Changed), syntax.IsGo) {
		if words = append(words, path.Base(name)); path.Dir(name) != "." {
			words = append(words, "/"+path.Base(path.Dir(name)), `"`+path.Base(path.Dir(name))+`"`)
		}
	}
	climbs, explores := false, false
	for _, name := range t.GoFiles(dir) {
		data, _ := fs.ReadFile(t.FS, name)
		mentions := func(word string) bool { return strings.Contains(string(data), word) }
		if !syntax.IsTest(name) && !mentions(`"testing"`) {
			continue
		}
		if slices.ContainsFunc(words, mentions) && leavesDir.Match(data) {
			return true
		}
		climbs, explores = climbs || Climbs.Match(data), explores || browses.Match(data)
	}
	return climbs && explores && slices.ContainsFunc(t.Changed, IsSource)
}

// GoFiles returns the Go files of the module in dir that the pattern ./... could reach in some build.
func (t *Tree) GoFiles(dir string) []string {
	return slice.Filter(syntax.Walk(t.FS, dir), func(name string) bool {
		if !syntax.IsGo(name) || hidden(path.Base(name)) {
			return false
		}
		owner, inModule := ModuleDir(t.FS, path.Dir(name))
		return owner == dir || !inModule
	})
}

// Aliases returns the other names that symbolic links give to changed files.
func Aliases(tree fs.FS, changed []string) map[string][]string {
	targets := map[string]string{}
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			target, _ := fs.ReadLink(tree, name)
			targets[name] = path.Join(path.Dir(name), target)
		}
		return nil
	})
	aliases := map[string][]string{}
	for _, name := range changed {
		const most = 16 // links may form a circle
		for queue := []string{name}; len(queue) > 0 && len(aliases[name]) < most; queue = queue[1:] {
			for link, target := range targets {
				if within(queue[0], target) && !within(link, target) {
					alias := link + strings.TrimPrefix(queue[0], target)
					aliases[name] = append(aliases[name], alias)
					queue = append(queue, alias)
				}
			}
		}
		slices.Sort(aliases[name])
	}
	return aliases
}
