package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"path"
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/stub"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
)

// The stubs witness vouches for no file: it does not look for what is wrong
// with code that does something.
func examineStubs(ctx context.Context, r *review) error {
	if !slices.ContainsFunc(r.changed, syntax.IsCode) {
		return nil
	}
	head, modules, err := r.openHead(ctx)
	if err != nil {
		return err
	}
	funcs, err := r.changedFunctions(ctx, head, modules)
	if err != nil {
		return err
	}
	funcs = slices.DeleteFunc(slices.Clone(funcs), func(f *edit.Function) bool {
		return f.Func() == nil || f.Name == "init" || f.Name == "main"
	})
	for _, m := range modules {
		own := slices.DeleteFunc(slices.Clone(funcs), func(f *edit.Function) bool {
			return !f.IsNew() || m.Package(path.Dir(f.File.Path)) == nil
		})
		if err := r.judgeNew(ctx, head, m, modules, own); err != nil {
			return err
		}
	}
	r.tryEmptying(ctx, slices.DeleteFunc(funcs, func(f *edit.Function) bool {
		return slices.Contains(r.accused, f) || stub.IsEmpty(f.Func())
	}))
	return nil
}

// accuse reports a finding about a function, whose name is put before the title.
func (r *review) accuse(f *edit.Function, finding panel.Finding) {
	finding.ID = f.Name
	finding.Title = f.Name + " " + finding.Title
	finding.Location = f.Name
	finding.File, finding.Line = f.File.Path, f.Line()
	r.Report(finding)
	r.accused = append(r.accused, f)
}

// judgeNew rules on the new functions among funcs, which are of module m.
func (r *review) judgeNew(ctx context.Context, head *scope.Tree, m *scope.Module, modules []*scope.Module, funcs []*edit.Function) error {
	if len(funcs) == 0 {
		return nil
	}
	prog, err := graph.Load(ctx, head.Path(m.Dir), graph.Options{Go: head.Go(m)})
	if err != nil {
		return fmt.Errorf("loading the module in %s: %w", m.Dir, err)
	}
	r.Ran("Looked for stubs, and followed calls to the new functions of %s.", path.Join(m.Dir, "go.mod"))
	outside, commands := prog.FromOutside(), prog.FromCommands()
	// A caller may be hidden in what does not build, or in another module of the tree.
	complete := !slices.ContainsFunc(prog.Packages, func(p *graph.Package) bool { return p.Err != nil })
	alone := len(modules) == 1
	hasCommand := slices.ContainsFunc(prog.Funcs(), func(g *graph.Func) bool { return g.IsMain() && !isExample(g.File) })
	if !complete {
		r.Note("Not all of %s builds, so a function that seems unreachable is only suspected.", path.Join(m.Dir, "go.mod"))
	}
	for _, g := range prog.Funcs() {
		i := slices.IndexFunc(funcs, func(f *edit.Function) bool { return f.Name == g.Name && f.File.Path == path.Join(m.Dir, g.File) })
		if i < 0 || g.Obj == nil || g.Pkg.Err != nil || servesTests(g.Pkg) {
			continue
		}
		switch f, kind := funcs[i], stub.Of(prog, g, false); {
		case kind != stub.None && kind != stub.Canned && !stub.Declared(g) && !stub.Dictated(prog, g):
			r.accuse(f, panel.Finding{
				Rule: RuleStub, Severity: panel.Medium, Title: "is a stub: " + kind.String(), Evidence: f.Text(),
				Fix: `Implement it. If it is meant to do nothing, say "no-op" in its comment.`,
			})
		case outside.Of(g) == graph.Unreachable:
			r.accuse(f, panel.Finding{
				Rule: RuleOrphan, Severity: panel.Low, Suspected: !complete || !alone && g.Obj.Exported() && g.Pkg.Name != "main",
				Title: "is new, and no code but tests can reach it", Fix: "Call it, or remove it.",
				Evidence: "No path of calls leads to it from a command, or from anything that another module can import.",
			})
		case hasCommand && g.Importable() && commands.Of(g) == graph.Unreachable && len(outside.Sites(g)) == 0:
			r.accuse(f, panel.Finding{
				Rule: RuleUncalled, Severity: panel.Low, Suspected: true, Title: "is new, and no code of the module but tests calls it",
				Evidence: "The module has commands, and none of them reaches it. Another module could import it.",
			})
		}
	}
	return nil
}

var (
	testSupport = regexp.MustCompile(`(^|/)(test\w*|\w*(test|testing|testutils?)|mocks?|fakes?)(/|$)`)
	exampleDir  = regexp.MustCompile(`(^|/)_?examples?/`)
)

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
