package gotool

import (
	"go/ast"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/providers/witness"
)

// This file tells the changed files that belong to a package's tests from those that are under test.

// codeChanged reports whether more of what a package's tests depend on has changed than their luggage.
func codeChanged(p *scope.Package, luggage []string) bool {
	return p.Rebuilt || slices.ContainsFunc(slices.Concat(p.Data, p.Far), func(name string) bool {
		return !slices.Contains(luggage, name)
	})
}

// luggage returns the changed files that must go with a package's tests when
// they are run on the side to: their fixtures, the packages that serve them, and
// any data that is missing there.
func (r *review) luggage(p *scope.Package, to *witness.Side) []string {
	missing := slices.DeleteFunc(slices.Clone(r.changed), func(name string) bool {
		isBuilt := scope.IsSource(name) || slices.Contains(p.Inputs, name) || strings.HasPrefix(path.Base(name), "go.")
		return isBuilt || scope.Exists(to.FS, name) || to == r.Head && r.onlyCodeNames(p, name)
	})
	return slices.Concat(r.fixtures(p), r.support(p), missing)
}

// onlyCodeNames reports whether the head's code names a file, and no test of p names
// it or a directory around it. To lack it is then that code's own fault.
func (r *review) onlyCodeNames(p *scope.Package, name string) bool {
	anyOf := func(elements ...string) *regexp.Regexp {
		return regexp.MustCompile(`["/\x60](` + strings.Join(slice.Map(elements, regexp.QuoteMeta), "|") + `)["/\x60]`)
	}
	inCode := func(dir string) bool { return matches(r.Head, dir, syntax.IsCode, anyOf(path.Base(name))) }
	elements := strings.Split(strings.TrimPrefix(name, p.Dir+"/"), "/")
	return !r.testsMatch(p, anyOf(elements...)) && slices.ContainsFunc(p.CodeDeps, inCode)
}

// fixtures returns the changed files that say what a package's tests expect.
func (r *review) fixtures(p *scope.Package) []string {
	return slice.Filter(r.changed, func(name string) bool {
		isTestData := filekind.Of(name, nil) == filekind.Data
		near := slices.Contains(p.Data, name) || slices.Contains(p.Cases, name) ||
			strings.HasPrefix(name, path.Join(p.Dir, "testdata")+"/")
		if near {
			return isTestData || r.holdsCases(p, name)
		}
		mayBeTheProducts := filekind.IsRows(name) && !scope.InTestdata(name)
		return isTestData && !mayBeTheProducts && r.sharesFixture(p, name)
	})
}

// sharesFixture reports whether a package's tests climb to test data that lies elsewhere.
func (r *review) sharesFixture(p *scope.Package, name string) bool {
	file, dir := regexp.QuoteMeta(path.Base(name)), regexp.QuoteMeta(path.Base(path.Dir(name)))
	named := regexp.MustCompile(file + `|(/|"\.\.",[^)]*")` + dir + `["/]`)
	return !slices.Contains(p.Inputs, name) && r.testsMatch(p, scope.Climbs) && r.testsMatch(p, named)
}

// holdsCases reports whether a file of another kind than test data, such as
// cases.json, is read by a package's tests and not by its code. Where the tests
// changed too it may as well be their subject, and is not taken for a fixture.
func (r *review) holdsCases(p *scope.Package, name string) bool {
	if !p.Rebuilt || p.Retested {
		return false
	}
	if slices.Contains(p.Inputs, name) {
		return slices.Contains(p.Cases, name)
	}
	file, dir := regexp.QuoteMeta(path.Base(name)), regexp.QuoteMeta(path.Base(path.Dir(name)))
	named := regexp.MustCompile(file + `|"` + dir + `["/]`)
	return r.testsMatch(p, named) && !matches(r.Head, p.Dir, syntax.IsCode, named)
}

// testsMatch reports whether the text of a package's tests matches, on either side.
func (r *review) testsMatch(p *scope.Package, pattern *regexp.Regexp) bool {
	return matches(r.Head, p.Dir, syntax.IsTest, pattern) || matches(r.Base, r.baseDir(p.Dir), syntax.IsTest, pattern)
}

// matches reports whether the text of one of the chosen files in dir matches.
func matches(side *witness.Side, dir string, chosen func(string) bool, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(syntax.FilesIn(side.FS, dir, chosen), func(name string) bool {
		text, _ := fs.ReadFile(side.FS, name)
		return pattern.Match(text)
	})
}

// support returns the changed code of other packages that are made for tests to call.
func (r *review) support(p *scope.Package) []string {
	return slice.Filter(r.changed, func(name string) bool {
		dir := path.Dir(name)
		isOthersCode := syntax.IsCode(name) && dir != p.Dir && !slices.Contains(p.CodeDeps, dir)
		return isOthersCode && (helpsTests(r.Base, dir) || helpsTests(r.Head, dir))
	})
}

var takesTest = regexp.MustCompile(`\btesting\.(T|TB|B|F|M)\b`)

// helpsTests reports whether the code in dir is handed a running test, and so could skip it.
func helpsTests(side *witness.Side, dir string) bool {
	return matches(side, dir, syntax.IsCode, takesTest)
}

// onlyServesTests reports whether the code of a package offers nothing to any but tests.
func onlyServesTests(side *witness.Side, files []string) bool {
	return !slices.ContainsFunc(files, func(name string) bool {
		offers := func(d syntax.Decl) bool { return ast.IsExported(d.Name) || d.Name == "main" || d.Name == "init" }
		return slices.ContainsFunc(syntax.Read(side.FS, name).Decls(), offers) && !helpsTests(side, path.Dir(name))
	})
}
