package graph

import (
	"go/types"
	"slices"
	"strings"
)

// FillsInterface reports whether f is one of the methods by which its type
// satisfies an interface or a constraint that the program can see.
func (p *Program) FillsInterface(f *Func) bool {
	if f.Obj == nil || f.Obj.Signature().Recv() == nil {
		return false
	}
	receiver := types.NewPointer(deref(f.Obj.Signature().Recv().Type()))
	fills := func(iface *types.Interface) bool { return lookup(iface, f.Obj) != nil && implements(receiver, iface) }
	return slices.Contains(strings.Fields(hiddenMethods), f.Obj.Name()) || slices.ContainsFunc(p.interfaces(), fills)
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
	seen := map[*types.Package]bool{}
	for _, pkg := range pkgs {
		for _, dep := range pkg.Types.Imports() {
			if seen[dep] || p.own[dep] != nil {
				continue
			}
			seen[dep] = true
			for _, name := range dep.Scope().Names() {
				if t, ok := dep.Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(t.Type()) {
					found = append(found, t.Type().Underlying().(*types.Interface))
				}
			}
		}
	}
	return found
}
