package graph

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// This file keeps code for other platforms and build tags from looking dead.

// excludedNames returns the names that p's files for other builds use.
func excludedNames(p *toolchain.Package) map[string]bool {
	names := map[string]bool{}
	for _, name := range p.IgnoredGoFiles {
		if file := syntax.Read(os.DirFS(p.Dir), name); !syntax.IsTest(name) && !slices.Contains(file.Tags(), "ignore") {
			maps.Copy(names, usedNames(file.File))
		}
	}
	return names
}

// usedNames returns the identifiers of a file, but for the names of the functions that it declares.
func usedNames(file *ast.File) map[string]bool {
	names := map[string]bool{}
	var declared *ast.Ident
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			declared = n.Name
		case *ast.Ident:
			if n != declared {
				names[n.Name] = true
			}
		}
	}
	return names
}

// A constDecl is the declaration of a package-level constant.
type constDecl struct {
	values      []ast.Expr
	info        *types.Info
	constrained bool
}

func (p *Program) indexConsts(pkg *Package, decl *ast.GenDecl, constrained bool) {
	if decl.Tok != token.CONST {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		for _, name := range spec.Names {
			if c, ok := pkg.Info.Defs[name].(*types.Const); ok {
				p.consts[c] = constDecl{spec.Values, pkg.Info, constrained}
			}
		}
	}
}

// fixed returns the value of e if it is the same constant in every build, and
// otherwise nil. runtime.GOOS == "windows" is constant, but not fixed.
func (p *Program) fixed(info *types.Info, e ast.Expr) constant.Value {
	value := info.Types[e].Value
	if value == nil || value.Kind() == constant.Unknown || p.varies(info, e, map[*types.Const]bool{}) {
		return nil
	}
	return value
}

func (p *Program) varies(info *types.Info, e ast.Expr, seen map[*types.Const]bool) bool {
	for n := range ast.Preorder(e) {
		id, _ := n.(*ast.Ident)
		obj := info.Uses[id]
		if obj == nil || obj.Pkg() == nil {
			continue
		}
		if p.outside(obj) {
			return true
		}
		c, ok := obj.(*types.Const)
		if !ok || seen[c] {
			continue
		}
		seen[c] = true
		decl := p.consts[c]
		varies := func(value ast.Expr) bool { return p.varies(decl.info, value, seen) }
		if decl.constrained || slices.ContainsFunc(decl.values, varies) {
			return true
		}
	}
	return false
}
