package graph

import (
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"path"
	"path/filepath"
)

// Import returns a package of the program, or one that it imports.
func (p *Program) Import(path string) (*types.Package, error) {
	if own := p.loader.own[path]; own != nil {
		return own.Types, nil
	}
	return p.loader.outside.Import(path)
}

// Tests are the test files of a package, with as much of their types as can be
// told without the packages that only tests import.
type Tests struct {
	Files   []*ast.File
	Sources map[*ast.File][]byte
	Info    *types.Info
}

// CheckTests reads the tests of pkg. It adds what they declare inside the package
// to its scope, so call it once, and while nothing else uses the program.
func (p *Program) CheckTests(pkg *Package) *Tests {
	tests := &Tests{Sources: map[*ast.File][]byte{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
		Defs: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
	}}
	listed := p.loader.listed[pkg.Path]
	check := func(checker *types.Checker, names []string) {
		var files []*ast.File
		for _, name := range names {
			src, _ := os.ReadFile(filepath.Join(listed.Dir, name))
			file, err := parser.ParseFile(p.Fset, path.Join(pkg.Dir, name), src, parser.SkipObjectResolution)
			if err == nil {
				files = append(files, file)
				tests.Sources[file] = src
			}
		}
		checker.Info = tests.Info
		_ = checker.Files(files) // what has an error has no type
		tests.Files = append(tests.Files, files...)
	}
	check(pkg.checker, listed.TestGoFiles)
	config := &types.Config{Importer: importerFunc(p.Import), Error: func(error) {}}
	external := types.NewPackage(pkg.Path+"_test", pkg.Name+"_test")
	check(types.NewChecker(config, p.Fset, external, nil), listed.XTestGoFiles)
	return tests
}
