package inputs

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"unicode"
)

// A dictionary holds the constants of a project.
type dictionary struct {
	hot    words // of the changed code
	code   words
	tests  words
	names  map[string]bool // the identifiers in the changed code
	fields []field         // of the tests' struct types
}

type words struct {
	texts  []string
	ints   []int64
	floats []float64
	seen   map[string]bool
}

// A field is one of a struct type, with its tag.
type field struct {
	*types.Var
	tag string
}

const maxWord = 2 << 10

func (w *words) add(value constant.Value) {
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	if w.seen[value.ExactString()] {
		return
	}
	w.seen[value.ExactString()] = true
	switch value.Kind() {
	case constant.String:
		if text := constant.StringVal(value); len(text) <= maxWord {
			w.texts = append(w.texts, text)
		}
	case constant.Int:
		if n, exact := constant.Int64Val(value); exact {
			w.ints = append(w.ints, n)
		}
	case constant.Float:
		f, _ := constant.Float64Val(value)
		w.floats = append(w.floats, f)
	}
}

// read adds the constants within a node, but not the wording of its errors. Info may lack the node.
func (w *words) read(node ast.Node, info *types.Info) {
	ast.Inspect(node, func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		value := info.Types[e].Value
		switch n := n.(type) {
		case *ast.ImportSpec:
			return false
		case *ast.CallExpr:
			if name := types.ExprString(n.Fun); isWording(name) {
				return false
			}
		case *ast.BasicLit:
			value = constant.MakeFromLiteral(n.Value, n.Kind, 0)
			if r, ok := constant.Int64Val(constant.ToInt(value)); n.Kind == token.CHAR && ok {
				w.add(constant.MakeString(string(rune(r))))
			}
		}
		if value != nil {
			w.add(value)
		}
		return true
	})
}

func isWording(function string) bool {
	isTests := strings.HasPrefix(function, "t.") && function != "t.Run" && function != "t.Setenv"
	return isTests || function == "errors.New" || function == "fmt.Errorf" || function == "panic"
}

func (v *Vocabulary) readWords() {
	d := &v.words
	d.names = map[string]bool{}
	for _, node := range v.Changed {
		for n := range ast.Preorder(node) {
			if name, ok := n.(*ast.Ident); ok {
				d.names[name.Name] = true
			}
		}
		info := &types.Info{}
		for _, pkg := range v.Program.Packages {
			for _, file := range pkg.Files {
				if contains(file, node) {
					info = pkg.Info
				}
			}
		}
		d.hot.read(node, info)
	}
	for _, pkg := range v.Packages {
		for _, file := range pkg.Files {
			d.code.read(file, pkg.Info)
		}
	}
	for _, text := range v.Texts {
		d.tests.add(constant.MakeString(text))
	}
	for _, tests := range v.tests {
		for _, file := range tests.Files {
			d.tests.read(file, tests.Info)
		}
	}
	for _, t := range v.types {
		if fields, ok := t.Underlying().(*types.Struct); ok && v.isTestType(t) {
			for i := range fields.NumFields() {
				if f := fields.Field(i); f.Exported() && v.knows(f.Type()) {
					d.fields = append(d.fields, field{f, fields.Tag(i)})
				}
			}
		}
	}
}

// contains reports whether a file holds a top-level declaration. Positions cannot
// tell, since those of the base's files mean something else.
func contains(file *ast.File, node ast.Node) (found bool) {
	ast.Inspect(file, func(n ast.Node) bool {
		found = found || n == node
		_, isGroup := n.(*ast.GenDecl)
		return n == file || isGroup
	})
	return found
}

// isTestType reports whether t has no name, or one that a test gave it.
func (v *Vocabulary) isTestType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return !ok || v.inTest(named.Obj())
}

// tokens cuts a text into words, runs of spaces, and single other characters.
func tokens(text string) (all []string) {
	class := func(r rune) int {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
			return 1
		case r == ' ':
			return 2
		}
		return 0
	}
	start, last := 0, 0
	for i, r := range text {
		if i > 0 && (class(r) != last || last == 0) {
			all = append(all, text[start:i])
			start = i
		}
		last = class(r)
	}
	return append(all, text[start:])
}
