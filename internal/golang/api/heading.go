package api

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// MayBreak reports, without types, whether the changed files remove or alter
// something that importers can see. It spares most changes the cost of [Load].
func MayBreak(base, head fs.FS, changed []string) bool {
	var before []heading
	after := map[heading]bool{}
	for _, name := range changed {
		if syntax.IsCode(name) && !syntax.Ignored(name) {
			before = append(before, headings(syntax.Read(base, name))...)
			for _, h := range headings(syntax.Read(head, name)) {
				after[h] = true
			}
		}
	}
	hidden := map[string]bool{}
	for _, h := range before {
		switch {
		case after[h]:
		case h.isPublic():
			return true
		case h.ofType:
			hidden[h.owner] = true
		}
	}
	return len(hidden) > 0 && exposes(base, hidden)
}

// exposes reports whether a public declaration mentions one of the types, at
// any remove. It goes by names alone, and so errs towards yes.
func exposes(tree fs.FS, names map[string]bool) bool {
	files := slices.DeleteFunc(syntax.Walk(tree, "."), func(name string) bool { return !syntax.IsCode(name) })
	for queue := slices.Sorted(maps.Keys(names)); len(queue) > 0; queue = queue[1:] {
		mention := regexp.MustCompile(`\b` + regexp.QuoteMeta(queue[0]) + `\b`)
		for _, name := range files {
			src, _ := fs.ReadFile(tree, name)
			if !bytes.Contains(src, []byte(queue[0])) {
				continue
			}
			for _, h := range headings(syntax.Parse(name, src)) {
				switch {
				case !mention.MatchString(h.text):
				case h.isPublic():
					return true
				case h.ofType && !names[h.owner]:
					names[h.owner] = true
					queue = append(queue, h.owner)
				}
			}
		}
	}
	return false
}

// A heading is one fact that a package's users may rely on, as the source spells it.
type heading struct {
	dir, builds string
	owner       string // the declaration; for a method or a field, its type
	ofType      bool
	text        string
}

func (h heading) isPublic() bool {
	return token.IsExported(h.owner) && !slices.Contains(strings.Split(h.dir, "/"), "internal")
}

func headings(file *syntax.File) (all []heading) {
	if file.Name.Name == "main" {
		return nil
	}
	h := heading{dir: path.Dir(file.Path)}
	if syntax.Constrained(file.File, file.Path) {
		h.builds = file.Path + file.Between(file.FileStart, file.Package)
	}
	for _, d := range file.Decls() {
		h.owner, _, h.ofType = strings.Cut(d.Name, ".")
		h.ofType = d.Kind == token.TYPE || h.ofType && d.Kind == token.FUNC
		for _, h.text = range facts(d) {
			all = append(all, h)
		}
	}
	return all
}

func facts(d syntax.Decl) []string {
	switch node := d.Node.(type) {
	case *ast.FuncDecl:
		if node.Name.IsExported() {
			return []string{d.File.Between(node.Pos(), node.Type.End())}
		}
	case *ast.ValueSpec:
		if strings.Contains(d.File.Text(d.Top), "iota") { // its value depends on its place
			return []string{fmt.Sprint(d.Text(), slices.Index(d.Top.(*ast.GenDecl).Specs, ast.Spec(node)))}
		}
		return []string{d.Text()}
	case *ast.TypeSpec:
		if fields, ok := node.Type.(*ast.StructType); ok {
			return append(structFacts(fields), d.File.Between(node.Pos(), fields.Pos()))
		}
		return []string{d.Text()}
	}
	return nil
}

var incomparable = regexp.MustCompile(`^(\[\]|map\[|func\(|\[0\]func)`)

// structFacts has one for each field that is exported or embedded, so that to add a field alters none.
func structFacts(t *ast.StructType) (facts []string) {
	seemsComparable := true
	for _, field := range t.Fields.List {
		typ := types.ExprString(field.Type)
		seemsComparable = seemsComparable && !incomparable.MatchString(typ)
		if len(field.Names) == 0 || slices.ContainsFunc(field.Names, (*ast.Ident).IsExported) {
			facts = append(facts, fmt.Sprint(field.Names, " ", typ))
		}
	}
	if seemsComparable {
		facts = append(facts, "==")
	}
	return facts
}
