package graph

import (
	"bytes"
	"go/ast"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// Needed returns those of funcs that have a use which no call in this build
// shows: a method that an interface needs, the target of a tool such as mage,
// and whatever a generator, a file for another build or another module names.
// Tree holds the files of the directory that was loaded.
func (p *Program) Needed(tree fs.FS, funcs []*Func) []*Func {
	built := map[string]bool{}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			built[p.Position(file.FileStart).Filename] = true
		}
	}
	var others []*syntax.File
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error {
		if base := path.Base(name); base == "vendor" || base == "node_modules" || base == "testdata" {
			return fs.SkipDir
		}
		if syntax.IsCode(name) && !built[name] {
			others = append(others, syntax.Read(tree, name))
		}
		return nil
	})
	return slices.DeleteFunc(slices.Clone(funcs), func(f *Func) bool {
		isNeeded := f.isToolTarget() || p.FillsInterface(f) && p.isReceiverUsed(f)
		return !isNeeded && !slices.ContainsFunc(others, f.isNamedIn)
	})
}

// isToolTarget reports whether f is exported by a package main that a tool
// completes or loads: a magefile, or a plugin.
func (f *Func) isToolTarget() bool {
	isCommand := slices.ContainsFunc(f.Pkg.Funcs, (*Func).IsMain) && path.Base(f.Pkg.Dir) != "magefiles"
	return f.Pkg.Name == "main" && !isCommand && f.Decl.Name.IsExported()
}

func (f *Func) isNamedIn(file *syntax.File) bool {
	isImported := f.Decl.Recv != nil || slices.Contains(file.ImportPaths(), f.Pkg.Path)
	canSee := path.Dir(file.Path) == f.Pkg.Dir || isImported && f.Decl.Name.IsExported()
	// A file that names a type may hand it to code that calls its methods.
	owner, _, _ := strings.Cut(f.Name, ".")
	names := func(name string) bool { return bytes.Contains(file.Src, []byte(name)) && usedNames(file.File)[name] }
	usesType := f.Decl.Name.IsExported() && slices.Contains(file.ImportPaths(), f.Pkg.Path) && names(owner)
	return usesType || canSee && names(f.Decl.Name.Name)
}

// isReceiverUsed reports whether more than its own methods' receivers mention the type of the method f.
func (p *Program) isReceiverUsed(f *Func) bool {
	named, ok := types.Unalias(deref(f.Obj.Signature().Recv().Type())).(*types.Named)
	return !ok || named.Obj().Exported() && f.Pkg.Importable() || p.uses()[named.Obj()] > named.NumMethods()
}

// UsedAsValue reports whether the program mentions f other than to call it.
func (p *Program) UsedAsValue(f *Func) bool { return p.uses()[f.Obj] > 0 }

// countUses counts the mentions of each type, and of each function other than to call it.
func (p *Program) countUses() map[types.Object]int {
	uses := map[types.Object]int{}
	for _, pkg := range p.Packages {
		for _, obj := range pkg.Info.Uses {
			uses[obj]++
		}
		for e := range pkg.Info.Types {
			if call, ok := e.(*ast.CallExpr); ok && !pkg.Info.Types[call.Fun].IsType() {
				uses[pkg.Callee(call)]--
			}
		}
	}
	return uses
}

// FillsInterface reports whether f is one of the methods by which its type, or one
// that embeds it, satisfies an interface or a constraint that the program can see.
func (p *Program) FillsInterface(f *Func) bool {
	if f.Obj == nil || f.Obj.Signature().Recv() == nil {
		return false
	}
	wanting := slices.DeleteFunc(slices.Clone(p.interfaces()), func(iface *types.Interface) bool {
		return lookup(iface, f.Obj) == nil
	})
	for _, iface := range wanting {
		for _, pkg := range p.Packages {
			fills := func(name string) bool { return f.fills(pkg.Types.Scope().Lookup(name).Type(), iface) }
			if slices.ContainsFunc(pkg.Types.Scope().Names(), fills) {
				return true
			}
		}
	}
	return slices.Contains(slices.Concat(hiddenMethods, []string{"Lock", "Unlock", "Sync"}), f.Obj.Name())
}

func (f *Func) fills(t types.Type, iface *types.Interface) bool {
	method := lookup(types.NewPointer(t), f.Obj)
	return method != nil && method.Origin() == f.Obj && implements(types.NewPointer(t), iface)
}

// findInterfaces returns those that the program spells out, and those that its imports declare.
func (p *Program) findInterfaces() (found []*types.Interface) {
	for _, pkg := range p.Packages {
		for _, value := range pkg.Info.Types {
			if iface, ok := value.Type.(*types.Interface); ok && iface.NumMethods() > 0 {
				found = append(found, iface)
			}
		}
	}
	return append(found, p.importedInterfaces(p.Packages)...)
}

// importedInterfaces returns those that the dependencies of pkgs declare.
func (p *Program) importedInterfaces(pkgs []*Package) (found []*types.Interface) {
	imports := slice.FlatMap(pkgs, func(pkg *Package) []*types.Package { return pkg.Types.Imports() })
	for _, dep := range unique.Of(imports) {
		if p.own[dep] != nil {
			continue
		}
		for _, name := range dep.Scope().Names() {
			if t, ok := dep.Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(t.Type()) {
				found = append(found, t.Type().Underlying().(*types.Interface))
			}
		}
	}
	return found
}
