// Package graph answers "does anything call this function?" for a Go module.
//
// [Load] type-checks the module's own packages from source, without their
// tests, and reads everything else from export data. [Program.From] and its
// siblings then follow calls from a set of roots.
//
// The analysis is a rapid type analysis over syntax. A call through an
// interface reaches the methods of the types that live code puts into
// interfaces; a call of a function value reaches the functions of that type
// that live code uses as values. A value counts only if the variable, field or
// parameter that receives it is itself used, and code that cannot run is skipped.
// The bodies of dependencies are never read: what is handed to one as a
// function, or as an interface with methods, is taken to be called.
package graph

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A Program is a module's own packages. It is safe for concurrent use.
type Program struct {
	Fset     *token.FileSet // file names are slash-separated, relative to the loaded directory
	Packages []*Package     // sorted by path

	own    map[*types.Package]*Package
	funcs  map[*types.Func]*Func
	consts map[*types.Const]constDecl
	loader *loader

	// These are computed once.
	interfaces func() []*types.Interface
	uses       func() map[types.Object]int
}

// A Package is one package, without its tests.
type Package struct {
	Path, Name string
	Dir        string // slash-separated, relative to the loaded directory
	Files      []*ast.File
	Funcs      []*Func // in source order
	Types      *types.Package
	Info       *types.Info // Types, Defs, Uses and Instances
	// Err holds the first few reasons why the package does not build.
	// Answers about such a package rest on what could still be read.
	Err error

	checker  *types.Checker // only it can add tests to Types
	imports  []*Package
	excluded map[string]bool // names used in files that are built only for other platforms or tags
}

// Importable reports whether another module can import p.
func (p *Package) Importable() bool {
	return p.Name != "main" && !slices.Contains(strings.Split(p.Path, "/"), "internal")
}

// Closure returns p and the program's packages that it imports, at any remove.
func (p *Package) Closure() []*Package {
	all := []*Package{p}
	for i := 0; i < len(all); i++ {
		for _, dep := range all[i].imports {
			if !slices.Contains(all, dep) {
				all = append(all, dep)
			}
		}
	}
	return all
}

// A Func is a declared function or method.
type Func struct {
	Pkg           *Package
	Name          string // "Total" or "Cart.Total"
	File          string
	Line, EndLine int
	Decl          *ast.FuncDecl
	Obj           *types.Func // nil if the declaration has an error
	Constrained   bool        // its file is part of some builds only
}

// String returns the name with its package's: "cart.Total".
func (f *Func) String() string { return f.Pkg.Name + "." + f.Name }

// IsMain reports whether f is where a command starts.
func (f *Func) IsMain() bool { return f.Pkg.Name == "main" && f.Name == "main" }

// Importable reports whether code in another module can call f by its name.
func (f *Func) Importable() bool { return f.Pkg.Importable() && f.Decl.Name.IsExported() }

// ReturnsError reports whether the last result of f is an error.
func (f *Func) ReturnsError() bool {
	results := f.Obj.Signature().Results()
	return results.Len() > 0 && types.Identical(results.At(results.Len()-1).Type(), errorType)
}

var errorType = types.Universe.Lookup("error").Type()

// Funcs returns every function of the program.
func (p *Program) Funcs() []*Func {
	return slice.FlatMap(p.Packages, func(pkg *Package) []*Func { return pkg.Funcs })
}

// FuncOf returns the declaration of obj, or nil if the program has none.
func (p *Program) FuncOf(obj *types.Func) *Func { return p.funcs[obj.Origin()] }

// Callee returns the function, method, builtin, variable or type that a call
// names, or nil.
func (p *Package) Callee(call *ast.CallExpr) types.Object { return p.Info.Uses[nameOf(call.Fun)] }

// Position returns where pos lies in its file, whatever //line comments say.
func (p *Program) Position(pos token.Pos) token.Position { return p.Fset.PositionFor(pos, false) }

// index records the declarations of a package that has been checked.
func (p *Program) index(pkg *Package) {
	p.own[pkg.Types] = pkg
	for _, file := range pkg.Files {
		constrained := syntax.Constrained(file, p.Position(file.FileStart).Filename)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				at := p.Position(decl.Pos())
				f := &Func{
					Pkg: pkg, Name: syntax.FuncName(decl), Decl: decl, Constrained: constrained,
					File: at.Filename, Line: at.Line, EndLine: p.Position(decl.End()).Line,
				}
				pkg.Funcs = append(pkg.Funcs, f)
				if f.Obj, _ = pkg.Info.Defs[decl.Name].(*types.Func); f.Obj != nil {
					p.funcs[f.Obj] = f
				}
			case *ast.GenDecl:
				p.indexConsts(pkg, decl, constrained)
			}
		}
	}
}

// outside reports whether a dependency or the standard library declares obj.
func (p *Program) outside(obj types.Object) bool { return p.own[obj.Pkg()] == nil }
