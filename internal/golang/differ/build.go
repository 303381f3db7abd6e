package differ

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// What the overlay adds. In a command the registry's init must run last, so its file sorts so.
const (
	driverDir    = "crossexam_driver"
	mainDir      = "crossexam_main"
	registryFile = "zzz_crossexam_registry.go"
)

// A side is the driver of the base or of the head.
type side struct {
	*unit
	tree   *scope.Tree
	module *scope.Module
	funcs  []*edit.Function

	counters []counter
	binary   Binary
	conduct  conduct
}

// A counter stands for a stretch of a side's code.
type counter struct {
	node     ast.Node
	function *edit.Function // nil outside the changed ones
	edited   bool           // it is a statement that the change wrote or removed, or a branch of one
}

func (s *side) close() {
	if s.binary != nil {
		_ = s.binary.Close() // nothing is lost
	}
}

func (s *side) has(pkg *graph.Package) bool {
	if slices.Contains(s.leftOut, pkg) {
		return false
	}
	p := s.module.Package(s.dirOf(pkg))
	return p != nil && p.Path == pkg.Path && len(syntax.FilesIn(s.tree.FS, p.Dir, syntax.IsCode)) > 0
}

func (s *side) exists() bool {
	return s.module != nil && s.module.Dir == s.Module.Dir && slices.ContainsFunc(s.packages, s.has)
}

// modulePath returns the import path of the module's root.
func (u *unit) modulePath() string {
	home := u.packages[0]
	return strings.TrimSuffix(home.Path, "/"+home.Dir)
}

// build makes the driver. What the compiler refuses of the registry is left
// out, which is how the base loses the names that the change added.
func (s *side) build(ctx context.Context, registry *inputs.Registry) error {
	driverPath := s.modulePath() + "/" + driverDir
	overlay := s.instrument(driverPath)
	for name, text := range driver.Source() {
		overlay[s.tree.Path(path.Join(s.Module.Dir, driverDir, name))] = text
	}
	dir := s.dirOf(s.packages[0])
	if !s.isCommand() {
		dir = path.Join(dir, mainDir)
		overlay[s.tree.Path(path.Join(dir, "main.go"))] = []byte("package main\nfunc main() {}\n")
	}
	registry.DropImports(func(importPath string) bool {
		i := slices.IndexFunc(s.prog.Packages, func(p *graph.Package) bool { return p.Path == importPath })
		return i >= 0 && !s.has(s.prog.Packages[i])
	})
	settings := fmt.Sprintf("Module: %q, Counters: %d", s.modulePath(), len(s.counters))
	var err error
	s.binary, err = s.compile(ctx, overlay, func(goCmd toolchain.Go, out string) error {
		overlay[s.tree.Path(path.Join(dir, registryFile))] = registry.File(driverPath, settings)
		return goCmd.BuildCommand(ctx, s.module.Pattern(dir), out)
	}, func(at scope.Place) bool {
		return path.Base(at.File) == registryFile && registry.Drop(at.Line)
	})
	return err
}

// compile builds a binary and loads it. After a build that failed it tries
// again, if drop has left out the place of some error.
func (s *side) compile(
	ctx context.Context, overlay toolchain.Overlay, build func(toolchain.Go, string) error, drop func(scope.Place) bool,
) (Binary, error) {
	const tries = 5
	dir, err := os.MkdirTemp(s.tree.Scratch, "differential")
	if err != nil {
		return nil, err
	}
	out := filepath.Join(dir, "program")
	goCmd := s.Target.Go(s.tree.Go(s.module))
	goCmd.Overlay = overlay
	for range tries {
		var refusal *toolchain.Refusal
		if err = build(goCmd, out); err == nil {
			return s.Load(ctx, out)
		} else if !errors.As(err, &refusal) {
			break
		}
		if places := s.tree.Breakage(s.module, "", refusal.Output).Places; slice.Count(places, drop) == 0 {
			break
		}
	}
	return nil, err
}

// instrument returns an overlay with counters in the unit's packages and the changed ones.
func (s *side) instrument(driverPath string) toolchain.Overlay {
	dirs := slice.Map(s.packages, s.dirOf)
	for _, d := range s.own() {
		dirs = append(dirs, path.Dir(d.File.Path))
	}
	slices.Sort(dirs)
	overlay := toolchain.Overlay{}
	in := &rewrite.Instrumenter{}
	for _, dir := range slices.Compact(dirs) {
		for _, name := range syntax.FilesIn(s.tree.FS, dir, syntax.IsCode) {
			funcs := slice.Filter(s.funcs, func(f *edit.Function) bool { return f.File.Path == name })
			file := syntax.Read(s.tree.FS, name)
			if len(funcs) > 0 {
				file = funcs[0].File // whose nodes the caller knows
			}
			if file.Err != nil || !s.Target.Takes(s.tree.FS, name) || slices.Contains(file.ImportPaths(), "C") {
				continue
			}
			counts := func(n ast.Node) bool { return isRegion(n) || holder(funcs, n) != nil }
			overlay[s.tree.Path(name)] = in.File(file.File, file.Src, rewrite.Plan{Counts: counts})
			runtime := rewrite.RuntimeCalling(file.Name.Name, driverPath)
			overlay[s.tree.Path(path.Join(dir, rewrite.RuntimeFile))] = runtime
			for _, c := range in.Counters[len(s.counters):] {
				f := holder(funcs, c.Node)
				s.counters = append(s.counters, counter{c.Node, f, f != nil && s.isEdited(f, c.Node)})
			}
		}
	}
	return overlay
}

func isRegion(n ast.Node) bool {
	switch n.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, ast.Expr:
		return true
	}
	return false
}

func holds(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// holder returns the function that holds a node of its file, or nil.
func holder(funcs []*edit.Function, n ast.Node) *edit.Function {
	for _, f := range funcs {
		if holds(f.Node, n) {
			return f
		}
	}
	return nil
}

// isEdited reports whether the innermost statement around n has a changed line.
// Where neither side has such a statement, as when a case was relabelled, all of f counts.
func (s *side) isEdited(f *edit.Function, n ast.Node) bool {
	hasStatements := func(other *edit.Function) bool { return other.Name == f.Name && len(other.Statements) > 0 }
	if !slices.ContainsFunc(s.Funcs, hasStatements) && !slices.ContainsFunc(s.baseFuncs, hasStatements) {
		return true
	}
	if !slices.ContainsFunc(f.Statements, func(stmt ast.Stmt) bool { return holds(stmt, n) }) {
		return false
	}
	for _, stmt := range slices.Backward(syntax.Statements(f.Node)) {
		if holds(stmt, n) {
			return slices.Contains(f.Statements, stmt)
		}
	}
	return false
}
