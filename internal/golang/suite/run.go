package suite

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// A Runner runs tests in one tree. It is a value: change a copy.
type Runner struct {
	Tree     *scope.Tree
	Flags    toolchain.TestFlags
	Counters *Counters // nil means none

	source scope.Files // an overlay
	data   scope.Files // on disk
}

// NewRunner shares out the time that ctx has left, so that a test which hangs
// can do so twice, and be reported, before the time is up.
func NewRunner(ctx context.Context, t *scope.Tree, flags toolchain.TestFlags) Runner {
	if deadline, ok := ctx.Deadline(); ok {
		limit := max(time.Until(deadline)*2/5, time.Second).Round(time.Second)
		flags = flags.Under("-timeout=" + limit.String())
	}
	return Runner{Tree: t, Flags: flags}
}

// Selected returns the declared tests that the user's flags let run.
func Selected(src gotest.Source, flags toolchain.TestFlags) (names []string) {
	for _, d := range src.Tests {
		if flags.Selects(d.Name) {
			names = append(names, d.Name)
		}
	}
	return names
}

// All runs every test of the packages, and returns the results by directory.
func (r Runner) All(ctx context.Context, pkgs []*scope.Package) (map[string]*Result, error) {
	results := map[string]*Result{}
	for _, batch := range scope.ByModule(pkgs) {
		first, err := r.goTest(ctx, batch, nil)
		if err != nil {
			return nil, err
		}
		for i, p := range batch {
			if results[p.Dir], err = r.complete(ctx, p, first[i], Selected(first[i].Source, r.Flags)); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// Some runs the named tests of one package. No name means all, and so do more
// names than a command line holds.
func (r Runner) Some(ctx context.Context, p *scope.Package, tests []string) (*Result, error) {
	if len(fitting(tests)) < len(tests) {
		tests = nil
	}
	first, err := r.goTest(ctx, []*scope.Package{p}, tests)
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		tests = Selected(first[0].Source, r.Flags)
	}
	return r.complete(ctx, p, first[0], tests)
}

// fitting returns as many of the names as one argument can hold on any system.
func fitting(names []string) []string {
	room := 16 << 10
	for i, name := range names {
		if room -= len(name) + 1; room < 0 {
			return names[:i]
		}
	}
	return names
}

// Without runs again the tests that failed in subtests, with those left out. The
// result is nil if there are none.
func (r Runner) Without(ctx context.Context, p *scope.Package, failed *Result) (*Result, error) {
	var parents, subtests []string
	for _, top := range failed.Failures() {
		leaves := failed.Leaves(top, failed.Fails)
		if len(leaves) > 0 && leaves[0] != top && len(failed.Leaves(top, failed.Passes)) > 0 {
			parents = append(parents, top)
			subtests = append(subtests, leaves...)
		}
	}
	if len(parents) == 0 {
		return nil, nil
	}
	r.Flags = r.Flags.Skipping(fitting(subtests))
	return r.Some(ctx, p, parents)
}

// Build builds a package's tests, and runs none.
func (r Runner) Build(ctx context.Context, p *scope.Package) (*Result, error) {
	return r.Some(ctx, p, []string{"-"}) // no test can have this name
}

// complete starts the tests that a crash kept from running, or one old panic
// would hide every new failure behind it.
func (r Runner) complete(ctx context.Context, p *scope.Package, all *Result, tests []string) (*Result, error) {
	if all.Broken != nil {
		return all, nil
	}
	latest, crashedBefore := all.Package, false
	all.Tests = nil
	for {
		ended := withoutBystanders(latest.Tests)
		all.Tests = append(all.Tests, ended...)
		died := latest.Status != gotest.Pass && latest.Status != gotest.Skip
		if died && !slices.ContainsFunc(ended, func(t gotest.Test) bool { return t.Status == gotest.Fail }) {
			all.Crashed = true
		}
		rest := all.Unstarted(tests)
		progressed := len(ended) > 0 && len(rest) < len(tests)
		if !died && !crashedBefore || !progressed || len(rest) == 0 {
			return all, nil
		}
		next, err := r.goTest(ctx, []*scope.Package{p}, fitting(rest))
		if err != nil {
			return nil, err
		}
		for _, name := range fitting(rest) {
			all.Ran[name] = next[0].Ran[name]
		}
		latest, crashedBefore = next[0].Package, true
		tests = rest
	}
}

// withoutBystanders drops the tests that never finished only because another
// ended the process. The one to blame failed, or has the panic in its output.
func withoutBystanders(tests []gotest.Test) []gotest.Test {
	blamed, bystander := map[string]bool{}, map[string]bool{}
	last := ""
	for _, t := range tests {
		top := gotest.Top(t.Name)
		crashed := strings.Contains(t.Output, "panic: ") || strings.Contains(t.Output, "fatal error: ")
		switch {
		case t.Status == gotest.Fail, t.Status == gotest.Unfinished && crashed:
			blamed[top] = true
		case t.Status == gotest.Unfinished:
			bystander[top] = true
			last = top
		}
	}
	if len(blamed) == 0 {
		blamed[last] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t gotest.Test) bool {
		return bystander[gotest.Top(t.Name)] && !blamed[gotest.Top(t.Name)]
	})
}

// goTest runs the go command once, on packages of one module.
func (r Runner) goTest(ctx context.Context, pkgs []*scope.Package, tests []string) ([]*Result, error) {
	m := pkgs[0].Module
	dir, err := os.MkdirTemp(r.Tree.Scratch, "run")
	if err != nil {
		return nil, err
	}
	run := toolchain.TestRun{Packages: scope.Patterns(pkgs), Flags: r.Flags, Tests: tests}
	if r.Counters != nil && worthKeeping(pkgs) {
		run.KeepIn = dir
	}
	results, overlay := r.prepare(pkgs)
	var ran map[string]map[string]edit.Ran
	var report *gotest.Report
	err = r.Tree.Run(ctx, m, r.data, func(goCmd toolchain.Go) error {
		goCmd.Overlay = overlay
		ran = r.Counters.during(func() { report, err = goCmd.With(rewrite.TraceVar+"=").Test(ctx, run) })
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, p := range pkgs {
		tested := report.Package(p.Path)
		if len(pkgs) == 1 && len(report.Packages) == 1 { // the listing may not know its path
			tested = report.Packages[0]
		}
		if tested == nil && report.ExitCode > 0 { // as when go.mod lacks what a test imports
			results[i].Broken = r.Tree.Breakage(m, "the module of "+path.Join(m.Dir, "go.mod"), report.Stray)
			continue
		} else if tested == nil {
			return nil, fmt.Errorf("go test gave no result for %s: %s", p.Dir, textenc.Clip(report.Stray, 1000))
		}
		results[i].Package = *tested
		maps.Copy(results[i].Ran, ran[p.Dir])
		if tested.FailedBuild != "" {
			what := strings.TrimSuffix(strings.TrimSuffix(tested.FailedBuild, "_test"), ".test")
			results[i].Broken = r.Tree.Breakage(m, what, tested.BuildOutput)
		} else if run.KeepIn != "" {
			results[i].binary = filepath.Join(dir, toolchain.TestBinary(p.Path))
		}
	}
	return results, nil
}

// worthKeeping reports whether the packages' binaries can share a directory, and will not fill it.
func worthKeeping(pkgs []*scope.Package) bool {
	const most = 16
	names := unique.Of(slice.Map(pkgs, func(p *scope.Package) string { return toolchain.TestBinary(p.Path) }))
	return len(names) == len(pkgs) && len(pkgs) <= most
}

// prepare returns a result for each package that has only its declared tests,
// and the overlay under which the packages are built.
func (r Runner) prepare(pkgs []*scope.Package) (results []*Result, overlay toolchain.Overlay) {
	files := scope.Files{}
	maps.Copy(files, r.source)
	for _, p := range pkgs {
		result := &Result{Ran: map[string]edit.Ran{}}
		for _, name := range p.TestFiles {
			file := r.read(path.Join(p.Dir, name))
			result.Source.Add(file)
			r.Counters.label(file, files)
		}
		results = append(results, result)
	}
	overlay = toolchain.Overlay{}
	for name, content := range r.Counters.beneath(files) {
		overlay[r.Tree.Path(name)] = content
	}
	return results, overlay
}

// read returns a file as the overlay has it.
func (r Runner) read(name string) *syntax.File {
	if src, replaced := r.source[name]; replaced {
		return syntax.Parse(name, src)
	}
	return syntax.Read(r.Tree.FS, name)
}
