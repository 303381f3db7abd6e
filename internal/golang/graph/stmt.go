package graph

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// A walker reports to the solver what the body of one live node does.
type walker struct {
	*solver
	in   *node
	info *types.Info
}

// block walks the statements that can run, and reports whether control can
// pass their end.
func (w walker) block(list []ast.Stmt) bool {
	alive := true
	for _, stmt := range list {
		if _, target := stmt.(*ast.LabeledStmt); alive || target {
			alive = w.stmt(stmt)
		}
	}
	return alive
}

// stmt walks one statement, and reports whether the next one can run.
func (w walker) stmt(stmt ast.Stmt) bool {
	switch s := stmt.(type) {
	case *ast.BlockStmt:
		return w.block(s.List)
	case *ast.LabeledStmt:
		return w.stmt(s.Stmt)
	case *ast.ExprStmt:
		w.eval(s.X)
		return !w.neverReturns(s.X)
	case *ast.GoStmt:
		w.eval(s.Call)
	case *ast.DeferStmt:
		w.eval(s.Call)
	case *ast.IncDecStmt:
		w.eval(s.X)
	case *ast.SendStmt:
		w.eval(s.Chan)
		w.store(s.Value, slot{t: elemOf(w.typeOf(s.Chan))})
	case *ast.AssignStmt:
		w.assign(s.Lhs, s.Rhs)
	case *ast.DeclStmt:
		w.declare(s.Decl)
	case *ast.ReturnStmt:
		w.storeAll(s.Results, w.resultSlots())
		return false
	case *ast.BranchStmt:
		return false
	case *ast.IfStmt:
		return w.ifStmt(s)
	case *ast.ForStmt:
		w.stmt(s.Init)
		always, never := w.condition(s.Cond)
		if !never {
			w.stmt(s.Body)
			w.stmt(s.Post)
		}
		return !always || breaks(s.Body)
	case *ast.RangeStmt:
		w.rangeStmt(s)
	case *ast.SwitchStmt:
		return w.switchStmt(s)
	case *ast.TypeSwitchStmt:
		w.stmt(s.Init)
		if guard, ok := s.Assign.(*ast.AssignStmt); ok {
			w.eval(guard.Rhs[0])
		} else {
			w.stmt(s.Assign)
		}
		for _, clause := range s.Body.List {
			w.block(clause.(*ast.CaseClause).Body)
		}
	case *ast.SelectStmt:
		for _, clause := range s.Body.List {
			w.stmt(clause.(*ast.CommClause).Comm)
			w.block(clause.(*ast.CommClause).Body)
		}
		return len(s.Body.List) > 0
	}
	return true
}

func (w walker) ifStmt(s *ast.IfStmt) bool {
	w.stmt(s.Init)
	always, never := w.condition(s.Cond)
	afterThen := !never && w.stmt(s.Body)
	afterElse := !always && w.stmt(s.Else)
	return afterThen || afterElse
}

func (w walker) rangeStmt(s *ast.RangeStmt) {
	if keys := keyOf(w.typeOf(s.X)); keys != nil && s.Value == nil && isBasic(keys.Underlying()) {
		w.store(s.X, discard) // listing a table's names calls none of its entries
	} else {
		w.eval(s.X)
	}
	if sig, ok := w.typeOf(s.X).Underlying().(*types.Signature); ok {
		w.callValue(sig, w.at(s.X, "as an iterator"))
	}
	if n := w.prog.fixed(w.info, s.X); n == nil || n.Kind() != constant.Int || constant.Sign(n) > 0 {
		w.stmt(s.Body)
	}
}

func (w walker) switchStmt(s *ast.SwitchStmt) bool {
	w.stmt(s.Init)
	w.eval(s.Tag)
	var fellThrough, passes, hasDefault bool
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		hasDefault = hasDefault || clause.List == nil
		enters := fellThrough || clause.List == nil
		for _, e := range clause.List {
			enters = w.canMatch(s.Tag, e) || enters
		}
		fellThrough = false
		if enters {
			passes = w.block(clause.Body) || passes
			if n := len(clause.Body); n > 0 {
				last, ok := clause.Body[n-1].(*ast.BranchStmt)
				fellThrough = ok && last.Tok == token.FALLTHROUGH
			}
		}
	}
	return passes || !hasDefault || breaks(s.Body)
}

