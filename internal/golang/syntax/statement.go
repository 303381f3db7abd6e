package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
)

// Statements returns the statements within node that do something by
// themselves, in order: not blocks, clauses or labels, but what these hold.
func Statements(node ast.Node) (all []ast.Stmt) {
	for n := range ast.Preorder(node) {
		for _, stmt := range held(n) {
			switch stmt := Unlabel(stmt).(type) {
			case nil, *ast.CaseClause, *ast.CommClause, *ast.BlockStmt, *ast.EmptyStmt:
			default:
				all = append(all, stmt)
			}
		}
	}
	slices.SortFunc(all, func(a, b ast.Stmt) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return all
}

func held(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	case *ast.IfStmt:
		return []ast.Stmt{n.Else}
	}
	return nil
}

// Unlabel returns a statement without its labels.
func Unlabel(stmt ast.Stmt) ast.Stmt {
	if labelled, ok := stmt.(*ast.LabeledStmt); ok {
		return Unlabel(labelled.Stmt)
	}
	return stmt
}

// HeadEnd returns where a statement's own text ends: at the first block inside
// it, or else at its end.
func HeadEnd(stmt ast.Stmt) token.Pos {
	for n := range ast.Preorder(stmt) {
		if block, ok := n.(*ast.BlockStmt); ok {
			return block.Lbrace
		}
	}
	return stmt.End()
}
