package eval

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/value/slice"
)

const (
	testTime  = 20 * time.Second // after which one of a fix's tests has hung
	suiteTime = 5 * time.Minute
	repeats   = 3 // of a test, all of which must end alike

	unoptimized = "-gcflags=-N -l" // builds take longer than the few tests that are run
)

// A prover runs a fix's tests on earlier commits.
type prover struct {
	repo         *git.Repo
	sandbox      bool
	lackedImport bool // some tests did not build for want of a package
}

// find returns the regression that f mends, or nil.
func (p *prover) find(ctx context.Context, f *fix, suspects []suspect) (*Case, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	for _, dir := range slices.Sorted(maps.Keys(f.tests)) {
		tests := f.testsIn(dir)
		// A test that needs what the fix adds is one of a feature.
		if tests = tests.fitting(f.before); len(tests.names) == 0 {
			continue
		}
		found, err := p.findWith(ctx, tests, suspects)
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func (p *prover) findWith(ctx context.Context, all fixTests, suspects []suspect) (*Case, error) {
	for _, s := range suspects {
		parent, errParent := p.repo.Tree(ctx, s.Parents[0])
		commit, errCommit := p.repo.Tree(ctx, s.ID)
		if err := errors.Join(errParent, errCommit); err != nil {
			return nil, err
		}
		// The step that most suspects fail comes first.
		tests := all.fitting(parent)
		for _, step := range []struct {
			files tree.Entries
			want  gotest.Status
		}{{parent, gotest.Pass}, {commit, gotest.Fail}, {all.fix.before, gotest.Fail}, {all.fix.after, gotest.Pass}} {
			var err error
			if tests, err = p.keep(ctx, tests, step.files, step.want); err != nil {
				return nil, err
			}
		}
		if len(tests.names) == 0 {
			continue
		}
		if escaped, err := p.escaped(ctx, parent, commit, tests.dir); err != nil || !escaped {
			return nil, err
		}
		subject, err := p.repo.Subject(ctx, tests.fix.ID)
		return &Case{
			Commit: s.ID, Kind: Regression, Fix: tests.fix.ID, Package: tests.dir, Tests: tests.names,
			File: s.file, Func: s.function, What: subject,
		}, err
	}
	return nil, nil
}

// keep returns those of the tests that always end as wanted, on the code in files.
// Each runs alone, since one that panics would hide the rest.
func (p *prover) keep(ctx context.Context, tests fixTests, files tree.Entries, want gotest.Status) (fixTests, error) {
	kept := tests.only(func(string) bool { return false })
	if len(tests.names) == 0 {
		return kept, nil
	}
	binary, err := p.build(ctx, tests.placedIn(files), tests.dir, unoptimized)
	if binary == nil {
		return kept, err
	}
	defer binary.Close()
	for _, top := range slices.Compact(slice.Map(tests.names, gotest.Top)) {
		names := slice.Filter(tests.names, func(name string) bool { return gotest.Top(name) == top })
		for i := 0; i < repeats && len(names) > 0; i++ {
			result := binary.run(ctx, gotest.Pattern(top), testTime)
			names = slice.FlatMap(names, func(name string) []string { return endedAs(want, result, name) })
		}
		kept.names = append(kept.names, names...)
	}
	return kept, context.Cause(ctx)
}

// endedAs returns the named test if it ended as wanted, and else its subtests that did.
// A fix often adds a row to a table whose other rows an older commit cannot pass.
func endedAs(want gotest.Status, result *gotest.Package, name string) (names []string) {
	if status(result, name) == want {
		return []string{name}
	}
	for _, test := range result.Tests {
		if strings.HasPrefix(test.Name, name+"/") && status(result, test.Name) == want {
			names = append(names, test.Name)
		}
	}
	return names
}

// status says how a test ended: one that crashed or hung has failed, and one that verified nothing was skipped.
func status(result *gotest.Package, name string) gotest.Status {
	test, started := result.Test(name)
	switch {
	case result.Verified(name):
		return gotest.Pass
	case started && (test.Status == gotest.Fail || test.Status == gotest.Unfinished):
		return gotest.Fail
	}
	return gotest.Skip
}

// escaped reports whether a commit got past the tests that it had in dir.
// Tests that fail on its parent too, as old ones may under today's toolchain, do not count.
func (p *prover) escaped(ctx context.Context, parent, commit tree.Entries, dir string) (bool, error) {
	passes := func(files tree.Entries) (bool, error) {
		if len(syntax.FilesIn(files.FS(), dir, syntax.IsTest)) == 0 {
			return true, nil
		}
		binary, err := p.build(ctx, files, dir)
		if binary == nil {
			return false, err
		}
		defer binary.Close()
		return binary.run(ctx, "", suiteTime).Sound() == nil, nil
	}
	if passed, err := passes(commit); passed || err != nil {
		return passed, err
	}
	passed, err := passes(parent)
	return !passed, err
}

// A testBinary is a package's tests, built in a private copy of their tree.
type testBinary struct {
	*workspace.Dir
	exec      proc.Exec
	file, dir string
}

// build returns the tests in dir, or nil if they do not build. The caller must close them.
func (p *prover) build(ctx context.Context, files tree.Entries, dir string, flags ...string) (*testBinary, error) {
	if _, ok := scope.ModuleDir(files.FS(), dir); !ok {
		return nil, nil
	}
	b := &testBinary{exec: proc.Run}
	var err error
	if b.Dir, err = workspace.Checkout(ctx, files.FS(), "eval mine"); err != nil {
		return nil, err
	}
	b.dir = filepath.Join(b.Path, dir)
	b.file = filepath.Join(b.Path, toolchain.TestBinary(path.Join(dir, ".crossexam")))
	goCmd := toolchain.Go{Exec: proc.Run, Dir: b.dir, Flags: flags, Scratch: b.Path}
	if p.sandbox {
		var box sandbox.Box
		box, err = toolchain.Box(ctx, "repro", b.Path)
		goCmd.Exec = box.Run
		b.exec = sandbox.Box{Writable: []string{b.Path}}.Run
	}
	if err == nil {
		err = goCmd.BuildTest(ctx, ".", b.file)
	}
	if err == nil {
		return b, nil
	}
	if errors.As(err, new(*toolchain.Refusal)) {
		packages, errList := goCmd.List(ctx, toolchain.WithTests, ".")
		p.lackedImport = p.lackedImport || errList != nil || slices.ContainsFunc(packages, (*toolchain.Package).Absent)
		err = nil
	}
	return nil, errors.Join(err, b.Close())
}

// run runs the tests that match pattern. A binary that floods or cannot start has verified nothing.
func (b *testBinary) run(ctx context.Context, pattern string, limit time.Duration) *gotest.Package {
	ctx, cancel := context.WithTimeout(ctx, 2*limit) // for a hang before the first test
	defer cancel()
	result, _ := b.exec(ctx, proc.Cmd{Dir: b.dir, Args: []string{
		b.file, "-test.v=test2json", "-test.paniconexit0", "-test.run=" + pattern, "-test.timeout=" + limit.String(),
	}})
	return gotest.ParseBinary(b.dir, slices.Concat(result.Stdout, result.Stderr), result.ExitCode)
}
