package probe

import (
	"context"
	"fmt"
	"go/token"
	"path"
	"slices"

	"golang.org/x/tools/cover"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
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
	changed, err := p.changedFiles(base.FS)
	if err != nil {
		return fromError(err)
	}
	changed = slices.DeleteFunc(changed, syntax.Ignored)
	files := slice.Map(changed, func(name string) edit.File { return edit.File{Old: name, New: name} })
	var total int
	var missed []string
	for _, f := range edit.Functions(base.FS, p.head.FS, files) {
		for _, stmt := range f.Statements {
			blocks, err := p.coverageOf(ctx, f.File.Path)
			if err != nil {
				return fromError(err)
			}
			at := f.File.Position(stmt.Pos())
			if total++; !slices.ContainsFunc(blocks, func(b cover.ProfileBlock) bool { return covers(b, at) }) {
				missed = append(missed, fmt.Sprintf("%s:%d", f.File.Path, at.Line))
			}
		}
	}
	ran, floor := total-len(missed), p.contract.Invariants.NewCodeCoverage
	switch {
	case total == 0:
		return pass("the change adds no Go statement")
	case !reaches(ran, total, floor):
		return fail("the tests run %d of %d new statements, under the floor of %v; not run: %s",
			ran, total, floor, some(slices.Compact(missed)))
	}
	return pass("the tests run %d of %d new statements", ran, total)
}

// covers reports whether b ran, and holds a position.
func covers(b cover.ProfileBlock, at token.Position) bool {
	here := []int{at.Line, at.Column}
	return b.Count > 0 &&
		slices.Compare([]int{b.StartLine, b.StartCol}, here) <= 0 &&
		slices.Compare(here, []int{b.EndLine, b.EndCol}) < 0
}

// coverageOf returns the blocks of file, as its module's tests run them.
func (p *prober) coverageOf(ctx context.Context, file string) ([]cover.ProfileBlock, error) {
	module, ok := scope.ModuleDir(p.head.FS, file)
	if !ok {
		return nil, nil
	}
	r, err := p.goTestIn(ctx, module, testCommand{TestRun: toolchain.TestRun{Packages: []string{"./..."}}})
	if err != nil {
		return nil, err
	}
	listedAs := ""
	for _, pkg := range r.packages {
		if err := pkg.Sound(); err != nil && pkg.FailedBuild != "" {
			return nil, defect{err}
		} else if err != nil {
			return nil, fmt.Errorf("coverage means nothing while tests fail: %w", err)
		}
		if pkg.dir == path.Dir(file) {
			listedAs = path.Join(pkg.Path, path.Base(file))
		}
	}
	if r.profileErr != nil {
		return nil, fmt.Errorf("go test wrote no coverage profile: %w\n%s", r.profileErr, r.stray)
	}
	if i := slices.IndexFunc(r.profiles, func(p *cover.Profile) bool { return p.FileName == listedAs }); i >= 0 {
		return r.profiles[i].Blocks, nil
	}
	return nil, nil
}
