package inputs

import (
	"go/ast"
	"go/token"
	"go/types"
)

func withoutAddress(e ast.Expr) ast.Expr {
	if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return ast.Unparen(unary.X)
	}
	return e
}

// resolve follows variables and the fields of tables to the source of a value.
// It returns nil for a field that its row leaves out.
func (r *reader) resolve(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if source := r.sourceOf(r.info.Uses[e]); source != nil && !r.reading[e] {
			r.reading[e] = true
			defer delete(r.reading, e)
			return r.resolve(source)
		}
	case *ast.SelectorExpr:
		whole := r.resolve(e.X)
		if row, ok := withoutAddress(whole).(*ast.CompositeLit); ok && r.made[whole] == nil {
			if value, isField := r.fieldIn(row, r.info.Uses[e.Sel]); isField {
				return r.resolve(value)
			}
		}
	case *ast.IndexExpr:
		if table, ok := r.resolve(e.X).(*ast.CompositeLit); ok && r.made[table] == nil && len(table.Elts) > 0 {
			if _, isPair := table.Elts[0].(*ast.KeyValueExpr); !isPair && r.info.Types[e.Index].Value == nil {
				r.rows = max(r.rows, len(table.Elts))
				return table.Elts[r.row%len(table.Elts)]
			}
		}
	}
	return ast.Unparen(e)
}

// sourceOf returns what a variable of a test was given, if that has not been read yet.
func (r *reader) sourceOf(obj types.Object) ast.Expr {
	if _, isVar := obj.(*types.Var); !isVar {
		return nil
	}
	if _, known := r.bound[obj]; !known && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() && r.v.inTest(obj) {
		r.bound[obj] = binding{}
		if spec, ok := r.v.declarationOf(obj).(*ast.ValueSpec); ok && len(spec.Values) > 0 {
			r.bound[obj] = binding{source: spec.Values[0]}
		}
	}
	return r.bound[obj].source
}

func (r *reader) fieldIn(row *ast.CompositeLit, field types.Object) (value ast.Expr, isField bool) {
	t := r.info.TypeOf(row)
	if t == nil || field == nil || fieldOf(pointee(t), field.Name()) != field {
		return nil, false
	}
	for i, element := range row.Elts {
		if f, value := r.element(pointee(t), i, element); f == field {
			return value, true
		}
	}
	return nil, true
}

// element returns the field that element i of a struct literal sets, and its value.
func (r *reader) element(t types.Type, i int, element ast.Expr) (*types.Var, ast.Expr) {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return fieldOf(t, types.ExprString(pair.Key)), pair.Value
	}
	if fields := t.Underlying().(*types.Struct); i < fields.NumFields() {
		return fields.Field(i), element
	}
	return nil, nil
}
