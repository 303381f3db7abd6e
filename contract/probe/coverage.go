package probe

import (
	"context"
	"fmt"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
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
	file := syntax.Read(tree, a.file)
	if file.Err != nil {
		return nil, defectf("the tree does not build: %w", file.Err)
	}
	var starts []token.Position
	for _, stmt := range syntax.Statements(file.File) {
		first, last := file.Line(stmt.Pos()), file.Line(syntax.HeadEnd(stmt))
		if slices.ContainsFunc(a.lines, func(l diff.Line) bool { return first <= l.New && l.New <= last }) {
			starts = append(starts, file.Position(stmt.Pos()))
		}
	}
	return starts, nil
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
	r, err := p.goTestIn(ctx, module, testCommand{TestRun: toolchain.TestRun{Packages: []string{"./..."}}})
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
