// Package edit says which functions and statements of Go source a change wrote.
package edit

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/diff"
)

// A File pairs a changed file's paths. A path is empty on the side that lacks the file.
type File struct{ Old, New string }

// A Function is code that the change added or edited: a function, a method, or
// a variable whose value holds a function literal.
type Function struct {
	syntax.Decl
	Before     []syntax.Decl // its namesakes in the base's changed files; none if it is new
	Statements []ast.Stmt    // those that have a new line of their own
}

// IsNew reports whether the base has no function of this name.
func (f *Function) IsNew() bool { return len(f.Before) == 0 }

// Ran is the changed code that ran: statements, and the bodies of functions.
type Ran map[ast.Node]bool

// RanIn reports whether f ran.
func (f *Function) RanIn(ran Ran) bool {
	if fn := f.Func(); fn != nil {
		return ran[fn.Body]
	}
	return slices.ContainsFunc(f.Statements, func(stmt ast.Stmt) bool { return ran[stmt] })
}

// Functions compares the code of the changed files, tests aside. A function
// that was only moved, renamed, formatted or commented has not changed.
func Functions(base, head fs.FS, files []File) (changed []*Function) {
	before := map[string][]syntax.Decl{}
	var candidates []*Function
	for _, f := range files {
		old := read(base, f.Old)
		dir := path.Dir(f.New)
		if f.New == "" {
			dir = path.Dir(f.Old)
		}
		for _, d := range withBodies(old) {
			before[path.Join(dir, d.Name)] = append(before[path.Join(dir, d.Name)], d)
		}
		now := read(head, f.New)
		added := addedLines(old.Src, now.Src)
		for _, d := range withBodies(now) {
			candidates = append(candidates, &Function{Decl: d, Statements: written(d, added)})
		}
	}
	remaining := map[string]bool{}
	for _, f := range candidates {
		key := path.Join(path.Dir(f.File.Path), f.Name)
		f.Before = before[key]
		remaining[key] = true
	}
	vanished := map[string]bool{}
	for key, decls := range before {
		for _, d := range decls {
			vanished[Shape(d)] = vanished[Shape(d)] || !remaining[key]
		}
	}
	return slices.DeleteFunc(candidates, func(f *Function) bool {
		shape := Shape(f.Decl)
		same := slices.ContainsFunc(f.Before, func(d syntax.Decl) bool { return Shape(d) == shape })
		return same || f.IsNew() && vanished[shape]
	})
}

func read(tree fs.FS, name string) *syntax.File {
	if !syntax.IsCode(name) {
		return syntax.Parse(name, nil)
	}
	return syntax.Read(tree, name)
}

func withBodies(file *syntax.File) (decls []syntax.Decl) {
	for _, d := range file.Decls() {
		isFunc := d.Func() != nil && d.Func().Body != nil && d.Name != "_"
		holdsFunc := d.Kind == token.VAR && len(syntax.Statements(d.Node)) > 0
		listed := len(decls) > 0 && decls[len(decls)-1].Node == d.Node // under another of its names
		if (isFunc || holdsFunc) && !listed {
			decls = append(decls, d)
		}
	}
	return decls
}

// Shape is what stays of a declaration when it is moved, formatted or
// commented, and of a function when it is renamed: its tokens.
func Shape(d syntax.Decl) string {
	text := d.Text()
	if fn := d.Func(); fn != nil {
		text = d.File.Between(fn.Name.End(), fn.End())
	}
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	var shape strings.Builder
	for {
		switch _, kind, literal := tokens.Scan(); kind {
		case token.EOF:
			return shape.String()
		case token.SEMICOLON, token.COMMA: // these come and go with line breaks
		default:
			shape.WriteString(kind.String() + literal + " ")
		}
	}
}

func addedLines(before, after []byte) map[int]bool {
	added := map[int]bool{}
	for line := range diff.Lines(diff.Compute(before, after)) {
		if line.Op == '+' {
			added[line.New] = true
		}
	}
	return added
}

func written(d syntax.Decl, added map[int]bool) []ast.Stmt {
	return slices.DeleteFunc(syntax.Statements(d.Node), func(stmt ast.Stmt) bool {
		for line := d.File.Line(stmt.Pos()); line <= d.File.Line(syntax.HeadEnd(stmt)); line++ {
			if added[line] {
				return false
			}
		}
		return true
	})
}
