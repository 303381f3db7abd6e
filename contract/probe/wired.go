package probe

import (
	"context"
	"fmt"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// Wired makes the third check alone: whether a path of calls leads from the
// entry point to each symbol, in the tree in dir. The slot must name its symbols.
//
// It copies nothing and runs none of the tree's code, so a test of that tree may
// call it. Of the options it uses Timeout, BuildFlags and Env. Whatever keeps
// it from answering makes the check unknown.
func Wired(ctx context.Context, dir string, slot contract.Wired, opts *Options) Check {
	c := contract.Criterion{
		Name: "wired", Exists: &contract.Exists{Symbols: slot.Symbols}, Substantive: &contract.Substantive{},
		Wired: &slot, Functional: &contract.Functional{},
	}
	p := &prober{contract: &contract.Contract{Criteria: []contract.Criterion{c}}, opts: withDefaults(opts)}
	p.head = &tree{FS: os.DirFS(dir), dir: dir, opts: &p.opts}
	if len(slot.Symbols) == 0 || slot.Command != "" || len(uncheckable(slot.Unchecked, false)) > 0 {
		return unknown("give an entry point and symbols, and no command")
	}
	if err := p.contract.Validate(); err != nil {
		return unknown("%v", err)
	}
	return p.settle(ctx, func() Check { return p.wired(ctx, c) })
}

func (p *prober) wired(ctx context.Context, c contract.Criterion) Check {
	if !p.contract.IsGo() || c.Wired.EntryPoint == "" {
		return unknown("calls can be followed only from an entry point in Go; use a command")
	}
	w, err := p.enter(ctx, c.Wired.EntryPoint)
	if err != nil {
		return fromError(err)
	}
	targets, err := p.wiredSubjects(w.prog, c, c.Wired.Symbols)
	if err != nil {
		return fromError(err)
	}
	checks := slice.Map(targets, w.reaches)
	site := c.Wired.CallSite
	if reached := all(checks...); site == nil || reached.Status != Pass {
		return reached
	}
	if site.Symbol != "" {
		if targets, err = p.wiredSubjects(w.prog, c, []string{site.Symbol}); err != nil {
			return fromError(err)
		}
	}
	for _, s := range targets {
		checks = append(checks, w.calledAt(s, site))
	}
	return all(checks...)
}

// wiredSubjects resolves symbols, or with none those that c has under exists.
func (p *prober) wiredSubjects(prog *graph.Program, c contract.Criterion, symbols []string) ([]subject, error) {
	if len(symbols) == 0 {
		decls, err := p.declared(c)
		if err != nil {
			return nil, err
		}
		return subjects(prog, decls, byFileOnly(c))
	}
	var found []subject
	for _, name := range symbols {
		// Most names are one function of the program, and need no search of the tree.
		funcs := slice.Filter(prog.Funcs(), symbol(name).isFunc)
		if len(funcs) == 1 && (len(c.Exists.Files) == 0 || strings.Contains(name, "/")) {
			found = append(found, subject{name, funcs, true})
			continue
		}
		decls, err := p.locate(name, c.Exists.Files)
		if err != nil {
			return nil, err
		}
		more, err := subjects(prog, decls, false)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		found = append(found, more...)
	}
	return found, nil
}

// A wiring is what can run from one entry point.
type wiring struct {
	entry string
	prog  *graph.Program
	*graph.Reach
}

func (p *prober) enter(ctx context.Context, entry string) (wiring, error) {
	w := wiring{entry: entry}
	place, function, _ := strings.Cut(entry, ":")
	if place = clean(place); !p.head.has(place) {
		return w, defectf("the entry point %s does not exist", place)
	}
	if !p.coversGo([]string{place}) {
		return w, fmt.Errorf("the entry point %s is not Go; use a command", place)
	}
	var err error
	if w.prog, err = p.head.program(ctx, place); err != nil {
		return w, err
	}
	w.Reach, err = p.reaches.do(place+":"+function, func() (*graph.Reach, error) {
		roots, err := rootsAt(w.prog, place, function)
		if err != nil {
			return nil, err
		}
		return w.prog.From(roots...), nil
	})
	return w, err
}

// rootsAt returns where a program starts in a file or a package directory.
func rootsAt(prog *graph.Program, place, function string) ([]*graph.Func, error) {
	dir := place
	if strings.HasSuffix(place, ".go") {
		dir = path.Dir(place)
	}
	i := slices.IndexFunc(prog.Packages, func(pkg *graph.Package) bool { return pkg.Dir == dir })
	if i < 0 {
		return nil, fmt.Errorf("the entry point %s is no package of this build; check its path and build tags", place)
	}
	if err := builds(prog.Packages[i]); err != nil {
		return nil, err
	}
	var roots []*graph.Func
	for _, f := range prog.Packages[i].Funcs {
		switch {
		case dir != place && f.File != place:
		case function != "" && symbol(function).isFunc(f), function == "" && f.IsMain():
			return []*graph.Func{f}, nil
		case function == "" && f.Decl.Name.IsExported():
			roots = append(roots, f)
		}
	}
	if function != "" {
		return nil, defectf("the entry point %s is not declared in %s", function, place)
	}
	if len(roots) == 0 {
		const remedy = "write the entry point as FILE:FUNCTION"
		return nil, defectf("%s has no main and no exported function in this build; %s", place, remedy)
	}
	return roots, nil
}

func (w wiring) reaches(s subject) Check {
	best := slices.MaxFunc(s.funcs, func(a, b *graph.Func) int { return int(w.Of(a) - w.Of(b)) })
	switch w.Of(best) {
	case graph.Called:
		return pass("%s", w.Path(best))
	case graph.Possible:
		return unknown("no call leads from %s to %s, but it may be reached without one: %s",
			w.entry, s.name, w.Path(best))
	}
	const rule = "an import, a mention, a test's call or dead code is no call"
	return fail("no path of calls leads from %s to %s (%s:%d); %s", w.entry, s.name, best.File, best.Line, rule)
}

func (w wiring) calledAt(s subject, site *contract.CallSite) Check {
	inside := func(at token.Position) bool {
		inRange := site.Lines[0] <= at.Line && at.Line <= site.Lines[1]
		return at.Filename == clean(site.File) && (inRange || site.Lines == [2]int{})
	}
	var elsewhere []string
	for _, f := range s.funcs {
		for _, at := range w.Sites(f) {
			if inside(at) {
				return pass("%s is called at %s:%d", s.name, at.Filename, at.Line)
			}
			elsewhere = append(elsewhere, fmt.Sprintf("%s:%d", at.Filename, at.Line))
		}
	}
	place := site.File
	if site.Lines != [2]int{} {
		place += fmt.Sprintf(":%d-%d", site.Lines[0], site.Lines[1])
	}
	if len(elsewhere) == 0 {
		return fail("nothing that runs calls %s, in %s or elsewhere", s.name, place)
	}
	return fail("%s is not called in %s, but at %s", s.name, place, some(elsewhere))
}
