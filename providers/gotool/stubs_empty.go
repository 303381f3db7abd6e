package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
)

// A mutant is a function with a switch that empties it at run time, so that
// one build of a package serves for all its functions.
type mutant struct {
	*function
	id      int
	reached bool // a test runs it
	settled bool // a test notices, or there is no telling
}

// tryEmptying looks for changed functions that the tests do not check. It only
// suspects, so nothing that goes wrong here makes the witness absent.
func (q *inquiry) tryEmptying(ctx context.Context, head *scope.Tree, pkgs []*scope.Package, funcs []*function) error {
	var mutants []*mutant
	for _, f := range funcs {
		if !f.marked && !f.isEmpty() {
			mutants = append(mutants, &mutant{function: f, id: len(mutants)})
		}
	}
	limit := cmp.Or(q.opts.EmptyingTime, 30*time.Second)
	if len(mutants) == 0 || limit < 0 {
		return nil
	}
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2)
	}
	capped, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	// A function's own package is the likeliest to notice, and then its importers need no build.
	slices.SortStableFunc(pkgs, func(a, b *scope.Package) int { return cmp.Compare(len(b.Own), len(a.Own)) })
	err := addSwitches(head.Dir, mutants)
	for _, p := range pkgs {
		open := slices.DeleteFunc(slices.Clone(mutants), func(m *mutant) bool { return m.settled || !slices.Contains(p.Inputs, m.path) })
		if len(open) == 0 || len(p.TestFiles) == 0 {
			continue
		}
		if err == nil {
			err = q.tryMutants(capped, head, p, open)
		}
		if err != nil {
			settle(open)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if capped.Err() != nil && err != nil {
		q.Note("Emptying functions stopped at its limit of %s.", limit.Round(time.Millisecond))
	} else if err != nil {
		q.Note("Emptying functions stopped: %v", err)
	}
	q.judgeMutants(mutants)
	return nil
}

func settle(mutants []*mutant) {
	for _, m := range mutants {
		m.settled = true
	}
}

// tryMutants builds one package's tests, and runs them once as they are, and
// once for each of the mutants that they reach.
func (q *inquiry) tryMutants(ctx context.Context, head *scope.Tree, p *scope.Package, mutants []*mutant) error {
	scratch := head.Path(scratchDir)
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o777)); err != nil {
		return err
	}
	binary := head.Path(path.Join(scratchDir, path.Base(p.Path)+".test.exe"))
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary}, q.flags.build, []string{p.Module.Pattern(p.Dir)})
	res, err := head.Go(ctx, p.Module, nil, args...)
	if err != nil {
		return err
	}
	test := proc.Cmd{
		Args: slices.Concat([]string{binary, "-test.failfast", "-test.paniconexit0"}, q.flags.binary),
		Dir:  head.Path(p.Dir), Env: append(slices.Clone(p.Module.Env), reachedVar+"="+scratch),
	}
	start := time.Now()
	if res.ExitCode == 0 {
		if res, err = head.Exec(ctx, test); err != nil {
			return err
		}
	}
	if res.ExitCode != 0 {
		q.Note("No function was emptied under the tests of %s, which do not pass.", p.Path)
		settle(mutants)
		return nil
	}
	patience := 3*time.Since(start) + time.Second // an emptied function often makes a test wait for ever

	mutants = slices.DeleteFunc(slices.Clone(mutants), func(m *mutant) bool {
		return !scope.Exists(os.DirFS(scratch), strconv.Itoa(m.id))
	})
	for _, m := range mutants {
		test.Env = append(slices.Clone(p.Module.Env), emptiedVar+"="+strconv.Itoa(m.id))
		patient, cancel := context.WithTimeout(ctx, patience)
		res, err := head.Exec(patient, test)
		cancel()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		m.reached, m.settled = true, err != nil || res.ExitCode != 0
	}
	q.Ran("Ran the tests of %s with one changed function emptied at a time (%d in all).", p.Path, len(mutants))
	return nil
}

func (q *inquiry) judgeMutants(mutants []*mutant) {
	for _, m := range mutants {
		f := panel.Finding{Severity: panel.Low, Suspected: true}
		switch {
		case m.settled:
			continue
		case m.reached:
			f.Rule, f.Title = RulePseudoTested, "can be emptied with the tests still green"
			f.Evidence = fmt.Sprintf("Tests run %s, and they all pass when it returns zero values at once.", m.name)
			f.Fix = "Check its result or its effect in a test."
		default:
			f.Rule, f.Title = RuleUntested, "changed, and no test runs it"
			f.Evidence = fmt.Sprintf("No test of its package, or of one that imports it, calls %s.", m.name)
		}
		q.mark(m.function, f)
	}
}
