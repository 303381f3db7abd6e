package probe

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/repo/diff"
)

// newCodeCoverage runs all the tests of each module that has new statements.
func (p *prober) newCodeCoverage(ctx context.Context) Check {
	base, err := p.baseTree(ctx)
	if err != nil {
		return fromError(err)
	}
	if !p.contract.IsGo() || len(p.head.modules(".")) == 0 {
		return unknown("coverage can be measured only in a Go module")
	}
	added, err := p.additions(base.FS)
	if err != nil {
		return fromError(err)
	}
	var total int
	var missed []string
	for _, a := range added {
		if !isGoSource(a.file) || slices.ContainsFunc(strings.Split(a.file, "/"), ignoredByGo) {
			continue
		}
		statements, err := newStatements(p.head.FS, a)
		if err != nil {
			return fromError(err)
		}
		if len(statements) == 0 {
			continue
		}
		blocks, err := p.coveredBlocks(ctx, a.file)
		if err != nil {
			return fromError(err)
		}
		for _, at := range statements {
			if total++; !slices.ContainsFunc(blocks, func(b block) bool { return b.contains(at) }) {
				missed = append(missed, fmt.Sprintf("%s:%d", a.file, at.Line))
			}
		}
	}
	ran, floor := total-len(missed), p.contract.Invariants.NewCodeCoverage
	switch {
	case total == 0:
		return pass("the change adds no Go statement")
	case !reaches(ran, total, floor):
		return fail("the tests run %d of %d new statements, under the floor of %v; not run: %s", ran, total, floor, some(slices.Compact(missed)))
	}
	return pass("the tests run %d of %d new statements", ran, total)
}

// newStatements returns where the statements start that have an added line of
// their own, as opposed to one in a block inside them.
func newStatements(tree fs.FS, a addition) ([]token.Position, error) {
	src, err := fs.ReadFile(tree, a.file)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, a.file, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, defectf("the tree does not build: %w", err)
	}
	var starts []token.Position
	for n := range ast.Preorder(file) {
		for _, stmt := range statementsOf(n) {
			start, end := fset.PositionFor(stmt.Pos(), false), fset.PositionFor(headEnd(stmt), false)
			if slices.ContainsFunc(a.lines, func(l diff.Line) bool { return start.Line <= l.New && l.New <= end.Line }) {
				starts = append(starts, start)
			}
		}
	}
	slices.SortFunc(starts, func(a, b token.Position) int { return a.Offset - b.Offset })
	return starts, nil
}

func statementsOf(n ast.Node) []ast.Stmt {
	var list []ast.Stmt
	switch n := n.(type) {
	case *ast.BlockStmt:
		list = n.List
	case *ast.CaseClause:
		list = n.Body
	case *ast.CommClause:
		list = n.Body
	case *ast.IfStmt:
		list = []ast.Stmt{n.Else}
	}
	return slices.DeleteFunc(slices.Clone(list), func(stmt ast.Stmt) bool {
		switch stmt.(type) {
		case nil, *ast.CaseClause, *ast.CommClause, *ast.BlockStmt, *ast.EmptyStmt:
			return true
		}
		return false
	})
}

// headEnd returns where the first block inside stmt opens, or else its end.
func headEnd(stmt ast.Stmt) token.Pos {
	for n := range ast.Preorder(stmt) {
		if b, ok := n.(*ast.BlockStmt); ok {
			return b.Lbrace
		}
	}
	return stmt.End()
}

// A block is a stretch of a file in a coverage profile.
type block struct{ startLine, startColumn, endLine, endColumn int }

func (b block) contains(at token.Position) bool {
	here := []int{at.Line, at.Column}
	return slices.Compare([]int{b.startLine, b.startColumn}, here) <= 0 && slices.Compare(here, []int{b.endLine, b.endColumn}) < 0
}

// coveredBlocks returns the blocks of file that its module's tests run.
func (p *prober) coveredBlocks(ctx context.Context, file string) ([]block, error) {
	module, ok := p.head.moduleOf(file)
	if !ok {
		return nil, nil
	}
	r, err := p.goTestIn(ctx, module, gotest.Cmd{Packages: []string{"./..."}})
	if err != nil {
		return nil, err
	}
	prefix := ""
	for _, pkg := range r.packages {
		if err := pkg.Sound(); err != nil && pkg.FailedBuild != "" {
			return nil, defect{err}
		} else if err != nil {
			return nil, fmt.Errorf("coverage means nothing while tests fail: %w", err)
		}
		if pkg.dir == path.Dir(file) {
			prefix = path.Join(pkg.Path, path.Base(file)) + ":"
		}
	}
	if r.profile == "" {
		return nil, fmt.Errorf("go test wrote no coverage profile\n%s", r.stray)
	}
	var blocks []block
	for line := range strings.Lines(r.profile) {
		if rest, ok := strings.CutPrefix(line, prefix); ok && prefix != "" {
			var b block
			var statements, count int
			if _, err := fmt.Sscanf(rest, "%d.%d,%d.%d %d %d", &b.startLine, &b.startColumn, &b.endLine, &b.endColumn, &statements, &count); err == nil && count > 0 {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks, nil
}
