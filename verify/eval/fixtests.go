package eval

import (
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/tree"
)

// fixTests are some of a fix's tests in one directory.
type fixTests struct {
	fix   *fix
	dir   string
	names []string
	files []*syntax.File      // all the test files there
	needs map[string][]string // by test: the exported names of the package that it uses
}

func (f *fix) testsIn(dir string) fixTests {
	t := fixTests{fix: f, dir: dir, names: f.tests[dir], needs: map[string][]string{}}
	after := f.after.FS()
	for _, name := range syntax.FilesIn(after, dir, syntax.IsTest) {
		t.files = append(t.files, syntax.Read(after, name))
	}
	offered := exportedNames(f.after, dir)
	for _, test := range t.names {
		used := map[string]bool{}
		for name, source := range gotest.Extract(t.files, test) {
			maps.Copy(used, borrowedNames(syntax.Parse(name, source)))
		}
		for name := range used {
			if offered[name] {
				t.needs[test] = append(t.needs[test], name)
			}
		}
	}
	return t
}

// only returns the tests that keep accepts.
func (t fixTests) only(keep func(name string) bool) fixTests {
	t.names = slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !keep(name) })
	return t
}

// fitting returns the tests that may build on the code in files, which saves most builds.
func (t fixTests) fitting(files tree.Entries) fixTests {
	if len(t.names) == 0 {
		return t
	}
	offered := exportedNames(files, t.dir)
	return t.only(func(test string) bool {
		return !slices.ContainsFunc(t.needs[test], func(name string) bool { return !offered[name] })
	})
}

// placedIn returns files with these tests in place of their own, and with the data that the fix brought.
func (t fixTests) placedIn(files tree.Entries) tree.Entries {
	files = maps.Clone(files)
	for _, name := range syntax.FilesIn(files.FS(), t.dir, syntax.IsTest) {
		delete(files, name)
	}
	for name, entry := range t.fix.after {
		_, present := files[name]
		brought := !present || slices.Contains(t.fix.Files, name)
		inTestdata := slices.Contains(strings.Split(name, "/"), "testdata")
		if inTestdata || brought && isData(name) {
			files[name] = entry
		}
	}
	for name, source := range gotest.Extract(t.files, t.names...) {
		files[name] = tree.Of(tree.File, []byte(port(string(source), name, t.fix.after, files)))
	}
	return files
}

// isData reports whether a file can have no part in a build, unless code names it.
func isData(name string) bool {
	source := []string{".go", ".mod", ".sum", ".work", ".s", ".c", ".cc", ".cpp", ".h", ".syso"}
	return !slices.Contains(source, path.Ext(name)) && !strings.HasPrefix(name, "vendor/")
}

// exportedNames returns those of the package in dir, with its methods and fields.
func exportedNames(files tree.Entries, dir string) map[string]bool {
	names := map[string]bool{}
	source := files.FS()
	for _, name := range syntax.FilesIn(source, dir, syntax.IsCode) {
		for _, id := range declared(syntax.Read(source, name)) {
			names[id.Name] = id.IsExported()
		}
	}
	return names
}

// declared returns the names of a file's functions, types, variables, constants and fields, at any depth.
func declared(file *syntax.File) (ids []*ast.Ident) {
	for node := range ast.Preorder(file.File) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			ids = append(ids, node.Name)
		case *ast.TypeSpec:
			ids = append(ids, node.Name)
		case *ast.ValueSpec:
			ids = append(ids, node.Names...)
		case *ast.Field:
			ids = append(ids, node.Names...)
		}
	}
	return ids
}

// borrowedNames returns the names that a test file uses, and may take from the package that it tests.
func borrowedNames(file *syntax.File) map[string]bool {
	foreign := map[string]bool{"t": true} // what is selected from these is another package's
	for _, spec := range file.Imports {
		name := gotest.ImportName(spec)
		foreign[name] = name+"_test" != file.Name.Name
	}
	names := map[string]bool{}
	ast.Inspect(file.File, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			names[node.Name] = true
		case *ast.SelectorExpr:
			qualifier, ok := node.X.(*ast.Ident)
			return !ok || !foreign[qualifier.Name]
		}
		return true
	})
	for _, id := range declared(file) {
		delete(names, id.Name)
	}
	return names
}
