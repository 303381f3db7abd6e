package stub

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

var (
	idleName = regexp.MustCompile(`(?:^|\.)(?i:no_?op|nop|discard|null|dummy|fake|mock|always|never|ignore|zero)` +
		`(?:[^a-z]|$)|[a-z](Noop|NoOp|Nop)|(?i:unimplemented|notimplemented|unsupported)`)
	idleComment = regexp.MustCompile(`(?i)\bno-?op\b|do(es)? nothing|nothing to do|\bdeprecated:|` +
		`(intentionally|deliberately) (left )?(empty|blank)`)
	todoComment   = regexp.MustCompile(`\b(TODO|FIXME)\b|(?i:not (yet )?implemented)`)
	idleStatement = regexp.MustCompile(`^(return\b|var |_\b|s?log\.|fmt\.Print)`)
)

// Declared reports whether the name or the comments of d say that it is meant to do nothing.
func Declared(d syntax.Decl) bool {
	return idleName.MatchString(d.Name) || idleComment.MatchString(comments(d))
}

// NewlyDeclared is [Declared] for a function that used to work. What its comments
// said even then, such as "a no-op if it is closed", was about that work.
func NewlyDeclared(before, after syntax.Decl) bool {
	saysSo := func(line string) bool {
		return idleComment.MatchString(line) && !strings.Contains(comments(before), line)
	}
	return idleName.MatchString(after.Name) || slices.ContainsFunc(strings.Split(comments(after), "\n"), saysSo)
}

// Unfinished reports whether a comment on d, or in it, says that work is left.
func Unfinished(d syntax.Decl) bool { return todoComment.MatchString(comments(d)) }

func comments(d syntax.Decl) string {
	text := d.Func().Doc.Text()
	for _, group := range d.File.Comments {
		if line := d.File.Line(group.Pos()); d.Line() <= line && line <= d.EndLine() {
			text += group.Text()
		}
	}
	return text
}

// Dictated reports whether f has to exist even with nothing to do. It stands in
// for another platform's, fills out an interface, is a callback or an HTTP
// handler, or works on its type arguments alone.
func Dictated(prog *graph.Program, f *graph.Func) bool {
	sig := f.Obj.Signature()
	params := slices.Collect(sig.Params().Variables())
	isNamed := func(v *types.Var) bool { return v.Name() != "" && v.Name() != "_" }
	isGeneric := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	isHandler := len(params) > 0 && params[0].Type().String() == "net/http.ResponseWriter"
	return f.Constrained || isHandler || isGeneric && !slices.ContainsFunc(params, isNamed) ||
		prog.FillsInterface(f) || prog.UsedAsValue(f)
}

// MayBeGutted reports, without types, whether an edit could have made a stub of
// a function that did something. It spares most edits the cost of asking [Of].
func MayBeGutted(before, after syntax.Decl) bool {
	if before.Func() == nil || looksIdle(before, isLiteral) || saysUnimplemented(before) {
		return false
	}
	return looksIdle(after, isPlain) || saysUnimplemented(after) || Unfinished(after) && !Unfinished(before)
}

// looksIdle reports whether d only declares, discards, logs, and returns values of one sort.
func looksIdle(d syntax.Decl, isTrivial func(ast.Expr) bool) bool {
	works := func(stmt ast.Stmt) bool { return !idleStatement.MatchString(d.File.Text(stmt)) }
	return !slices.ContainsFunc(d.Func().Body.List, works) && returnsOnly(d.Func(), isTrivial)
}

func isLiteral(e ast.Expr) bool {
	_, isName := e.(*ast.Ident)
	return isZero(e) || types.ExprString(e) == "true" || isPlain(e) && !isName
}

// saysUnimplemented reports whether the last statement of d holds a placeholder.
func saysUnimplemented(d syntax.Decl) bool {
	body := d.Func().Body.List
	if len(body) == 0 {
		return false
	}
	return slices.ContainsFunc(strings.Split(d.File.Text(body[len(body)-1]), `"`), placeholder.MatchString)
}
