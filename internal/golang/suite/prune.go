package suite

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// This file makes as many as it can of the other side's tests, the foreign ones, build on this side.

// keepOwnHelpers takes out of the overlay each package of helpers that has an error, and reports whether one had.
func (r Runner) keepOwnHelpers(helpers []string, errs []scope.Place) (taken bool) {
	for _, name := range helpers {
		beside := func(at scope.Place) bool { return path.Dir(at.File) == path.Dir(name) }
		if _, foreign := r.source[name]; foreign && slices.ContainsFunc(errs, beside) {
			delete(r.source, name)
			taken = true
		}
	}
	return taken
}

// prune blanks out the declarations in p's test files that have errors, so that
// one test of a missing function does not shield its neighbours. It reports
// whether another build is worth trying.
func (r Runner) prune(p *scope.Package, errs []scope.Place) bool {
	foreign := slice.FlatMap(p.TestFiles, func(name string) []syntax.Decl {
		return r.read(path.Join(p.Dir, name)).Decls()
	})
	faulty := slice.Filter(foreign, func(d syntax.Decl) bool {
		return slices.ContainsFunc(errs, func(at scope.Place) bool { return holds(d, at) })
	})
	if setUp := slice.Filter(faulty, RunsUnasked); len(setUp) > 0 {
		displaced, ok := r.keepOwnSetUp(p, setUp, foreign)
		if !ok { // without their set-up, the tests would fail for nothing
			return false
		}
		faulty = append(faulty, displaced...)
	}
	for _, d := range faulty {
		r.source[d.File.Path] = rewrite.Blank(d.File.File, r.source[d.File.Path], removable(d))
	}
	return len(faulty) > 0
}

func holds(d syntax.Decl, at scope.Place) bool {
	first, last := d.File.Position(removable(d).Pos()), d.File.Position(removable(d).End())
	// Imports often share a line. Elsewhere the counters have moved the columns.
	beside := d.Kind == token.IMPORT && at.Column > 0 && (at.Column < first.Column || at.Column >= last.Column)
	return at.File == d.File.Path && first.Line <= at.Line && at.Line <= last.Line && !beside
}

// setUpPrefix starts the names of the files in which a package keeps its own set-up beside foreign tests.
const setUpPrefix = "crossexam_setup_"

// keepOwnSetUp adds this side's counterparts of the broken TestMain and init functions,
// with the helpers that they need. It returns the foreign helpers that must make room.
func (r Runner) keepOwnSetUp(p *scope.Package, broken, foreign []syntax.Decl) (displaced []syntax.Decl, ok bool) {
	if slices.ContainsFunc(p.TestFiles, func(name string) bool { return strings.HasPrefix(name, setUpPrefix) }) {
		return nil, false
	}
	var files []*syntax.File
	own := syntax.Index{}
	for _, name := range syntax.FilesIn(r.Tree.FS, p.Dir, syntax.IsTest) {
		if scope.Host(r.Flags).Takes(r.Tree.FS, name) {
			files = append(files, syntax.Read(r.Tree.FS, name))
			own.Add(files[len(files)-1])
		}
	}
	var roots []syntax.Decl
	for _, d := range broken {
		counterparts := slice.Filter(own[d.Name], func(o syntax.Decl) bool {
			return d.Name == "TestMain" || o.File.Path == d.File.Path
		})
		if len(counterparts) == 0 {
			return nil, false
		}
		roots = append(roots, counterparts...)
	}

	reached := own.Reach(roots...)
	for _, file := range files {
		kept := slice.Filter(file.Decls(), func(d syntax.Decl) bool {
			alike := func(f syntax.Decl) bool { return replaces(d, f) && f.Text() == d.Text() }
			return slices.Contains(roots, d) || reached.Has(d) && !RunsUnasked(d) && !slices.ContainsFunc(foreign, alike)
		})
		for _, d := range kept {
			displaced = append(displaced, slice.Filter(foreign, func(f syntax.Decl) bool { return replaces(d, f) })...)
		}
		if len(kept) > 0 {
			name := setUpPrefix + path.Base(file.Path)
			r.source[path.Join(p.Dir, name)] = excerpt(file, kept)
			p.TestFiles = append(p.TestFiles, name)
		}
	}
	// This side's set-up cannot fill a variable that it does not know.
	unfilled := slice.Filter(foreign, func(f syntax.Decl) bool {
		return f.Kind == token.VAR && len(f.Node.(*ast.ValueSpec).Values) == 0 && len(own[f.Name]) == 0
	})
	return append(displaced, unfilled...), true
}

// replaces reports whether a declaration takes the place of a foreign one.
func replaces(own, foreign syntax.Decl) bool {
	if own.Name == "init" {
		return foreign.Name == "init" && own.File.Path == foreign.File.Path
	}
	return own.Name == foreign.Name && own.File.Name.Name == foreign.File.Name.Name
}

// excerpt returns a file's source with only its imports and the kept declarations.
func excerpt(file *syntax.File, kept []syntax.Decl) []byte {
	stays := slice.Map(kept, removable)
	var others []ast.Node
	for _, d := range file.Decls() {
		if d.Kind != token.IMPORT && !slices.Contains(stays, removable(d)) {
			others = append(others, removable(d))
		}
	}
	return rewrite.Blank(file.File, file.Src, others...)
}

// removable returns the least of the source that can go with d.
func removable(d syntax.Decl) ast.Node {
	if group, ok := d.Top.(*ast.GenDecl); ok && group.Lparen.IsValid() && d.Kind != token.CONST {
		return d.Node
	}
	return d.Top
}

// RunsUnasked reports whether a test file's declaration runs without being called.
func RunsUnasked(d syntax.Decl) bool { return d.Name == "init" || d.Name == "TestMain" }
