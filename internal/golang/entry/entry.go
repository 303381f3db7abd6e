// Package entry finds the functions through which a caller can reach changed code.
//
// It follows references backwards, from a declaration to those that name it, so
// a changed table or constant has entry points too. It errs towards too many: a
// method is taken to be named wherever an interface's method of its name is.
package entry

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A Point is a function or method that reaches the change.
type Point struct {
	*graph.Func
	Distance int // the references between it and the change
}

// An Index knows who refers to what in a program.
type Index struct {
	prog   *graph.Program
	users  map[types.Object][]types.Object
	byName map[string][]types.Object // the users of the interface methods of a name
	inits  map[types.Object][]types.Object
}

// NewIndex reads a program.
func NewIndex(prog *graph.Program) *Index {
	x := &Index{
		prog: prog, users: map[types.Object][]types.Object{}, byName: map[string][]types.Object{},
		inits: map[types.Object][]types.Object{},
	}
	for _, pkg := range prog.Packages {
		for node, obj := range Declarations(pkg) {
			x.read(pkg, node, obj)
		}
	}
	return x
}

// Declarations yields what a package declares at its top level, with the
// function or the spec that declares it.
func Declarations(pkg *graph.Package) func(yield func(ast.Node, types.Object) bool) {
	return func(yield func(ast.Node, types.Object) bool) {
		for _, file := range pkg.Files {
			for _, node := range topLevel(file) {
				for _, name := range namesOf(node) {
					if obj := pkg.Info.Defs[name]; obj != nil && !yield(node, obj) {
						return
					}
				}
			}
		}
	}
}

func topLevel(file *ast.File) (nodes []ast.Node) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			nodes = append(nodes, decl)
			continue
		}
		for _, spec := range group.Specs {
			nodes = append(nodes, spec)
		}
	}
	return nodes
}

func namesOf(node ast.Node) []*ast.Ident {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{node.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		return node.Names
	}
	return nil
}

func (x *Index) read(pkg *graph.Package, node ast.Node, user types.Object) {
	for n := range ast.Preorder(node) {
		name, _ := n.(*ast.Ident)
		switch used := pkg.Info.Uses[name].(type) {
		case *types.Func:
			if recv := used.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
				x.byName[used.Name()] = append(x.byName[used.Name()], user)
			}
			x.users[used.Origin()] = append(x.users[used.Origin()], user)
		case *types.Var, *types.Const, *types.TypeName:
			if used.Pkg() == nil || used.Parent() != used.Pkg().Scope() {
				continue
			}
			x.users[used] = append(x.users[used], user)
			if _, isVar := used.(*types.Var); isVar && user.Name() == "init" {
				x.inits[user] = append(x.inits[user], used)
			}
		}
	}
}

// affects returns what may behave differently if obj does.
func (x *Index) affects(obj types.Object) []types.Object {
	all := slices.Concat(x.users[obj], x.inits[obj])
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		all = append(all, x.byName[fn.Name()]...)
		// Code outside the module may call it, on a value that a function here hands over.
		if named := Receiver(fn); named != nil && fn.Exported() && !named.Obj().Exported() {
			all = append(all, x.users[named.Obj()]...)
		}
	}
	return all
}

// Receiver returns the type of which fn is a method, or nil.
func Receiver(fn *types.Func) *types.Named {
	if fn.Signature().Recv() == nil {
		return nil
	}
	t := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, _ := t.(*types.Named)
	return named
}

// Points returns the entry points of the changed objects, the nearest first.
//
// In a library they are the exported functions and methods. In a command they
// are the outermost functions for which callable holds.
func (x *Index) Points(changed []types.Object, callable func(*types.Func) bool) (points []Point) {
	distance := x.distances(changed)
	outermost := x.outermost(distance, callable)
	for _, f := range x.prog.Funcs() {
		d, reaches := distance[f.Obj]
		if f.Obj == nil || !reaches || f.Pkg.Err != nil {
			continue
		}
		if outermost[f.Obj] || f.Pkg.Name != "main" && f.Obj.Exported() {
			points = append(points, Point{f, d})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Distance, b.Distance) })
	return points
}

func (x *Index) distances(changed []types.Object) map[types.Object]int {
	distance := map[types.Object]int{}
	for _, obj := range changed {
		distance[obj] = 0
	}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		for _, user := range x.affects(queue[0]) {
			if _, known := distance[user]; !known {
				distance[user] = distance[queue[0]] + 1
				queue = append(queue, user)
			}
		}
	}
	return distance
}

// outermost returns the callable functions of commands that reach the change,
// and that some chain of references leads to with no callable function before them.
func (x *Index) outermost(reaching map[types.Object]int, callable func(*types.Func) bool) map[types.Object]bool {
	isCallable := func(obj types.Object) bool {
		fn, ok := obj.(*types.Func)
		return ok && fn.Name() != "main" && fn.Name() != "init" && callable(fn)
	}
	var exposed func(obj types.Object, seen map[types.Object]bool) bool
	exposed = func(obj types.Object, seen map[types.Object]bool) bool {
		seen[obj] = true
		users := slices.DeleteFunc(x.affects(obj), func(user types.Object) bool { return user == obj })
		return len(users) == 0 || slices.ContainsFunc(users, func(user types.Object) bool {
			return !seen[user] && !isCallable(user) && exposed(user, seen)
		})
	}
	found := map[types.Object]bool{}
	for obj := range reaching {
		if obj.Pkg().Name() == "main" && isCallable(obj) && exposed(obj, map[types.Object]bool{}) {
			found[obj] = true
		}
	}
	return found
}

// Guarded reports whether fn has callers in the module, and each of them passes
// only constants, or first tests something that it passes.
func (x *Index) Guarded(fn *types.Func) bool {
	called := false
	for _, user := range x.users[fn] {
		caller, ok := user.(*types.Func)
		if !ok || caller == fn || x.prog.FuncOf(caller) == nil {
			continue
		}
		f := x.prog.FuncOf(caller)
		for n := range ast.Preorder(f.Decl) {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				continue
			}
			if callee, ok := f.Pkg.Callee(call).(*types.Func); ok && callee.Origin() == fn {
				if !guards(f, call) {
					return false
				}
				called = true
			}
		}
	}
	return called
}

// guards reports whether f has control of what it passes to a call.
func guards(f *graph.Func, call *ast.CallExpr) bool {
	passed := map[types.Object]bool{}
	constant := len(call.Args) > 0
	for _, arg := range call.Args {
		constant = constant && f.Pkg.Info.Types[arg].Value != nil
		for _, v := range variables(f, arg) {
			passed[v] = true
		}
	}
	for n := range ast.Preorder(f.Decl) {
		for _, condition := range conditions(n) {
			tested := slices.ContainsFunc(variables(f, condition), func(v types.Object) bool { return passed[v] })
			if tested && condition.End() <= call.Pos() {
				return true
			}
		}
	}
	return constant
}

func conditions(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.IfStmt:
		if init, ok := n.Init.(*ast.AssignStmt); ok {
			return append([]ast.Expr{n.Cond}, init.Rhs...)
		}
		return []ast.Expr{n.Cond}
	case *ast.ForStmt:
		if n.Cond != nil {
			return []ast.Expr{n.Cond}
		}
	case *ast.CaseClause:
		return n.List
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

func variables(f *graph.Func, e ast.Expr) (found []types.Object) {
	for n := range ast.Preorder(e) {
		name, _ := n.(*ast.Ident)
		if v, ok := f.Pkg.Info.Uses[name].(*types.Var); ok {
			found = append(found, v)
		}
	}
	return found
}
