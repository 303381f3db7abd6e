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
	check := func(into *types.Package, names []string) {
		var files []*ast.File
		for _, name := range names {
			src, _ := os.ReadFile(filepath.Join(listed.Dir, name))
			file, err := parser.ParseFile(p.Fset, path.Join(pkg.Dir, name), src, parser.SkipObjectResolution)
			if err == nil {
				files = append(files, file)
				tests.Sources[file] = src
			}
		}
		config := &types.Config{Importer: importerFunc(p.Import), FakeImportC: true, Error: func(error) {}}
		_ = types.NewChecker(config, p.Fset, into, tests.Info).Files(files) // what has an error has no type
		tests.Files = append(tests.Files, files...)
	}
	check(pkg.Types, listed.TestGoFiles)
	check(types.NewPackage(pkg.Path+"_test", pkg.Name+"_test"), listed.XTestGoFiles)
	return tests
}
