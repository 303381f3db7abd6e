package gotool

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A headRun is the first run of the affected tests, with counters in the changed
// code. The tests and stubs witnesses share it, and must not change it.
type headRun struct {
	runner   suite.Runner
	modules  []*scope.Module
	packages []*scope.Package
	funcs    []*edit.Function
	results  map[string]*suite.Result // by directory
	plain    map[string]*suite.Result // without counters, where those could have hidden or caused something
}

func (r *review) runHead(ctx context.Context) (*headRun, error) {
	head, modules, err := r.openHead(ctx)
	if err != nil {
		return nil, err
	}
	return scope.Once(ctx, head, fmt.Sprintf("tests %q", r.opts.TestFlags), func() (*headRun, error) {
		h := &headRun{runner: suite.NewRunner(ctx, head, r.flags), modules: modules}
		h.packages = slice.FlatMap(modules, (*scope.Module).Affected)
		if h.funcs, err = r.changedFunctions(ctx, head, modules); err != nil {
			return nil, err
		}
		h.runner.Counters = suite.Count(head, h.funcs)
		if h.results, err = h.runner.All(ctx, h.packages); err != nil || h.runner.Counters == nil {
			return h, err
		}
		// Counters order memory accesses, which can hide a race.
		doubtful := slices.DeleteFunc(slices.Clone(h.packages), func(p *scope.Package) bool {
			result := h.results[p.Dir]
			mayHideRace := r.flags.Race && len(result.Failures()) == 0
			return result.Broken == nil && !mayHideRace
		})
		h.plain, err = h.uncounted().All(ctx, doubtful)
		return h, err
	})
}

func (h *headRun) uncounted() suite.Runner {
	runner := h.runner
	runner.Counters = nil
	return runner
}

// first returns the result that speaks for a package.
func (h *headRun) first(p *scope.Package) *suite.Result {
	return cmp.Or(h.plain[p.Dir], h.results[p.Dir])
}
