package differ

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/entry"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A change is a job, with what has been read of it.
type change struct {
	Job
	baseFuncs []*edit.Function // the changed functions as the base has them, with the statements that are gone
	decls     []*changedDecl
	standard  []string
	prog      *graph.Program
	index     *entry.Index
	ran       edit.Ran // what inputs ran of the head's changed functions
}

// A changedDecl is a function, variable, constant or type that the change added or edited.
type changedDecl struct {
	syntax.Decl
	function *edit.Function // nil for what holds no code
	isNew    bool
	obj      types.Object
	node     ast.Node // in the typed program
	points   []entry.Point

	compared bool
	why      Reason // if not
	detail   string
}

func readChange(ctx context.Context, job Job) (*change, error) {
	c := &change{Job: job, ran: edit.Ran{}}
	reversed := slice.Map(job.Files, func(f edit.File) edit.File { return edit.File{Old: f.New, New: f.Old} })
	c.baseFuncs = edit.Functions(job.Head.FS, job.Base.FS, reversed)
	for _, f := range job.Funcs {
		c.decls = append(c.decls, &changedDecl{Decl: f.Decl, function: f, isNew: f.IsNew()})
	}
	c.readData()
	if len(c.decls) == 0 {
		return c, nil
	}
	c.standard = inputs.Standard(c.imports())
	opts := graph.Options{Go: c.Target.Go(c.Head.Go(c.Module)), Also: c.standard}
	var err error
	c.prog, err = graph.Load(ctx, c.Head.Path(c.Module.Dir), opts)
	if refusal := (*toolchain.Refusal)(nil); errors.As(err, &refusal) {
		for _, d := range c.decls {
			d.miss(NoBuild, refusal.Output)
		}
		return c, nil
	} else if err != nil {
		return nil, err
	}
	c.index = entry.NewIndex(c.prog)
	c.findEntries()
	return c, nil
}

// readData adds the variables, constants and types that the change edited.
func (c *change) readData() {
	for _, f := range c.Files {
		p := c.Module.Package(path.Dir(f.New))
		if p == nil {
			continue
		}
		if !syntax.IsCode(f.New) || !slices.Contains(p.Own, f.New) {
			continue
		}
		before := map[string]string{}
		for _, other := range c.Files {
			if syntax.IsCode(other.Old) && (other == f || path.Dir(other.Old) == p.Dir) {
				for _, d := range syntax.Read(c.Base.FS, other.Old).Decls() {
					before[d.Name] = meaning(d)
				}
			}
		}
		for _, d := range syntax.Read(c.Head.FS, f.New).Decls() {
			isListed := slices.ContainsFunc(c.Funcs, func(fn *edit.Function) bool {
				return fn.Name == d.Name && fn.File.Path == f.New
			})
			isData := d.Kind != token.FUNC && d.Kind != token.IMPORT && d.Name != "_"
			if old, existed := before[d.Name]; isData && !isListed && existed && old != meaning(d) {
				c.decls = append(c.decls, &changedDecl{Decl: d})
			}
		}
	}
}

// meaning returns the shape of a declaration, and for a constant that may count
// from those before it, theirs too.
func meaning(d syntax.Decl) (shape string) {
	group, ok := d.Top.(*ast.GenDecl)
	if !ok || d.Kind != token.CONST || len(d.Node.(*ast.ValueSpec).Values) > 0 {
		return edit.Shape(d)
	}
	for _, spec := range group.Specs[:slices.Index(group.Specs, d.Node.(ast.Spec))+1] {
		shape += edit.Shape(syntax.Decl{Node: spec, File: d.File})
	}
	return shape
}

// imports returns what the affected packages and their tests import.
func (c *change) imports() (paths []string) {
	for _, p := range c.Module.Affected() {
		paths = append(paths, p.Imports...)
	}
	return paths
}

// dirOf returns where a package is in the tree.
func (c *change) dirOf(pkg *graph.Package) string { return path.Join(c.Module.Dir, pkg.Dir) }

func (c *change) findEntries() {
	for _, d := range c.decls {
		d.miss(NoBuild, "")
	}
	for _, pkg := range c.prog.Packages {
		for node, obj := range entry.Declarations(pkg) {
			at := c.prog.Position(node.Pos())
			for _, d := range c.decls {
				if d.File.Path != path.Join(c.Module.Dir, at.Filename) || d.Line() != at.Line || nameOf(obj) != d.Name {
					continue
				}
				if d.obj, d.node = obj, node; pkg.Err != nil {
					d.miss(NoBuild, pkg.Err.Error())
					continue
				}
				d.points = c.index.Points([]types.Object{obj}, inputs.Callable)
				if d.miss(NoEntry, ""); len(d.points) > 0 {
					d.miss(TooMany, "") // until a unit takes it
				}
			}
		}
	}
}

// nameOf returns "Total", or "Cart.Total" for a method.
func nameOf(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok && entry.Receiver(fn) != nil {
		return entry.Receiver(fn).Obj().Name() + "." + fn.Name()
	}
	return obj.Name()
}

func (d *changedDecl) miss(why Reason, detail string) { d.why, d.detail = why, detail }

// gaps lists the edited code that was not compared. New code has nothing to be compared with.
func (c *change) gaps() (gaps []Gap) {
	for _, d := range c.decls {
		needsNone := d.isNew || d.Kind == token.TYPE || inputs.WordsAnError(d.obj)
		if !d.compared && !needsNone {
			gaps = append(gaps, Gap{Name: d.Name, File: d.File.Path, Line: d.Line(), Why: d.why, Detail: d.detail})
		}
	}
	return gaps
}

// unrun lists the edited statements that no input ran, though it ran their function.
func (c *change) unrun() (places []scope.Place) {
	for _, d := range c.decls {
		if d.function == nil || !d.compared {
			continue
		}
		for _, stmt := range slice.Filter(d.function.Statements, func(stmt ast.Stmt) bool { return !c.ran[stmt] }) {
			places = append(places, scope.Place{File: d.File.Path, Line: d.File.Line(stmt.Pos())})
		}
	}
	return places
}
