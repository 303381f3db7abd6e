package probe

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

func (p *prober) exists(_ context.Context, c contract.Criterion) Check {
	var checks []Check
	for _, name := range c.Exists.Files {
		if !p.head.has(clean(name)) {
			checks = append(checks, fail("%s does not exist", name))
		}
	}
	switch {
	case len(checks) > 0:
		return all(checks...)
	case len(c.Exists.Symbols) == 0 && len(c.Exists.Files) > 0:
		return pass("found %s", some(c.Exists.Files))
	}
	decls, err := p.declarations(c.Exists.Files)
	if err != nil && len(c.Exists.Files) > 0 {
		return fromError(err)
	}
	for _, name := range c.Exists.Symbols {
		switch found := matching(decls, name); {
		case len(found) > 0:
			checks = append(checks, checkSignature(found, c.Exists.Signature))
		case err != nil:
			checks = append(checks, fromError(err))
		case !p.contract.IsGo() || len(decls) == 0 && !p.coversGo(c.Exists.Files):
			checks = append(checks, unknown("only Go declarations can be parsed; use a command to look for %s", name))
		default:
			place := cmp.Or(some(c.Exists.Files), "the tree")
			checks = append(checks, fail("%s is not declared in %s%s", name, place, suggest(name, decls)))
		}
	}
	return all(checks...)
}

// coversGo reports whether there is a Go file at or below one of paths.
func (p *prober) coversGo(paths []string) bool {
	if len(paths) == 0 {
		return len(p.head.modules(".")) > 0
	}
	return slices.ContainsFunc(paths, func(name string) bool {
		return slices.ContainsFunc(syntax.Walk(p.head.FS, clean(name)), syntax.IsGo)
	})
}

func checkSignature(found []declaration, signature string) Check {
	var checks []Check
	want := parseSignature(signature)
	for _, d := range found {
		at := fmt.Sprintf("%s:%d", d.file, d.line)
		switch {
		case signature == "":
			checks = append(checks, pass("%s is declared at %s", d.name, at))
		case want == nil:
			return unknown("the signature %q is not a Go type; write it like func(string) error", signature)
		case d.typ == nil:
			checks = append(checks, unknown("%s is declared at %s without a type to compare", d.name, at))
		case shape(d.typ) == shape(want):
			checks = append(checks, pass("%s is declared at %s as %s", d.name, at, shape(d.typ)))
		default:
			checks = append(checks, fail("%s at %s is %s, not %s", d.name, at, shape(d.typ), shape(want)))
		}
	}
	return all(checks...)
}

// parseSignature reads a type, or a function's heading with or without "func",
// its receiver and its name. It returns nil for anything else.
func parseSignature(text string) ast.Expr {
	e, err := parser.ParseExpr(text)
	if fn, ok := e.(*ast.FuncType); ok && err == nil {
		return fn
	}
	bare := strings.TrimPrefix(strings.TrimSpace(text), "func")
	for _, heading := range []string{text, "func _" + bare, "func " + text} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; "+heading, parser.SkipObjectResolution)
		if err == nil && len(file.Decls) == 1 {
			if fn, ok := file.Decls[0].(*ast.FuncDecl); ok {
				return fn.Type
			}
		}
	}
	if err != nil {
		return nil
	}
	return e
}

// shape prints a type without the names of parameters and results, which it removes.
func shape(t ast.Expr) string {
	for n := range ast.Preorder(t) {
		if fn, ok := n.(*ast.FuncType); ok {
			unname(fn.Params)
			unname(fn.Results)
		}
	}
	text := types.ExprString(t)
	if fn, ok := t.(*ast.FuncType); ok && fn.TypeParams != nil {
		var params []string
		for _, field := range fn.TypeParams.List {
			for _, name := range field.Names {
				params = append(params, name.Name+" "+types.ExprString(field.Type))
			}
		}
		text = "func[" + strings.Join(params, ", ") + "]" + strings.TrimPrefix(text, "func")
	}
	return strings.ReplaceAll(text, "interface{}", "any")
}

func unname(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var list []*ast.Field
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			list = append(list, &ast.Field{Type: field.Type})
		}
	}
	fields.List = list
}