// canMatch walks a case of a switch on tag, and reports whether it can be taken.
func (w walker) canMatch(tag, e ast.Expr) bool {
	if tag == nil {
		_, never := w.condition(e)
		return !never
	}
	w.eval(e)
	a, b := w.prog.fixed(w.info, tag), w.prog.fixed(w.info, e)
	return a == nil || b == nil || a.Kind() != b.Kind() || constant.Compare(a, token.EQL, b)
}

// condition walks what can be evaluated of e, and says whether its value is fixed.
func (w walker) condition(e ast.Expr) (always, never bool) {
	if e == nil {
		return true, false
	}
	if v := w.prog.fixed(w.info, e); v != nil && v.Kind() == constant.Bool {
		return constant.BoolVal(v), !constant.BoolVal(v)
	}
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && (b.Op == token.LAND || b.Op == token.LOR) {
		always, never = w.condition(b.X)
		if b.Op == token.LAND && never || b.Op == token.LOR && always {
			return always, never
		}
		alwaysY, neverY := w.condition(b.Y)
		if b.Op == token.LAND {
			return always && alwaysY, neverY
		}
		return alwaysY, never && neverY
	}
	w.eval(e)
	return false, false
}

// breaks reports whether body has a break that may leave the statement it belongs to.
func breaks(body *ast.BlockStmt) bool {
	found := false
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		if b, ok := n.(*ast.BranchStmt); ok && b.Tok == token.BREAK {
			found = found || b.Label != nil || !slices.ContainsFunc(stack, isBreakable)
		}
		return !found
	})
	return found
}

func isBreakable(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

var exits = regexp.MustCompile(`^(os\.Exit$|runtime\.Goexit$|log\.Fatal|log\.Panic)`)

func (w walker) neverReturns(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	switch callee := w.info.Uses[nameOf(call.Fun)].(type) {
	case *types.Builtin:
		return callee.Name() == "panic"
	case *types.Func:
		return exits.MatchString(callee.FullName())
	}
	return false
}

func (w walker) declare(decl ast.Decl) {
	gen, ok := decl.(*ast.GenDecl)
	if !ok || gen.Tok != token.VAR {
		return
	}
	for _, spec := range gen.Specs {
		spec := spec.(*ast.ValueSpec)
		w.assign(slice.Map(spec.Names, func(name *ast.Ident) ast.Expr { return name }), spec.Values)
	}
}

func (w walker) assign(targets, values []ast.Expr) {
	w.storeAll(values, slice.Map(targets, w.target))
}

// target walks the left side of an assignment, and returns where the value goes.
func (w walker) target(e ast.Expr) slot {
	e = ast.Unparen(e)
	t, variable := w.typeOf(e), e
	if index, ok := e.(*ast.IndexExpr); ok {
		variable = ast.Unparen(index.X)
		w.store(index.Index, slot{t: keyOf(w.typeOf(index.X))})
	}
	name := nameOf(variable)
	if name != nil && name.Name == "_" {
		return discard
	}
	v, ok := w.info.ObjectOf(name).(*types.Var)
	// An element of a local collection may be seen through another variable.
	if !ok || variable != e && (v.Kind() != types.PackageVar && !v.IsField() || isIndexed(variable)) {
		w.eval(variable)
		return slot{t: t}
	}
	if selector, ok := variable.(*ast.SelectorExpr); ok {
		w.eval(selector.X)
	}
	return w.into(v, t, nil)
}

func isBasic(t types.Type) bool {
	_, ok := t.(*types.Basic)
	return ok
}

func isIndexed(e ast.Expr) bool {
	_, ok := e.(*ast.IndexExpr)
	return ok
}

func (w walker) resultSlots() []slot {
	var slots []slot
	if w.in.sig != nil {
		for result := range w.in.sig.Results().Variables() {
			slots = append(slots, slot{t: result.Type()})
		}
	}
	return slots
}
