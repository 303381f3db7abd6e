package inputs

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// A reader turns one test into steps.
type reader struct {
	draft
	v    *Vocabulary
	info *types.Info

	row, rows int // which row of each table is read, and how many the longest has
	bound     map[types.Object]binding
	made      map[ast.Expr]*Expr // the variables that hold the literals that were used
	reading   map[ast.Expr]bool
	returned  []*Expr // by the helper that is being inlined
	depth     int
}

// A binding is what a test's variable holds: a value, or source that is read
// when it is used, as a table is. It has neither if that is unknown.
type binding struct {
	value  *Expr
	source ast.Expr
}

// block reads statements, and reports whether they returned.
func (r *reader) block(list []ast.Stmt) (returned bool) {
	for _, stmt := range list {
		if len(r.steps) > 8*maxSteps || r.statement(stmt) {
			return true
		}
	}
	return false
}

func (r *reader) statement(stmt ast.Stmt) (returned bool) {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		r.harvest(stmt.X)
	case *ast.AssignStmt:
		if stmt.Tok == token.ASSIGN || stmt.Tok == token.DEFINE {
			r.assign(stmt.Lhs, stmt.Rhs)
		}
	case *ast.DeclStmt:
		for _, spec := range stmt.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				r.declare(spec)
			}
		}
	case *ast.BlockStmt:
		return r.block(stmt.List)
	case *ast.IfStmt:
		return r.branch(stmt)
	case *ast.ForStmt:
		r.statement(stmt.Init)
		r.harvest(stmt.Cond)
		r.block(stmt.Body.List)
	case *ast.RangeStmt:
		r.loop(stmt)
	case *ast.SwitchStmt:
		r.statement(stmt.Init)
		r.harvest(stmt.Tag)
	case *ast.ReturnStmt:
		r.returned = r.values(stmt.Results)
		return true
	}
	return false
}

func (r *reader) declare(spec *ast.ValueSpec) {
	var names []ast.Expr
	for _, name := range spec.Names {
		names = append(names, name)
		obj, isVar := r.info.Defs[name].(*types.Var)
		if isVar && len(spec.Values) == 0 && r.v.spellType(obj.Type()) != nil {
			r.bound[obj] = binding{value: r.variable(zero(obj.Type()))}
		}
	}
	if len(spec.Values) > 0 {
		r.assign(names, spec.Values)
	}
}

func (r *reader) assign(targets, sources []ast.Expr) {
	bindings := r.bindings(sources, len(targets))
	for i, target := range targets {
		if name, ok := target.(*ast.Ident); ok {
			r.bound[r.info.ObjectOf(name)] = bindings[i]
			continue
		}
		place := r.place(target)
		isGlobal := func(e *Expr) bool { return e.Op == driver.Symbol }
		if place == nil || place.Op == driver.Var || place.contains(isGlobal) {
			continue
		}
		value := r.orHole(r.force(bindings[i], place.Type), place.Type)
		r.add(&Expr{Op: driver.Assign, Args: []*Expr{place, value}})
	}
}

// bindings returns what n variables hold after an assignment.
func (r *reader) bindings(sources []ast.Expr, n int) []binding {
	bindings := make([]binding, n)
	if len(sources) != n {
		for i, value := range r.values(sources) {
			bindings[min(i, n-1)].value = value
		}
		return bindings
	}
	for i, source := range sources {
		bindings[i] = r.bind(source)
	}
	return bindings
}

func (r *reader) bind(source ast.Expr) binding {
	switch resolved := r.resolve(source); withoutAddress(resolved).(type) {
	case *ast.CompositeLit, *ast.FuncLit:
		return binding{source: resolved}
	}
	return binding{value: r.value(source, nil)}
}

func (r *reader) force(b binding, want types.Type) *Expr {
	if b.source != nil {
		return r.value(b.source, want)
	}
	return b.value
}

// branch takes the side of an if statement that the row of a table chooses, or
// else the side that is not for failures.
func (r *reader) branch(stmt *ast.IfStmt) (returned bool) {
	r.statement(stmt.Init)
	holds, known := r.condition(stmt.Cond)
	if !known {
		r.harvest(stmt.Cond)
		holds = !givesUp(stmt.Body)
	}
	if holds {
		return r.block(stmt.Body.List)
	}
	return r.statement(stmt.Else)
}

func (r *reader) condition(e ast.Expr) (holds, known bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		holds, known = r.condition(e.X)
		return !holds, known
	case *ast.BinaryExpr:
		other := r.info.Types[e.Y]
		isEmpty := other.IsNil() || other.Value != nil && slices.Contains([]string{`""`, "0"}, other.Value.String())
		if isEmpty && (e.Op == token.NEQ || e.Op == token.EQL) {
			holds, known = r.condition(e.X)
			return holds == (e.Op == token.NEQ), known
		}
		return false, false
	}
	resolved := r.resolve(e)
	constant := r.info.Types[resolved]
	switch withoutAddress(resolved).(type) {
	case nil:
		return false, true
	case *ast.CompositeLit, *ast.FuncLit:
		return true, true
	}
	if constant.Value == nil {
		return false, constant.IsNil()
	}
	return !slices.Contains([]string{`""`, "0", "false"}, constant.Value.String()), true
}

// givesUp reports whether a block reports a failure, or leaves.
func givesUp(block *ast.BlockStmt) bool {
	for n := range ast.Preorder(block) {
		switch n := n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		case *ast.Ident:
			isPrefix := func(prefix string) bool { return strings.HasPrefix(n.Name, prefix) }
			if slices.ContainsFunc([]string{"Error", "Fatal", "Fail", "Skip", "panic"}, isPrefix) {
				return true
			}
		}
	}
	return false
}

// loop reads the body for one row of a table, or for each of a few values.
func (r *reader) loop(stmt *ast.RangeStmt) {
	table, ok := r.resolve(stmt.X).(*ast.CompositeLit)
	if !ok || len(table.Elts) == 0 {
		r.harvest(stmt.X)
		r.block(stmt.Body.List)
		return
	}
	first, last := 0, len(table.Elts)-1
	if last >= maxUnrolled || len(stmt.Body.List) > 1 || givesUp(stmt.Body) || holdsFunc(stmt.Body) {
		r.rows = max(r.rows, len(table.Elts))
		first = r.row % len(table.Elts)
		last = first
	}
	for i := first; i <= last; i++ {
		key, element := binding{value: integer(intType, int64(i))}, table.Elts[i]
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = binding{source: pair.Key}, pair.Value
		}
		if name, ok := stmt.Key.(*ast.Ident); ok {
			r.bound[r.info.ObjectOf(name)] = key
		}
		if name, ok := stmt.Value.(*ast.Ident); ok {
			r.bound[r.info.ObjectOf(name)] = binding{source: element}
		}
		r.forget(stmt.Body)
		r.block(stmt.Body.List)
	}
}

func holdsFunc(node ast.Node) bool {
	for n := range ast.Preorder(node) {
		if _, ok := n.(*ast.FuncLit); ok {
			return true
		}
	}
	return false
}

// forget makes the literals within a node anew when they are next used.
func (r *reader) forget(node ast.Node) {
	maps.DeleteFunc(r.made, func(e ast.Expr, _ *Expr) bool { return within(e.Pos(), node) })
}
