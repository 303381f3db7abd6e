package probe

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/cover"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A testRun is the outcome of go test on one target, which may span modules.
type testRun struct {
	packages []testedPackage
	exitCode int
	stray    string

	profiles   []*cover.Profile // of coverage, where the contract needs them
	profileErr error
}

// A testCommand is a plain go test, with the settings that stand before it.
type testCommand struct {
	toolchain.TestRun
	Env []string
}

type testedPackage struct {
	*gotest.Package
	dir    string
	source gotest.Source
}

// parseGoTest reads a runner and its target, and reports whether they are a
// plain go test, with no pipe or other work for a shell.
func parseGoTest(runner, target string, env []string) (cmd testCommand, ok bool) {
	if strings.TrimSpace(runner) == "" {
		runner = "go test"
	}
	words, needsShell := shellWords(runner+" "+target, env)
	for len(words) > 0 && setting.MatchString(words[0]) {
		cmd.Env = append(cmd.Env, words[0])
		words = words[1:]
	}
	if needsShell || len(words) < 2 || words[0] != "go" || words[1] != "test" {
		return cmd, false
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, workDir, ".")
	}
	var err error
	if cmd.Flags, cmd.Packages, err = toolchain.ParseTestArgs(words[2:]); err != nil {
		return cmd, false
	}
	if len(cmd.Packages) == 0 {
		cmd.Packages = []string{"./..."}
	}
	return cmd, true
}

// goTest runs a target, once however many criteria have it.
func (p *prober) goTest(ctx context.Context, cmd testCommand) (*testRun, error) {
	r := &testRun{}
	targets := p.byModule(cmd.Packages)
	for _, module := range slices.Sorted(maps.Keys(targets)) {
		cmd.Packages = targets[module]
		part, err := p.goTestIn(ctx, module, cmd)
		if err != nil {
			return nil, err
		}
		r.packages = append(r.packages, part.packages...)
		r.exitCode = max(r.exitCode, part.exitCode)
		r.stray += part.stray
	}
	return r, nil
}

// byModule groups package patterns by the module that they lie in, and makes
// them relative to it. A file stands for its package.
func (p *prober) byModule(patterns []string) map[string][]string {
	targets := map[string][]string{}
	for _, pattern := range patterns {
		dir, recursive := strings.CutSuffix(clean(pattern), "...")
		if dir = path.Clean(dir); strings.HasSuffix(dir, ".go") && p.head.has(dir) {
			dir = path.Dir(dir)
		}
		module, inModule := scope.ModuleDir(p.head.FS, dir)
		switch below := p.head.modules(dir); {
		case p.head.has(dir) && inModule:
			rel := strings.TrimPrefix(strings.TrimPrefix(dir+"/", module+"/"), "./")
			if recursive {
				rel += "..."
			}
			targets[module] = append(targets[module], "./"+rel)
		case recursive && len(below) > 0:
			for _, module := range below {
				targets[module] = append(targets[module], "./...")
			}
		default:
			targets["."] = append(targets["."], pattern)
		}
	}
	return targets
}

func (p *prober) goTestIn(ctx context.Context, module string, cmd testCommand) (*testRun, error) {
	key := fmt.Sprintf("%q %q %q %q %q", module, cmd.Packages, cmd.Flags.Command, cmd.Flags.Binary, cmd.Env)
	return p.goTests.do(key, func() (*testRun, error) {
		r := &testRun{}
		return r, p.inCopy(ctx, func(ctx context.Context, dir string) error {
			profile := filepath.Join(dir, ".crossexam-coverage")
			// The invariant on coverage shares the run of all the module's tests.
			plain := slices.Equal(cmd.Packages, []string{"./..."}) && len(cmd.Flags.Command) == 0
			if p.contract.Invariants.NewCodeCoverage > 0 && plain {
				cmd.Flags = cmd.Flags.Under("-coverpkg=./...", "-coverprofile="+profile)
			}
			goCmd := p.head.goIn(dir, module)
			for _, setting := range cmd.Env {
				goCmd = goCmd.With(strings.ReplaceAll(setting, workDir, dir))
			}
			goCmd.Flags = slices.Concat(goCmd.Flags, cmd.Flags.Build)
			report, err := goCmd.Test(ctx, cmd.TestRun)
			if err != nil {
				return err
			}
			sources := p.testSources(ctx, dir, goCmd, cmd.Packages)
			for _, pkg := range report.Packages {
				tested := sources[pkg.Path]
				tested.Package = pkg
				r.packages = append(r.packages, tested)
			}
			r.exitCode = report.ExitCode
			r.stray = report.Stray
			r.profiles, r.profileErr = cover.ParseProfiles(profile)
			return nil
		})
	})
}

// testSources returns what the target's test files declare, by import path.
func (p *prober) testSources(
	ctx context.Context, root string, goCmd toolchain.Go, patterns []string,
) map[string]testedPackage {
	all, _ := goCmd.List(ctx, toolchain.Named, patterns...) // if this fails, so did the tests, with the better message
	sources := map[string]testedPackage{}
	for _, listed := range all {
		rel, err := filepath.Rel(root, listed.Dir)
		if err != nil || !filepath.IsLocal(rel) {
			continue
		}
		pkg := testedPackage{dir: filepath.ToSlash(rel)}
		if files := listed.TestFiles(); len(files) > 0 {
			pkg.source = gotest.Declared(p.head.FS, pkg.dir, files...)
		}
		sources[listed.ImportPath] = pkg
	}
	return sources
}
