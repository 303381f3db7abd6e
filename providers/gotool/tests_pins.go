package gotool

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A pin is a test that the change added or edited, that passes on the head, and
// that does not pass on the base's code. It shows that the change is meant.
type pin struct {
	reach
	pkg      *scope.Package
	test     string
	fails    bool   // if not, it does not even build on the base, which proves less
	evidence string // how it fails there
}

// A reach is what one test comes to of the change.
type reach struct {
	ran    edit.Ran // the changed statements, and the bodies of the changed functions
	values []string // the changed constants and variables that it may read
}

// untraced reports whether only a type, a file or a dependency can have changed what the test sees.
func (r reach) untraced() bool { return len(r.ran)+len(r.values) == 0 }

// pinning runs the change's new and edited tests on the base's code. The
// witnesses of a review share the result.
func (r *review) pinning(ctx context.Context) ([]pin, error) {
	h, err := r.runHead(ctx)
	if err != nil {
		return nil, err
	}
	return scope.Once(ctx, h.runner.Tree, fmt.Sprintf("pins %p", h), func() (pins []pin, err error) {
		for _, p := range h.packages {
			found, err := r.pinsOf(ctx, h, p)
			if err != nil {
				return nil, err
			}
			pins = append(pins, found...)
		}
		return pins, nil
	})
}

func (r *review) pinsOf(ctx context.Context, h *headRun, p *scope.Package) (pins []pin, err error) {
	first, dir, with := h.first(p), r.baseDir(p.Dir), r.luggage(p, r.Base)
	if first.Broken != nil || !codeChanged(p, with) {
		return nil, nil
	}
	tests := slice.Filter(r.touchedTests(p, first.Source, r.declared(r.Base, dir), r.Head), first.Passes)
	if len(tests) == 0 {
		return nil, nil
	}
	onBase, err := r.onBase(ctx, p, dir, suite.Transplant{From: r.Head.FS, FromDir: p.Dir, Tests: tests, With: with})
	if err != nil {
		return nil, err
	}
	for _, name := range tests {
		found := pin{pkg: p, test: name, fails: onBase.Stopped(name)}
		found.reach = reach{h.results[p.Dir].Ran[name], r.valuesReached(p, first.Source, name)}
		if found.fails {
			found.evidence = cmp.Or(onBase.OutputOf(name), onBase.Output)
		}
		if d, _ := first.Source.Find(name); found.fails || !onBase.Declares(name) && !gotest.ChecksNothing(d) {
			pins = append(pins, found)
		}
	}
	return pins, nil
}

// onBase runs tests of the head's package p in the base's directory dir. The
// result is nil if their subject is not there.
func (r *review) onBase(ctx context.Context, p *scope.Package, dir string, t suite.Transplant) (*suite.Result, error) {
	if !hasGo(r.Base, dir) {
		own := syntax.FilesIn(r.Head.FS, p.Dir, syntax.IsCode)
		if !onlyServesTests(r.Head, own) {
			return nil, nil
		}
		t.With = append(t.With, own...)
	}
	base, err := r.openBase(ctx)
	if err != nil {
		return nil, err
	}
	m, err := base.Module(ctx, dir)
	if err != nil || m == nil || m.Broken != "" {
		return nil, err
	}
	return suite.NewRunner(ctx, base, r.flags).Transplanted(ctx, &scope.Package{Module: m, Path: p.Path, Dir: dir}, t)
}

// valuesReached returns the changed constants and variables that a test of p may read. These have no counters.
func (r *review) valuesReached(p *scope.Package, src gotest.Source, test string) []string {
	d, declared := src.Find(test)
	values := r.changedValues()
	if !declared || len(values) == 0 {
		return nil
	}
	homes := slice.Map(values, func(d syntax.Decl) string { return path.Dir(d.File.Path) })
	reached := r.index(p.Dir, slices.Concat(p.Deps, homes)).Reach(d)
	return slice.Map(slice.Filter(values, reached.Has), syntax.Decl.SimpleName)
}

// meets reports whether the pin runs changed code that another test ran. Of one
// function they must share a changed statement, if the other ran any.
func (p pin) meets(ran edit.Ran, funcs []*edit.Function) bool {
	return slices.ContainsFunc(funcs, func(f *edit.Function) bool {
		theirs := slice.Filter(f.Statements, func(stmt ast.Stmt) bool { return ran[stmt] })
		if len(theirs) == 0 {
			return f.RanIn(ran) && f.RanIn(p.ran)
		}
		return slices.ContainsFunc(theirs, func(stmt ast.Stmt) bool { return p.ran[stmt] })
	})
}
