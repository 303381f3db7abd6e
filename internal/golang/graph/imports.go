package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// importOutside prepares the packages that are not the tree's own.
func (l *loader) importOutside(ctx context.Context) error {
	paths := slices.Sorted(maps.Keys(l.listed))
	paths = slices.DeleteFunc(paths, func(path string) bool { return l.own[path] != nil })
	l.outside = importer.ForCompiler(l.prog.Fset, "gc", l.openExport)
	if len(paths) == 0 || !l.opts.FromSource && l.readable(paths) {
		return nil
	}
	deps, err := l.opts.Go.List(ctx, toolchain.WithDeps, paths...)
	if err != nil {
		return err
	}
	source := &sourceImporter{
		fset:   l.prog.Fset,
		listed: map[string]*toolchain.Package{},
		done:   map[string]*types.Package{"unsafe": types.Unsafe},
	}
	for _, p := range deps {
		source.listed[p.ImportPath] = p
	}
	l.outside = source
	return nil
}

func (l *loader) openExport(path string) (io.ReadCloser, error) {
	p := l.listed[path]
	if p == nil || p.Export == "" {
		return nil, missing(p)
	}
	return os.Open(p.Export)
}

func missing(p *toolchain.Package) error {
	if p != nil && p.Error != nil {
		return errors.New(p.Error.Err)
	}
	return errors.New("the package, or one that it imports, is missing or does not build")
}

// readable reports whether the export data of paths can be read. That of a go
// command newer than this program may not be, and the importer then panics.
func (l *loader) readable(paths []string) (ok bool) {
	defer func() { _ = recover() }()
	for _, path := range paths {
		if l.listed[path].Export == "" {
			continue
		}
		if _, err := l.outside.Import(path); err != nil {
			return false
		}
	}
	return true
}

// A sourceImporter checks packages from source, without their function bodies.
type sourceImporter struct {
	fset   *token.FileSet
	listed map[string]*toolchain.Package
	done   map[string]*types.Package
}

func (s *sourceImporter) Import(path string) (*types.Package, error) {
	if pkg, started := s.done[path]; pkg != nil {
		return pkg, nil
	} else if started {
		return nil, fmt.Errorf("import cycle through %s", path)
	}
	p := s.listed[path]
	if p == nil || p.Error != nil {
		return nil, missing(p)
	}
	s.done[path] = nil
	var files []*ast.File
	for _, name := range p.Code() {
		// A newer toolchain's syntax may not parse; what does is still of use.
		file, _ := parser.ParseFile(s.fset, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{
		IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {},
		Importer: importerFunc(func(path string) (*types.Package, error) {
			return s.Import(cmp.Or(p.ImportMap[path], path)) // it may be vendored
		}),
	}
	s.done[path], _ = config.Check(path, s.fset, files, nil)
	return s.done[path], nil
}
