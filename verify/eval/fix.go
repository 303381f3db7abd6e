package eval

import (
	"cmp"
	"context"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/tree"
)

// These limits keep mining cheap: a larger change is rarely a fix, and its blame says little.
const (
	maxFixFiles = 8   // of code
	maxFixLines = 300 // of code, added and removed
	maxFixTests = 10  // added and edited
	maxSuspects = 5
	maxEditors  = 2 // the latest of a function, who are suspects though no line is theirs
)

func isBuiltCode(name string) bool { return isBuilt(name) && syntax.IsCode(name) }

func isBuiltTest(name string) bool { return isBuilt(name) && syntax.IsTest(name) }

// mayBeFix reports whether a commit changes a test and a little code. Its message is not read.
func mayBeFix(c *git.Commit) bool {
	code := 0
	for _, name := range c.Files {
		code += one(isBuiltCode(name))
	}
	return len(c.Parents) == 1 && code > 0 && code <= maxFixFiles && slices.ContainsFunc(c.Files, isBuiltTest)
}

// A fix is a commit that may have mended a bug, as far as can be told without building.
type fix struct {
	*git.Commit
	before, after tree.Entries
	tests         map[string][]string   // those that it adds or edits, by directory
	edits         map[string][]codeEdit // by file; none if it has no test, or is too large
}

// A codeEdit is a line of the fix's parent that the fix removed, or added a line beside.
type codeEdit struct {
	file    string
	line    int
	removed bool
}

func readFix(ctx context.Context, repo *git.Repo, commit *git.Commit) (f *fix, err error) {
	f = &fix{Commit: commit, tests: map[string][]string{}, edits: map[string][]codeEdit{}}
	if f.before, err = repo.Tree(ctx, commit.Parents[0]); err != nil {
		return nil, err
	}
	if f.after, err = repo.Tree(ctx, commit.ID); err != nil {
		return nil, err
	}
	before, after := f.before.FS(), f.after.FS()
	size := 0
	for _, name := range commit.Files {
		if _, inModule := scope.ModuleDir(before, name); !inModule {
			continue
		}
		if isBuiltTest(name) {
			f.addTests(before, after, name)
		} else if isBuiltCode(name) {
			size += f.addEdits(before, after, name)
		}
	}
	tests := len(slices.Concat(slices.Collect(maps.Values(f.tests))...))
	if tests == 0 || tests > maxFixTests || size > maxFixLines {
		f.edits = nil
	}
	return f, nil
}

// addTests notes the tests of a file that are new, or differ in more than their layout.
func (f *fix) addTests(before, after fs.FS, name string) {
	dir := path.Dir(name)
	old := gotest.Declared(before, dir, f.changedTests(dir)...)
	for _, test := range gotest.Declared(after, dir, path.Base(name)).Tests {
		was, existed := old.Find(test.Name)
		if !existed || edit.Shape(was) != edit.Shape(test) {
			f.tests[dir] = append(f.tests[dir], test.Name)
		}
	}
}

// changedTests returns the names, within dir, of the test files there that the fix changed.
func (f *fix) changedTests(dir string) (names []string) {
	for _, name := range f.Files {
		if syntax.IsTest(name) && path.Dir(name) == dir {
			names = append(names, path.Base(name))
		}
	}
	return names
}

// addEdits notes the edits to a file of code, and returns how many lines they add and remove.
func (f *fix) addEdits(before, after fs.FS, name string) (size int) {
	old, errOld := fs.ReadFile(before, name)
	current, _ := fs.ReadFile(after, name) // a file that is gone has no lines
	for line := range diff.Lines(diff.Compute(old, current)) {
		size += one(line.Op == '+' || line.Op == '-')
		switch {
		case errOld != nil: // a new file has nobody to blame
		case line.Op == '-':
			f.edits[name] = append(f.edits[name], codeEdit{name, line.Old, true})
		case line.Op == '+':
			f.edits[name] = append(f.edits[name], codeEdit{name, line.Old - 1, false}, codeEdit{name, line.Old, false})
		}
	}
	return size
}

// A suspect is a commit that wrote what the fix touched.
type suspect struct {
	*git.Commit
	codeEdit        // the one for which it is most to blame
	function string // or other declaration, around that edit
	survives bool   // the fix mends that function, and does not drop it
	blamed   bool   // it wrote the edit's line, and did not only edit that function
}

// closeness ranks a suspect's part in a fix.
func (s suspect) closeness() int { return 4*one(s.blamed) + 2*one(s.survives) + one(s.removed) }

// suspects returns the commits that may have brought what f mends. The
// closest come first, and among equals the latest.
func (f *fix) suspects(ctx context.Context, repo *git.Repo, h *history) ([]suspect, error) {
	byID := map[string]suspect{}
	for _, file := range slices.Sorted(maps.Keys(f.edits)) {
		found, err := f.suspectsIn(ctx, repo, h, file)
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			// What is mended in the merge that brought it was never shipped.
			shipped := h.landing[s.ID] != h.landing[f.ID]
			earlier, seen := byID[s.ID]
			closer := !seen || s.closeness() > earlier.closeness()
			if shipped && closer {
				byID[s.ID] = s
			}
		}
	}
	suspects := slices.SortedFunc(maps.Values(byID), func(a, b suspect) int {
		latestFirst := cmp.Compare(slices.Index(h.commits, a.Commit), slices.Index(h.commits, b.Commit))
		return cmp.Or(cmp.Compare(b.closeness(), a.closeness()), latestFirst)
	})
	return suspects[:min(len(suspects), maxSuspects)], nil
}

// suspectsIn returns the authors of the lines that f edits in a file, and the latest
// editors of the functions around them: blame cannot name a commit that only removed a guard.
func (f *fix) suspectsIn(ctx context.Context, repo *git.Repo, h *history, file string) (all []suspect, err error) {
	authors, err := repo.Blame(ctx, f.Parents[0], file)
	if err != nil {
		return nil, err
	}
	decls := syntax.Read(f.before.FS(), file).Decls()
	remaining := syntax.Read(f.after.FS(), file).Decls()
	asked := map[string]bool{}
	for _, e := range f.edits[file] {
		d, ok := declarationAt(decls, e.line)
		if !ok {
			continue
		}
		s := suspect{Commit: h.byID[authors[e.line]], codeEdit: e, function: d.Name, blamed: true}
		s.survives = slices.ContainsFunc(remaining, func(other syntax.Decl) bool { return other.Name == d.Name })
		all = append(all, s)
		if asked[d.Name] {
			continue
		}
		asked[d.Name] = true
		editors, err := repo.Editors(ctx, f.Parents[0], file, d.Line(), d.EndLine(), maxEditors)
		if err != nil {
			return nil, err
		}
		for _, id := range editors {
			s.Commit, s.blamed = h.byID[id], false
			all = append(all, s)
		}
	}
	return slices.DeleteFunc(all, func(s suspect) bool { return s.Commit == nil || len(s.Parents) == 0 }), nil
}

// declarationAt returns what is declared around a line, imports aside.
func declarationAt(decls []syntax.Decl, line int) (syntax.Decl, bool) {
	for _, d := range decls {
		if d.Kind != token.IMPORT && d.Line() <= line && line <= d.EndLine() {
			return d, true
		}
	}
	return syntax.Decl{}, false
}
