package gotool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A mutant is a changed function that tests may run, and may not check.
type mutant struct {
	*edit.Function
	runBy   []*scope.Package // those whose tests run it, and have yet to be tried with it emptied
	settled bool             // a test notices, or there is no telling
}

// tryEmptying looks for changed functions that the tests do not run, or do not
// check. It makes only notes, so nothing that goes wrong here makes the witness absent.
func (r *review) tryEmptying(ctx context.Context, funcs []*edit.Function) {
	limit := cmp.Or(r.opts.EmptyingTime, 30*time.Second)
	if len(funcs) == 0 || limit < 0 {
		return
	}
	h, err := r.runHead(ctx)
	if err != nil {
		r.Note("No function was emptied, since the tests could not be run: %v", err)
		return
	}
	var mutants []*mutant
	var untested []*edit.Function
	for _, f := range funcs {
		switch m := h.mutant(f); {
		case m.settled:
		case len(m.runBy) > 0:
			mutants = append(mutants, m)
		default:
			untested = append(untested, f)
		}
	}
	r.noteUntested(h, untested)
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2)
	}
	capped, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := r.emptyEach(capped, h, mutants); capped.Err() != nil && err != nil {
		r.Note("Emptying functions stopped at its limit of %s.", limit.Round(time.Millisecond))
	} else if err != nil {
		r.Note("Emptying functions stopped: %v", err)
	}
	for _, m := range mutants {
		if !m.settled && len(m.runBy) == 0 {
			r.accuse(m.Function, panel.Finding{
				Rule: RulePseudoTested, Severity: panel.Low, Suspected: true,
				Title:    "can be emptied with the tests still green",
				Evidence: fmt.Sprintf("Tests run %s, and they all pass when it returns zero values at once.", m.Name),
				Fix:      "Check its result or its effect in a test.",
			})
		}
	}
}

var buildsProgram = regexp.MustCompile(`"go",\s*"(build|run|install)"`)

// noteUntested makes one note of the functions that no test runs.
func (r *review) noteUntested(h *headRun, funcs []*edit.Function) {
	// A program that a test builds for itself has no counters.
	builds := func(p *scope.Package) bool { return matches(r.Head, p.Dir, syntax.IsTest, buildsProgram) }
	if len(funcs) == 0 || slices.ContainsFunc(h.packages, builds) {
		return
	}
	f := panel.Finding{Rule: RuleUntested, Severity: panel.Low, Suspected: true, Title: "changed, and no test runs it"}
	if len(funcs) > 1 {
		f.Title = fmt.Sprintf("and %d more changed, and no test runs them", len(funcs)-1)
	}
	names := slice.Map(funcs, func(f *edit.Function) string { return fmt.Sprintf("%s (%s)", f.Name, f.File.Path) })
	f.Evidence = "None of the tests that were run calls " + strings.Join(names, ", ") + "."
	r.accuse(funcs[0], f)
}

func (h *headRun) mutant(f *edit.Function) *mutant {
	m := &mutant{Function: f}
	for _, p := range h.packages {
		result := h.results[p.Dir]
		if slices.Contains(p.Inputs, f.File.Path) && (result.Broken != nil || len(result.Failures()) > 0) {
			m.settled = true
		}
		if result.Ran[suite.Outside][f.Func().Body] { // a child process may not get the switch
			m.settled = true
		}
		for _, ran := range result.Ran {
			if ran[f.Func().Body] && !slices.Contains(m.runBy, p) {
				m.runBy = append(m.runBy, p)
			}
		}
	}
	return m
}

// emptyEach runs each package's tests once for each of the mutants that they run.
func (r *review) emptyEach(ctx context.Context, h *headRun, mutants []*mutant) error {
	// A function's own package is the likeliest to notice, and then its importers need no run.
	byEdits := func(a, b *scope.Package) int { return cmp.Compare(len(b.Own), len(a.Own)) }
	for _, p := range slices.SortedStableFunc(slices.Values(h.packages), byEdits) {
		open := slices.DeleteFunc(slices.Clone(mutants), func(m *mutant) bool {
			return m.settled || !slices.Contains(m.runBy, p)
		})
		if len(open) == 0 {
			continue
		}
		emptier, err := h.runner.Emptier(ctx, p, h.results[p.Dir])
		if err != nil {
			return err
		}
		for _, m := range open {
			if m.settled, err = emptier.Noticed(ctx, m.Func()); err != nil {
				return err
			}
			m.runBy = slices.DeleteFunc(m.runBy, func(other *scope.Package) bool { return other == p })
		}
		r.Ran("Ran the tests of %s with one changed function emptied at a time (%d in all).", p.Path, len(open))
	}
	return nil
}
