package probe

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/gotest"
)

func (p *prober) functional(ctx context.Context, c contract.Criterion) Check {
	f := c.Functional
	cmd, native := parseGoTest(f.Runner, f.Target, p.opts.Env)
	if !native || f.Report != "" {
		return p.otherRunner(ctx, f)
	}
	if f.Runner == "" && !p.contract.IsGo() {
		return unknown("name a runner for %s, or use a command", p.contract.Language)
	}
	r, err := p.goTest(ctx, cmd)
	if err != nil {
		return fromError(err)
	}
	if ended := r.ended(f); ended.Status != Pass {
		return ended
	}
	checks := []Check{r.ended(f)}
	for _, name := range f.MustPass {
		checks = append(checks, r.passed(strings.ReplaceAll(name, " ", "_"), f.ExitCode == 0))
	}
	somePassed := func(pkg testedPackage) bool {
		pkg.source.Tests = slices.DeleteFunc(slices.Clone(pkg.source.Tests), gotest.ChecksNothing)
		return pkg.Passed(pkg.source) == nil
	}
	if len(f.MustPass) == 0 && f.ExitCode == 0 && !slices.ContainsFunc(r.packages, somePassed) {
		return fail("no test that the source declares, and that checks something, ran and passed")
	}
	return all(append(checks, p.changedTestMains(ctx, r)...)...)
}

// ended checks the run as a whole.
func (r *testRun) ended(f *contract.Functional) Check {
	for _, pkg := range r.packages {
		// A build that fails also exits with 1, and is not what any contract means by it.
		if err := pkg.Sound(); err != nil && (f.ExitCode == 0 || pkg.FailedBuild != "") {
			return fail("%v", err)
		}
	}
	if r.exitCode != f.ExitCode || len(r.packages) == 0 {
		return fail("go test ran %d packages and exited with status %d; want some, and %d\n%s",
			len(r.packages), r.exitCode, f.ExitCode, r.stray)
	}
	return pass("go test exited with status %d", r.exitCode)
}

// passed checks a test in every package that declares it.
func (r *testRun) passed(name string, sound bool) Check {
	var checks []Check
	var known []string
	for _, pkg := range r.packages {
		for _, d := range pkg.source.Tests {
			known = append(known, d.Name)
		}
		decl, declared := pkg.source.Find(name)
		if !declared {
			continue
		}
		err := pkg.Passed(pkg.source, name)
		if !sound { // other tests are expected to fail
			err = nil
			if !pkg.Verified(name) || pkg.source.Idle() {
				err = errors.New(name + " did not pass")
			}
		}
		if err == nil && gotest.ChecksNothing(decl) {
			err = errors.New(name + " checks nothing, so it cannot fail")
		}
		if err != nil {
			checks = append(checks, fail("%v (%s:%d)", err, decl.File.Path, decl.Line()))
		} else {
			checks = append(checks, pass("%s passed (%s:%d)", name, decl.File.Path, decl.Line()))
		}
	}
	if len(checks) == 0 {
		return fail("%s is not declared in the test files of the target%s", name, didYouMean(gotest.Top(name), known))
	}
	return all(checks...)
}

// changedTestMains returns a remark for each TestMain that the change touched:
// it runs around every test, and can print anything.
func (p *prober) changedTestMains(ctx context.Context, r *testRun) []Check {
	const remark = "note: the change adds or edits TestMain (%s:%d), which controls how tests run"
	var remarks []Check
	for _, pkg := range r.packages {
		main := pkg.source.Main
		if main == nil {
			continue
		}
		base, err := p.baseTree(ctx)
		if err != nil {
			return nil
		}
		if before := gotest.Declared(base.FS, pkg.dir); before.Main == nil || before.Main.Text() != main.Text() {
			remarks = append(remarks, pass(remark, main.File.Path, main.Line()))
		}
	}
	return remarks
}
