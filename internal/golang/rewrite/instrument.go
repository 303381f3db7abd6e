package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
)

// A Counter notes that a stretch of source ran.
type Counter struct {
	Node ast.Node
	Kind Kind
}

// A Kind says what a counter's node is, and what happened to it.
type Kind int

// The kinds of counter.
const (
	Region    Kind = iota // a block, a clause or an operand was entered
	Statement             // a statement started
	Erred                 // a function returned an error
	Panicked              // a function ended in a panic
)

// An Instrumenter adds counters to the files of one program.
type Instrumenter struct {
	ByTest   bool      // hits will name the test, where tests are labelled
	Trace    string    // the file for hits; it is compiled in, since a test may start itself with no environment
	Counters []Counter // by number

	emptiable []*ast.FuncDecl
}

// A Plan says what to add to one file.
type Plan struct {
	Counts    func(ast.Node) bool // chooses among statements and regions; nil means all
	Watched   []Watch
	Emptiable []*ast.FuncDecl // none of the watched; see [Instrumenter.Emptying]
}

// A Watch asks for counters of how a function ends.
type Watch struct {
	Func         *ast.FuncDecl
	ReturnsError bool // as its last result
}

// File returns src, which is the text of file, with what the plan asks for. Its
// package also needs [Instrumenter.Runtime].
func (in *Instrumenter) File(file *ast.File, src []byte, plan Plan) []byte {
	f := &instrumenter{Instrumenter: in, counts: plan.Counts}
	for _, w := range plan.Watched {
		f.watch(w)
	}
	for _, fn := range plan.Emptiable {
		in.emptiable = append(in.emptiable, fn)
		f.nameResults(fn, "_") // so that a bare return gives zero values, whatever their types
		f.insert(fn.Body.Lbrace+1, fmt.Sprintf("if _crossexamEmpty == %d { return };", len(in.emptiable)))
	}
	ast.Inspect(file, f.visit)
	return f.apply(file, src)
}

// An instrumenter works on one file.
type instrumenter struct {
	*Instrumenter
	edits
	counts func(ast.Node) bool
}

// hit makes a counter for n, and returns the call that sets it.
func (in *instrumenter) hit(n ast.Node, kind Kind) string {
	in.Counters = append(in.Counters, Counter{n, kind})
	return fmt.Sprintf("_crossexamHit(%d)", len(in.Counters)-1)
}

func (in *instrumenter) wants(n ast.Node) bool { return in.counts == nil || in.counts(n) }

// count puts a counter for n, as a statement, at a place.
func (in *instrumenter) count(at token.Pos, n ast.Node, kind Kind) {
	if in.wants(n) {
		in.insert(at, in.hit(n, kind)+";")
	}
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
			in.insert(alternative.Pos(), "{")
			in.count(alternative.Pos(), alternative, Statement)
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
		in.count(n.Colon+1, n, Region)
		in.statements(n.Body)
	case *ast.CommClause:
		in.count(n.Colon+1, n, Region)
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
		in.count(b.Lbrace+1, b, Region)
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
			in.count(at, stmt, Statement)
		}
	}
}

// operand counts a condition that may be skipped. The comparison is an untyped
// boolean, and so suits a condition of any boolean type.
func (in *instrumenter) operand(e ast.Expr) {
	if in.wants(e) {
		in.insert(e.Pos(), "("+in.hit(e, Region)+" != (0 != 0) && (")
		in.insert(e.End(), "))")
	}
}

// watch notes how a function ends.
func (in *instrumenter) watch(w Watch) {
	check := fmt.Sprintf("if _crossexamPanicking() { %s }", in.hit(w.Func, Panicked))
	if w.ReturnsError {
		check += fmt.Sprintf(" else if %s != nil { %s }", in.nameResults(w.Func, "_crossexamErr"), in.hit(w.Func, Erred))
	}
	in.insert(w.Func.Body.Lbrace+1, "defer func() { "+check+" }();")
}

// nameResults gives a name to each result that has none: to the last the one
// given, and to the others _. It returns what the last is called.
func (in *instrumenter) nameResults(fn *ast.FuncDecl, name string) string {
	results := fn.Type.Results
	if results.NumFields() == 0 {
		return ""
	}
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
