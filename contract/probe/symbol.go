package probe

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A symbol is a name as a contract gives it: "Total", "Cart.Total",
// "(*Cart).Total", "cart.Total" or "example.com/shop/cart.Total".
type symbol string

var decoration = strings.NewReplacer("(", "", ")", "", "*", "", " ", "")

// names reports whether s stands for the declaration name in a package, whose
// path is an import path or a directory.
func (s symbol) names(pkgName, pkgPath, name string) bool {
	plain := decoration.Replace(string(s))
	if !strings.HasSuffix(plain, name) {
		return false
	}
	qualifier, ok := strings.CutSuffix(plain, "."+name)
	qualifier = strings.TrimPrefix(qualifier, "./")
	return plain == name || ok && (qualifier == pkgName || strings.HasSuffix("/"+pkgPath, "/"+qualifier) ||
		strings.Contains(qualifier, "/") && strings.HasSuffix(qualifier, "/"+pkgPath))
}

func (s symbol) isFunc(f *graph.Func) bool { return s.names(f.Pkg.Name, f.Pkg.Path, f.Name) }

// A subject is what a symbol gives the probe to run or to reach: a function, or
// for a type or a file its functions, of which one is enough.
type subject struct {
	name  string
	funcs []*graph.Func
	named bool // funcs is the one function that the contract names
}

func funcsOf(subjects []subject) []*graph.Func {
	return slice.FlatMap(subjects, func(s subject) []*graph.Func { return s.funcs })
}

// isOrOwns reports whether d is the declaration of f, or of the type whose method it is.
func (d declaration) isOrOwns(f *graph.Func) bool {
	isMethod := f.Pkg.Dir == path.Dir(d.file) && strings.HasPrefix(f.Name, d.name+".")
	return isMethod || f.File == d.file && f.Name == d.name
}

// declared returns where the symbols of c are: those under exists, or failing
// that those under wired. With no symbols at all, it returns its files' functions.
func (p *prober) declared(c contract.Criterion) ([]declaration, error) {
	symbols := c.Exists.Symbols
	if len(symbols) == 0 {
		symbols = c.Wired.Symbols
	}
	decls, err := p.declarations(c.Exists.Files)
	if len(symbols) == 0 && len(c.Exists.Files) > 0 {
		return slices.DeleteFunc(decls, func(d declaration) bool { return !d.isFunc }), err
	}
	var found []declaration
	for _, name := range symbols {
		d, err := p.locate(name, c.Exists.Files)
		if err != nil {
			return nil, err
		}
		found = append(found, d...)
	}
	return found, nil
}

// locate finds a symbol in files, or else anywhere in the tree. It may have
// several declarations, for different platforms, but only in one package.
func (p *prober) locate(name string, files []string) ([]declaration, error) {
	decls, err := p.declarations(files)
	found := matching(decls, name)
	switch {
	case len(found) == 0 && len(files) > 0:
		return p.locate(name, nil)
	case len(found) == 0 && err != nil:
		return nil, err
	case len(found) == 0:
		return nil, defectf("%s is not declared in the tree%s", name, suggest(name, decls))
	}
	for _, d := range found {
		if path.Dir(d.file) != path.Dir(found[0].file) {
			const remedy = "name its file, or qualify it with its package or directory"
			return nil, fmt.Errorf("%s is declared in both %s and %s; "+remedy, name, found[0].file, d.file)
		}
	}
	return found, nil
}

// subjects returns the functions of prog behind decls. If a function is among
// them, types and values are left out.
func subjects(prog *graph.Program, decls []declaration, whole bool) ([]subject, error) {
	var funcs, types []subject
	for _, d := range decls {
		s := subject{d.name, slice.Filter(prog.Funcs(), d.isOrOwns), d.isFunc}
		switch {
		case len(s.funcs) == 0:
		case s.named:
			funcs = append(funcs, s)
		default:
			types = append(types, s)
		}
	}
	if whole && len(funcs) > 0 {
		return []subject{{name: "the code in " + decls[0].file, funcs: funcsOf(funcs)}}, nil
	}
	for _, d := range decls {
		built := func(s subject) bool { return s.name == d.name && s.funcs[0].Pkg.Dir == path.Dir(d.file) }
		if d.isFunc && !slices.ContainsFunc(funcs, built) {
			return nil, fmt.Errorf("%s is declared in %s, %s", d.name, d.file, notBuilt)
		}
	}
	if len(funcs) > 0 {
		return funcs, nil
	}
	if len(types) == 0 {
		return nil, errNoFunction
	}
	return types, nil
}

var errNoFunction = errors.New("the criterion names no Go function or method; name one under exists, or use a command")

const notBuilt = "which is not part of this build: it is a test file, is for other platforms or build tags, " +
	"or is in a module that is not imported"

// byFileOnly reports whether c names files but no symbol.
func byFileOnly(c contract.Criterion) bool { return len(c.Exists.Symbols)+len(c.Wired.Symbols) == 0 }

// load returns the subjects of c, with their program.
func (p *prober) load(ctx context.Context, c contract.Criterion) (*graph.Program, []subject, error) {
	decls, err := p.declared(c)
	if err != nil {
		return nil, nil, err
	}
	if len(decls) == 0 {
		return nil, nil, errNoFunction
	}
	prog, err := p.head.program(ctx, decls[0].file)
	if err != nil {
		return nil, nil, err
	}
	found, err := subjects(prog, decls, byFileOnly(c))
	return prog, found, err
}
