package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/panel"
)

// A function is one that the change added or edited.
type function struct {
	name   string // "Total" or "Cart.Total"
	path   string
	file   *sourceFile
	decl   *ast.FuncDecl
	isNew  bool
	marked bool // it has a finding
}

// The stubs witness vouches for no file: it does not look for what is wrong
// with code that does something.
func examineStubs(ctx context.Context, q *inquiry) error {
	funcs := q.changedFunctions()
	if len(funcs) == 0 {
		return nil
	}
	head, modules, err := q.openHead(ctx)
	if err != nil {
		return err
	}
	var built []*function
	var pkgs []*scope.Package
	for _, m := range modules {
		own := slices.DeleteFunc(slices.Clone(funcs), func(f *function) bool {
			p := m.Package(path.Dir(f.path))
			return p == nil || !slices.Contains(p.Own, f.path)
		})
		if err := q.judgeNew(ctx, head, m, modules, own); err != nil {
			return err
		}
		built, pkgs = append(built, own...), append(pkgs, m.Affected()...)
	}
	return q.tryEmptying(ctx, head, pkgs, built)
}

// changedFunctions compares the functions of the changed files. One that was
// only moved or renamed has not changed.
func (q *inquiry) changedFunctions() (funcs []*function) {
	bodies := map[string][]string{} // by directory and name
	var old, candidates []*function
	for _, f := range q.Files {
		if isCode(f.OldPath) {
			old = append(old, functionsOf(parse(q.Base, f.OldPath), f.Path)...)
		}
		if isCode(f.Path) && f.Exempt == "" && !strings.Contains("/"+f.Path, "/vendor/") {
			candidates = append(candidates, functionsOf(parse(q.Head, f.Path), f.Path)...)
		}
	}
	remain, vanished := map[string]bool{}, map[string]bool{}
	for _, f := range candidates {
		remain[f.key()] = true
	}
	for _, f := range old {
		bodies[f.key()] = append(bodies[f.key()], f.body())
		if !remain[f.key()] {
			vanished[f.shape()] = true
		}
	}
	for _, f := range candidates {
		f.isNew = len(bodies[f.key()]) == 0
		if !slices.Contains(bodies[f.key()], f.body()) && (!f.isNew || !vanished[f.shape()]) {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

func functionsOf(file *sourceFile, name string) (funcs []*function) {
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if ok && fn.Body != nil && fn.Name.Name != "_" && (fn.Recv != nil || fn.Name.Name != "init" && fn.Name.Name != "main") {
			funcs = append(funcs, &function{name: graph.FuncName(fn), path: name, file: file, decl: fn})
		}
	}
	return funcs
}

func (f *function) key() string  { return path.Join(path.Dir(f.path), f.name) }
func (f *function) body() string { return strings.Join(strings.Fields(f.file.text(f.decl.Body)), " ") }
func (f *function) line() int    { return f.file.position(f.decl.Pos()).Line }

// shape is what stays of a function that is moved or renamed.
func (f *function) shape() string { return f.file.text(f.decl.Type.Params) + f.body() }

func (q *inquiry) mark(f *function, finding panel.Finding) {
	f.marked = true
	finding.Title, finding.File, finding.Line, finding.Location = f.name+" "+finding.Title, f.path, f.line(), f.name
	q.Find(f.name, finding)
}

// judgeNew rules on the new functions among funcs, which are of module m.
func (q *inquiry) judgeNew(ctx context.Context, head *scope.Tree, m *scope.Module, modules []*scope.Module, funcs []*function) error {
	if !slices.ContainsFunc(funcs, func(f *function) bool { return f.isNew }) {
		return nil
	}
	// Export data would mean compiling the tree's vendored code outside the sandbox.
	prog, err := graph.Load(ctx, head.Path(m.Dir), &graph.Options{Flags: q.flags.build, Env: m.Env, FromSource: q.opts.Sandbox})
	if err != nil {
		return fmt.Errorf("loading the module in %s: %w", m.Dir, err)
	}
	q.Ran("Looked for stubs, and followed calls to the new functions of %s.", path.Join(m.Dir, "go.mod"))
	outside, commands := prog.FromOutside(), prog.FromCommands()
	// A caller may be hidden in what does not build, or in another module of the tree.
	complete := !slices.ContainsFunc(prog.Packages, func(p *graph.Package) bool { return p.Err != nil })
	alone := len(modules) == 1
	hasCommand := slices.ContainsFunc(prog.Funcs(), func(g *graph.Func) bool { return g.IsMain() && !isExample(g.File) })
	if !complete {
		q.Note("Not all of %s builds, so a function that seems unreachable is only suspected.", path.Join(m.Dir, "go.mod"))
	}
	for _, g := range prog.Funcs() {
		i := slices.IndexFunc(funcs, func(f *function) bool { return f.isNew && f.name == g.Name && f.path == path.Join(m.Dir, g.File) })
		if i < 0 || g.Obj == nil || g.Pkg.Err != nil || servesTests(g.Pkg) {
			continue
		}
		switch f := funcs[i]; {
		case f.isStub() && !meantToBeIdle(f, g, prog):
			q.mark(f, panel.Finding{
				Rule: RuleStub, Severity: panel.Medium, Title: "is a stub: it ignores its inputs and does nothing", Evidence: f.file.text(f.decl),
				Fix: `Implement it. If it is meant to do nothing, say "no-op" in its comment.`,
			})
		case outside.Of(g) == graph.Unreachable:
			q.mark(f, panel.Finding{
				Rule: RuleOrphan, Severity: panel.Low, Suspected: !complete || !alone && g.Obj.Exported() && g.Pkg.Name != "main",
				Title: "is new, and no code but tests can reach it", Fix: "Call it, or remove it.",
				Evidence: "No path of calls leads to it from a command, or from anything that another module can import.",
			})
		case hasCommand && g.Importable() && commands.Of(g) == graph.Unreachable && len(outside.Sites(g)) == 0:
			q.mark(f, panel.Finding{
				Rule: RuleUncalled, Severity: panel.Low, Suspected: true, Title: "is new, and no code of the module but tests calls it",
				Evidence: "The module has commands, and none of them reaches it. Another module could import it.",
			})
		}
	}
	return nil
}

// servesTests reports whether a package is made for tests to call.
func servesTests(p *graph.Package) bool {
	if p.Name == "main" {
		return false
	}
	return testSupport.MatchString(p.Dir) || slices.ContainsFunc(p.Files, func(f *ast.File) bool {
		return slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"testing"` })
	})
}

func isExample(file string) bool { return exampleDir.MatchString(file) }
