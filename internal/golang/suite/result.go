// Package suite runs the tests of a tree's packages to their end, and says what
// each did and what it ran. It can also run one side's tests on the other's code.
package suite

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// Outside stands for a test's name where something happens outside any test.
const Outside = ""

// A Result is what came of one package's tests. A nil Result is that of a
// package that does not exist, or was not run.
type Result struct {
	gotest.Package
	Source  gotest.Source
	Broken  *scope.Breakage
	Crashed bool // the process failed, and no test owned up

	// Ran holds the counted code that each top-level test ran, where there were counters.
	Ran map[string]edit.Ran

	binary string // the test binary, if it was kept
}

// Failures returns the top-level tests that failed.
func (r *Result) Failures() []string {
	if r == nil || r.Broken != nil {
		return nil
	}
	names := unique.Of(slice.Map(r.Failed(), func(t gotest.Test) string { return gotest.Top(t.Name) }))
	if len(names) == 0 && r.Crashed {
		return []string{Outside}
	}
	return names
}

// Fails reports whether a test or subtest failed.
func (r *Result) Fails(name string) bool {
	if r == nil || name == Outside {
		return r != nil && r.Crashed
	}
	t, started := r.Test(name)
	return started && t.Status != gotest.Pass && t.Status != gotest.Skip
}

// FailedWithin returns a test, and those of its subtests, that failed.
func (r *Result) FailedWithin(top string) []string {
	names := []string{top}
	for _, t := range r.Failed() {
		if t.Name != top && gotest.Top(t.Name) == top {
			names = append(names, t.Name)
		}
	}
	return names
}

// Evidence returns what a failed test printed.
func (r *Result) Evidence(name string) string {
	if name == Outside {
		return r.Output
	}
	return cmp.Or(r.OutputOf(name), name+" ended its process before it finished.\n"+r.Output)
}

// Unstarted returns those of the tests that did not start.
func (r *Result) Unstarted(tests []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), r.Started)
}
