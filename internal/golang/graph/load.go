package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// Options say how [Load] finds packages.
type Options struct {
	// Go is the command that lists the packages. Its Dir, if set, is the module's
	// directory, below the one that is loaded.
	Go toolchain.Go

	// FromSource checks dependencies from source in place of export data. Load
	// does so by itself where export data cannot be read.
	FromSource bool

	// Also names packages that [Program.Import] must know, whoever imports them.
	Also []string
}

// Load reads the module or workspace in dir, and the modules below dir that it
// imports. It writes nothing there. A package that does not build is no error
// of Load: see [Package.Err].
func Load(ctx context.Context, dir string, opts Options) (*Program, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	opts.Go.Dir = cmp.Or(opts.Go.Dir, dir)
	l := &loader{
		dir: dir, opts: opts, listed: map[string]*toolchain.Package{}, own: map[string]*Package{},
		prog: &Program{
			Fset: token.NewFileSet(), own: map[*types.Package]*Package{},
			funcs: map[*types.Func]*Func{}, consts: map[*types.Const]constDecl{},
		},
	}
	l.prog.interfaces = sync.OnceValue(l.prog.findInterfaces)
	l.prog.uses = sync.OnceValue(l.prog.countUses)
	if err := l.discover(ctx); err != nil {
		return nil, err
	}
	if err := l.importOutside(ctx); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(l.own)) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		l.check(l.own[path])
		l.prog.Packages = append(l.prog.Packages, l.own[path])
	}
	l.prog.loader = l
	return l.prog, nil
}

type loader struct {
	dir     string
	opts    Options
	prog    *Program
	listed  map[string]*toolchain.Package
	own     map[string]*Package
	outside types.Importer
}

// discover parses the tree's own packages and lists what they import. Export
// data is asked for imports alone: for the tree's own packages it would mean
// compiling whatever was just edited.
func (l *loader) discover(ctx context.Context) error {
	pattern := "./..."
	if _, err := os.Stat(filepath.Join(l.opts.Go.Dir, "go.work")); err == nil {
		pattern = "work"
	}
	found, err := l.opts.Go.List(ctx, toolchain.Named, pattern)
	if err != nil {
		return err
	}
	if len(found) == 1 && found[0].Dir == "" && found[0].Error != nil {
		return fmt.Errorf("go list: %s", found[0].Error.Err)
	}
	mode := toolchain.Exported
	if l.opts.FromSource {
		mode = toolchain.Named
	}
	for {
		wanted := map[string]bool{}
		for _, path := range l.opts.Also {
			wanted[path] = true
		}
		for _, p := range found {
			l.listed[p.ImportPath] = p
			if l.inTree(p) {
				l.own[p.ImportPath] = l.parse(p, wanted)
			}
		}
		maps.DeleteFunc(wanted, func(path string, _ bool) bool { return l.listed[path] != nil || path == "C" })
		if len(wanted) == 0 {
			return nil
		}
		for path := range wanted {
			l.listed[path] = &toolchain.Package{ImportPath: path} // asked once, whatever the answer
		}
		if found, err = l.opts.Go.List(ctx, mode, slices.Sorted(maps.Keys(wanted))...); err != nil {
			return err
		}
	}
}

func (l *loader) inTree(p *toolchain.Package) bool {
	rel, err := filepath.Rel(l.dir, p.Dir)
	vendored := strings.HasSuffix(filepath.ToSlash(p.Dir), "/vendor/"+p.ImportPath)
	return err == nil && filepath.IsLocal(rel) && !vendored && len(p.Code()) > 0
}

// parse reads a package of the tree, and adds what it imports to imports.
func (l *loader) parse(p *toolchain.Package, imports map[string]bool) *Package {
	rel, _ := filepath.Rel(l.dir, p.Dir)
	pkg := &Package{Path: p.ImportPath, Name: p.Name, Dir: filepath.ToSlash(rel), excluded: excludedNames(p)}
	for _, name := range p.Code() {
		src, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			pkg.Err = errors.Join(pkg.Err, err)
			continue
		}
		const mode = parser.ParseComments | parser.SkipObjectResolution
		file, err := parser.ParseFile(l.prog.Fset, path.Join(pkg.Dir, name), src, mode)
		pkg.Err = errors.Join(pkg.Err, err)
		pkg.Files = append(pkg.Files, file)
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil && !strings.Contains(path, "...") {
				imports[path] = true
			}
		}
	}
	if pkg.Err == nil && p.Error != nil {
		pkg.Err = errors.New(p.Error.Err)
	}
	return pkg
}

// check type-checks pkg, after the tree's packages that it imports.
func (l *loader) check(pkg *Package) {
	if pkg.Info != nil {
		return
	}
	size := 0
	for _, file := range pkg.Files {
		size += int(file.FileEnd - file.FileStart)
	}
	pkg.Info = &types.Info{ // sized from the source, as growing them is a tenth of the work
		Types: make(map[ast.Expr]types.TypeAndValue, size/12), Uses: make(map[*ast.Ident]types.Object, size/20),
		Defs: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
	}
	var problems []error
	config := types.Config{
		FakeImportC: true,
		Sizes:       types.SizesFor("gc", runtime.GOARCH),
		Error:       func(err error) { problems = append(problems, err) },
		Importer: importerFunc(func(path string) (*types.Package, error) {
			dep := l.own[path]
			if dep == nil {
				return l.outside.Import(path)
			}
			if l.check(dep); dep.Types == nil {
				return nil, errors.New("import cycle not allowed")
			}
			pkg.imports = append(pkg.imports, dep)
			return dep.Types, nil
		}),
	}
	checked := types.NewPackage(pkg.Path, "")
	pkg.checker = types.NewChecker(&config, l.prog.Fset, checked, pkg.Info)
	_ = pkg.checker.Files(pkg.Files) // the errors are in problems
	pkg.Types = checked
	// Without running cgo, errors about C's names cannot be told from real ones.
	if pkg.Err == nil && len(l.listed[pkg.Path].CgoFiles) == 0 {
		pkg.Err = errors.Join(problems[:min(len(problems), 10)]...)
	}
	l.prog.index(pkg)
}
