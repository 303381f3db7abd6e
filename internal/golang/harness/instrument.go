package harness

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
)

// A counter notes that a stretch of source ran. Stretches nest, and the
// innermost one speaks for a position.
type counter struct {
	pos, end token.Pos
	kind     kind
}

type kind int

const (
	region    kind = iota // a block, a clause or an operand
	statement             // counts towards coverage
	erred                 // the function at pos returned an error
	panicked              // the function at pos ended in a panic
)

type edit struct {
	at      token.Pos
	text    string
	dropped int // bytes of source that text replaces
}

// An instrumenter adds counters to one file, and keeps its line numbers.
type instrumenter struct {
	*Binary
	edits []edit
}

func (b *Binary) instrument(pkg *graph.Package, file *ast.File, src []byte) string {
	in := &instrumenter{Binary: b}
	for _, f := range b.spec.Watched {
		if f.Pkg == pkg && file.FileStart <= f.Decl.Pos() && f.Decl.Pos() < file.FileEnd && f.Decl.Body != nil {
			in.watch(f)
		}
	}
	ast.Inspect(file, in.visit)
	slices.SortStableFunc(in.edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	var out strings.Builder
	done := 0
	for _, e := range in.edits {
		offset := int(e.at - file.FileStart)
		out.Write(src[done:offset])
		out.WriteString(e.text)
		done = offset + e.dropped
	}
	out.Write(src[done:])
	return out.String()
}

func (in *instrumenter) insert(at token.Pos, text string) {
	in.edits = append(in.edits, edit{at: at, text: text})
}

// hit makes a counter for n, and returns the call that sets it.
func (in *instrumenter) hit(n ast.Node, k kind) string {
	in.counters = append(in.counters, counter{n.Pos(), n.End(), k})
	return fmt.Sprintf("_crossexamHit(%d)", len(in.counters)-1)
}

func (in *instrumenter) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GenDecl:
		return n.Tok == token.VAR // elsewhere, expressions must stay constant
	case *ast.FuncDecl:
		in.block(n.Body)
	case *ast.FuncLit:
		in.block(n.Body)
	case *ast.ForStmt:
		in.block(n.Body)
	case *ast.RangeStmt:
		in.block(n.Body)
	case *ast.IfStmt:
		in.block(n.Body)
		switch alternative := n.Else.(type) {
		case *ast.BlockStmt:
			in.block(alternative)
		case *ast.IfStmt:
			in.insert(alternative.Pos(), "{"+in.hit(alternative, statement)+";")
			in.insert(alternative.End(), "}")
		}
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, e := range clause.(*ast.CaseClause).List {
				if n.Tag == nil {
					in.operand(e)
				}
			}
		}
	case *ast.CaseClause:
		in.insert(n.Colon+1, in.hit(n, region)+";")
		in.statements(n.Body)
	case *ast.CommClause:
		in.insert(n.Colon+1, in.hit(n, region)+";")
		in.statements(n.Body)
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			in.operand(n.Y)
		}
	}
	return true
}

func (in *instrumenter) block(b *ast.BlockStmt) {
	if b != nil {
		in.insert(b.Lbrace+1, in.hit(b, region)+";")
		in.statements(b.List)
	}
}

func (in *instrumenter) statements(list []ast.Stmt) {
	for _, stmt := range list {
		at := stmt.Pos()
		for labelled, ok := stmt.(*ast.LabeledStmt); ok; labelled, ok = stmt.(*ast.LabeledStmt) {
			switch stmt = labelled.Stmt; stmt.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				// A break may name the label, which must stay on its statement.
			default:
				at = stmt.Pos()
			}
		}
		switch stmt := stmt.(type) {
		case *ast.EmptyStmt:
		case *ast.BlockStmt:
			in.block(stmt)
		default:
			in.insert(at, in.hit(stmt, statement)+";")
		}
	}
}

// operand counts a condition that may be skipped. The comparison is an untyped
// boolean, and so suits a condition of any boolean type.
func (in *instrumenter) operand(e ast.Expr) {
	in.insert(e.Pos(), "("+in.hit(e, region)+" != (0 != 0) && (")
	in.insert(e.End(), "))")
}

// watch notes how f ends.
func (in *instrumenter) watch(f *graph.Func) {
	check := fmt.Sprintf("if _crossexamPanicking() { %s }", in.hit(f.Decl, panicked))
	if results := f.Decl.Type.Results; results.NumFields() > 0 {
		last := results.List[len(results.List)-1]
		errorType := types.Universe.Lookup("error").Type()
		if t := f.Pkg.Info.TypeOf(last.Type); t != nil && types.Identical(t, errorType) {
			check += fmt.Sprintf(" else if %s != nil { %s }", in.nameLast(results), in.hit(f.Decl, erred))
		}
	}
	in.insert(f.Decl.Body.Lbrace+1, "defer func() { "+check+" }();")
}

// nameLast returns the name of the last result, and gives it one if need be.
func (in *instrumenter) nameLast(results *ast.FieldList) string {
	const name = "_crossexamErr"
	last := results.List[len(results.List)-1]
	if n := len(last.Names); n > 0 {
		if given := last.Names[n-1]; given.Name != "_" {
			return given.Name
		}
		in.edits = append(in.edits, edit{last.Names[n-1].Pos(), name, 1})
		return name
	}
	if !results.Opening.IsValid() {
		in.insert(last.Pos(), "(")
		defer in.insert(last.End(), ")")
	}
	for _, field := range results.List[:len(results.List)-1] {
		in.insert(field.Pos(), "_ ")
	}
	in.insert(last.Pos(), name+" ")
	return name
}
