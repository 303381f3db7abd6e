package probe

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// An apiName is a declaration, or an exported field or method of one.
type apiName struct{ pkgName, pkgPath, name string }

type apiEntry struct {
	shape  string
	public bool  // other modules can use it
	broken error // its package does not build
}

// publicAPIUnchanged compares types, not text. A type's exported fields and
// methods belong to it: they may be added to, but not changed or removed.
func (p *prober) publicAPIUnchanged(ctx context.Context) Check {
	base, err := p.baseTree(ctx)
	if err != nil {
		return fromError(err)
	}
	before, err := apiOf(ctx, base)
	if err != nil {
		return unknown("in the base: %v", err)
	}
	after, err := apiOf(ctx, p.head)
	if err != nil {
		return fromError(err)
	}
	names := slices.SortedFunc(maps.Keys(before), func(a, b apiName) int { return strings.Compare(a.pkgPath+" "+a.name, b.pkgPath+" "+b.name) })
	var checks []Check
	for _, wanted := range p.contract.Invariants.PublicAPIUnchanged {
		compared := 0
		for _, n := range names {
			if n.within(wanted, before[n].public) {
				compared++
				checks = append(checks, compareAPI(n, before[n], after[n]))
			}
		}
		if compared == 0 {
			checks = append(checks, unknown("the base declares no %s; check its spelling", wanted))
		} else {
			checks = append(checks, pass("%s is unchanged (%d compared)", wanted, compared))
		}
	}
	return all(checks...)
}

func (n apiName) within(wanted string, public bool) bool {
	owner, _, _ := strings.Cut(n.name, ".")
	return wanted == "*" && public || symbol(wanted).names(n.pkgName, n.pkgPath, n.name) || symbol(wanted).names(n.pkgName, n.pkgPath, owner)
}

func compareAPI(n apiName, before, after apiEntry) Check {
	switch {
	case after.broken != nil && strings.Contains(after.shape, invalidType):
		return fromError(after.broken)
	case strings.Contains(before.shape, invalidType):
		return unknown("the type of %s.%s in the base could not be worked out: %v", n.pkgName, n.name, before.broken)
	case after.shape == "":
		return fail("%s.%s is gone", n.pkgName, n.name)
	case after.shape != before.shape:
		return fail("%s.%s changed from %s to %s", n.pkgName, n.name, before.shape, after.shape)
	}
	return Check{Status: Pass}
}

var invalidType = types.Typ[types.Invalid].String()

func apiOf(ctx context.Context, t *tree) (map[apiName]apiEntry, error) {
	modules := t.modules(".")
	if len(modules) == 0 {
		return nil, errors.New("there is no go.mod, and only a Go API can be compared")
	}
	api := map[apiName]apiEntry{}
	for _, module := range modules {
		prog, err := t.program(ctx, module)
		if err != nil {
			return nil, err
		}
		for _, pkg := range prog.Packages {
			addAPI(api, pkg)
		}
	}
	return api, nil
}

func addAPI(api map[apiName]apiEntry, pkg *graph.Package) {
	broken := builds(pkg)
	for _, name := range pkg.Types.Scope().Names() {
		obj := pkg.Types.Scope().Lookup(name)
		add := func(name, shape string) {
			api[apiName{pkg.Name, pkg.Path, name}] = apiEntry{shape, pkg.Importable() && obj.Exported(), broken}
		}
		switch obj := obj.(type) {
		case *types.Const:
			add(name, fmt.Sprintf("const %s = %s", typeShape(obj.Type()), obj.Val().ExactString()))
		case *types.Var:
			add(name, "var "+typeShape(obj.Type()))
		case *types.Func:
			add(name, typeShape(obj.Type()))
		case *types.TypeName:
			add(name, "type "+definition(obj))
			for member, shape := range exportedMembers(obj.Type()) {
				add(name+"."+member, shape)
			}
		}
	}
}

func definition(obj *types.TypeName) string {
	named, ok := obj.Type().(*types.Named)
	if !ok {
		return "= " + typeShape(obj.Type())
	}
	if _, isStruct := named.Underlying().(*types.Struct); isStruct {
		return typeParams(named.TypeParams()) + "struct"
	}
	return typeParams(named.TypeParams()) + typeShape(named.Underlying())
}

func exportedMembers(t types.Type) map[string]string {
	shapes := map[string]string{}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				shapes[field.Name()] = "field " + typeShape(field.Type())
			}
		}
	}
	// Methods of the value come last, as the pointer has them too.
	for i, receiver := range []types.Type{types.NewPointer(t), t} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				shapes[method.Obj().Name()] = []string{"pointer method ", "method "}[i] + typeShape(method.Type())
			}
		}
	}
	return shapes
}
