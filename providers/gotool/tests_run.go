package gotool

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
)

// outsideTests stands for a test's name where a package fails outside any test.
const outsideTests = ""

// A run is what came of one package's tests. A nil run is that of a package
// that does not exist.
type run struct {
	gotest.Package
	source  gotest.Source
	broken  *breakage
	crashed bool // the process failed, and no test owned up
}

// failures returns the top-level tests that failed.
func (r *run) failures() (names []string) {
	if r == nil || r.broken != nil {
		return nil
	}
	for _, t := range r.Failed() {
		if top := gotest.Top(t.Name); !slices.Contains(names, top) {
			names = append(names, top)
		}
	}
	if len(names) == 0 && r.crashed {
		return []string{outsideTests}
	}
	return names
}

// fails reports whether a test or subtest failed.
func (r *run) fails(name string) bool {
	if r == nil || name == outsideTests {
		return r != nil && r.crashed
	}
	t, started := r.Test(name)
	return started && t.Status != gotest.Pass && t.Status != gotest.Skip
}

// failedWithin returns a test, and those of its subtests, that failed.
func (r *run) failedWithin(top string) []string {
	names := []string{top}
	for _, t := range r.Failed() {
		if t.Name != top && gotest.Top(t.Name) == top {
			names = append(names, t.Name)
		}
	}
	return names
}

func (r *run) evidence(name string) string {
	if name == outsideTests {
		return r.Output
	}
	return cmp.Or(r.OutputOf(name), name+" ended its process before it finished.\n"+r.Output)
}

// unstarted returns those of the tests that did not start.
func (r *run) unstarted(tests []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(name string) bool {
		_, started := r.Test(name)
		return started
	})
}

// A runner runs tests in one tree.
type runner struct {
	*scope.Tree
	flags flags
}

// newRunner shares out the time that is left, so that a test which hangs can
// do so twice, and be reported, before the seat's time is up.
func newRunner(ctx context.Context, t *scope.Tree, f flags) runner {
	if deadline, ok := ctx.Deadline(); ok {
		limit := max(time.Until(deadline)*2/5, time.Second).Round(time.Second)
		f.all = append([]string{"-timeout=" + limit.String()}, f.all...)
	}
	return runner{t, f}
}

// wanted returns the declared tests that the user's flags select.
func (f flags) wanted(src gotest.Source) (names []string) {
	for _, d := range src.Tests {
		if f.selects(d.Name) {
			names = append(names, d.Name)
		}
	}
	return names
}

// runAll runs every test of the packages, and returns the runs by directory.
func (r runner) runAll(ctx context.Context, pkgs []*scope.Package) (map[string]*run, error) {
	runs := map[string]*run{}
	for len(pkgs) > 0 {
		n := 1
		for n < len(pkgs) && pkgs[n].Module == pkgs[0].Module {
			n++
		}
		batch := pkgs[:n]
		results, err := r.goTest(ctx, batch, nil)
		if err != nil {
			return nil, err
		}
		for i, p := range batch {
			var src gotest.Source
			if len(p.TestFiles) > 0 {
				if src, err = gotest.Declared(r.FS, p.Dir, p.TestFiles...); err != nil {
					return nil, err
				}
			}
			if runs[p.Dir], err = r.complete(ctx, p, results[i], src, r.flags.wanted(src)); err != nil {
				return nil, err
			}
		}
		pkgs = pkgs[n:]
	}
	return runs, nil
}

// runSome runs the named tests of one package.
func (r runner) runSome(ctx context.Context, p *scope.Package, src gotest.Source, tests []string) (*run, error) {
	results, err := r.goTest(ctx, []*scope.Package{p}, tests)
	if err != nil {
		return nil, err
	}
	return r.complete(ctx, p, results[0], src, tests)
}

// complete starts the tests that a crash kept from running, or one old panic
// would hide every new failure behind it.
func (r runner) complete(ctx context.Context, p *scope.Package, latest *gotest.Package, src gotest.Source, tests []string) (*run, error) {
	out := &run{Package: *latest, source: src}
	if latest.FailedBuild != "" {
		what := strings.TrimSuffix(strings.TrimSuffix(latest.FailedBuild, "_test"), ".test")
		out.broken = newBreakage(r.Tree, p.Module, what, latest.BuildOutput)
		return out, nil
	}
	out.Tests = nil
	for {
		ended := withoutBystanders(latest.Tests)
		out.Tests = append(out.Tests, ended...)
		died := latest.Status != gotest.Pass && latest.Status != gotest.Skip
		out.crashed = out.crashed || died && !slices.ContainsFunc(ended, func(t gotest.Test) bool { return t.Status == gotest.Fail })
		rest := out.unstarted(tests)
		if !died || len(ended) == 0 || len(rest) == 0 || len(rest) == len(tests) {
			return out, nil
		}
		results, err := r.goTest(ctx, []*scope.Package{p}, rest)
		if err != nil {
			return nil, err
		}
		latest, tests = results[0], rest
	}
}

// withoutBystanders drops the tests that never finished only because another
// ended the process. The one to blame failed, or has the panic in its output.
func withoutBystanders(tests []gotest.Test) []gotest.Test {
	blamed := map[string]bool{}
	bystander := map[string]bool{}
	last := ""
	for _, t := range tests {
		top := gotest.Top(t.Name)
		switch {
		case t.Status == gotest.Fail, t.Status == gotest.Unfinished && crashedIn(t):
			blamed[top] = true
		case t.Status == gotest.Unfinished:
			bystander[top], last = true, top
		}
	}
	if len(blamed) == 0 {
		blamed[last] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t gotest.Test) bool {
		return bystander[gotest.Top(t.Name)] && !blamed[gotest.Top(t.Name)]
	})
}

func crashedIn(t gotest.Test) bool {
	return strings.Contains(t.Output, "panic: ") || strings.Contains(t.Output, "fatal error: ")
}

// goTest runs the go command once, on packages of one module.
func (r runner) goTest(ctx context.Context, pkgs []*scope.Package, tests []string) ([]*gotest.Package, error) {
	m := pkgs[0].Module
	report, err := gotest.Run(ctx, gotest.Cmd{
		Dir: r.Path(m.Dir), Packages: patterns(pkgs), Flags: r.flags.all, Tests: tests, Env: m.Env, Exec: r.Exec,
	})
	if err != nil {
		return nil, fmt.Errorf("go test: %w", err)
	}
	if len(pkgs) == 1 && len(report.Packages) == 1 {
		return report.Packages, nil
	}
	results := make([]*gotest.Package, len(pkgs))
	for i, p := range pkgs {
		if results[i] = report.Package(p.Path); results[i] == nil {
			return nil, fmt.Errorf("go test gave no result for %s: %s", path.Clean(p.Dir), textenc.Clip(report.Stray, 1000))
		}
	}
	return results, nil
}
