package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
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
		if err := r.judgeFunctions(ctx, head, m, funcs); err != nil {
			return err
		}
	}
	r.findAPIBreaks(ctx, head)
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

// judgeFunctions rules on those of funcs that are in m, and are new or may have been gutted.
func (r *review) judgeFunctions(ctx context.Context, head *scope.Tree, m *scope.Module, funcs []*edit.Function) error {
	suspects := map[[2]string]*edit.Function{} // by file and name
	for _, f := range funcs {
		if m.Package(path.Dir(f.File.Path)) != nil && (f.IsNew() || stub.MayBeGutted(f.Before[0], f.Decl)) {
			suspects[[2]string{f.File.Path, f.Name}] = f
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	prog, err := graph.Load(ctx, head.Dir, graph.Options{Go: head.Go(m)})
	if err != nil {
		return fmt.Errorf("loading the module in %s: %w", m.Dir, err)
	}
	r.Ran("Looked for stubs, and followed calls to the new functions of %s.", path.Join(m.Dir, "go.mod"))
	added := map[*graph.Func]*edit.Function{}
	for _, g := range prog.Funcs() {
		f := suspects[[2]string{g.File, g.Name}]
		if f == nil || g.Obj == nil || g.Pkg.Err != nil || servesTests(g.Pkg) {
			continue
		}
		if finding, isStub := stubFinding(prog, f, g); isStub {
			r.accuse(f, finding)
		} else if f.IsNew() {
			added[g] = f
		}
	}
	r.findOrphans(prog, m, added)
	return nil
}

// stubFinding fails a function that has no reason to be a stub. One that may
// have a reason is a note if it admits to being unfinished, or used to work.
func stubFinding(prog *graph.Program, f *edit.Function, g *graph.Func) (panel.Finding, bool) {
	kind := stub.Of(prog, g, false)
	wasOnItsWayOut := !f.IsNew() && stub.Declared(f.Before[0]) && stub.Unfinished(f.Before[0])
	admitted := kind == stub.Refuses || kind == stub.Panics || stub.Unfinished(f.Decl) && !wasOnItsWayOut
	if kind == stub.None || kind == stub.Canned && !admitted {
		return panel.Finding{}, false
	}
	finding := panel.Finding{
		Rule: RuleStub, Severity: panel.Medium, Title: "is a stub: " + kind.String(), Evidence: f.Text(),
		Fix: `Implement it. If it is meant to do nothing, say "no-op" in its comment.`,
	}
	switch {
	case f.IsNew() && stub.Declared(f.Decl), !f.IsNew() && stub.NewlyDeclared(f.Before[0], f.Decl):
		finding.Suspected = true
		return finding, stub.Unfinished(f.Decl)
	case !f.IsNew():
		finding.Title = "has become a stub: " + kind.String()
		finding.Suspected = !admitted || kind == stub.Canned
	case kind == stub.Canned || isGeneratedMarker(f, kind) || kind != stub.Panics && stub.Dictated(prog, g):
		finding.Suspected = true
		return finding, admitted
	}
	return finding, true
}

// isGeneratedMarker recognises a method such as ProtoMessage, whose interface the module may never import.
// Anyone can call a file generated, so that excuses no other stub.
func isGeneratedMarker(f *edit.Function, kind stub.Kind) bool {
	fn := f.Func()
	return ast.IsGenerated(f.File.File) && kind == stub.Empty && fn.Recv != nil && fn.Type.Params.NumFields() == 0
}

var testSupport = regexp.MustCompile(`(^|/)(test\w*|\w*(test|testing|testutils?)|mocks?|fakes?)(/|$)`)

// servesTests reports whether a package is made for tests to call.
func servesTests(p *graph.Package) bool {
	isTesting := func(imported *types.Package) bool { return imported.Path() == "testing" }
	return p.Name != "main" && (testSupport.MatchString(p.Dir) || slices.ContainsFunc(p.Types.Imports(), isTesting))
}
