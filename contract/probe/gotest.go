package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// A testRun is the outcome of go test on one target, which may span modules.
type testRun struct {
	packages []testedPackage
	exitCode int
	stray    string
	profile  string // of coverage, where the contract needs one
}

type testedPackage struct {
	*gotest.Package
	dir    string
	source gotest.Source
}

var (
	shellWord = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quoted    = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	setting   = regexp.MustCompile(`^\w+=`)
	// takesValue matches the flags of go test whose value may be the next word.
	takesValue = regexp.MustCompile(`^--?(run|skip|tags|count|timeout|cpu|p|parallel|shuffle|bench|benchtime|covermode|coverpkg|coverprofile|exec|gcflags|ldflags|mod|vet|list)$`)
)

// parseGoTest reads a runner and its target, and reports whether they are a
// plain go test, with no pipe or other work for a shell.
func parseGoTest(runner, target string) (cmd gotest.Cmd, ok bool) {
	if strings.TrimSpace(runner) == "" {
		runner = "go test"
	}
	line := runner + " " + target
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = quoted.ReplaceAllStringFunc(word, func(s string) string { return s[1 : len(s)-1] })
	}
	for len(words) > 0 && setting.MatchString(words[0]) {
		cmd.Env, words = append(cmd.Env, words[0]), words[1:]
	}
	if len(words) < 2 || words[0] != "go" || words[1] != "test" || strings.ContainsAny(quoted.ReplaceAllString(line, ""), "|&;<>`") {
		return cmd, false
	}
	for i := 2; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-args":
			cmd.Flags, i = append(cmd.Flags, words[i:]...), len(words)
		case takesValue.MatchString(word) && i+1 < len(words):
			cmd.Flags, i = append(cmd.Flags, word+"="+words[i+1]), i+1
		case strings.HasPrefix(word, "-"):
			cmd.Flags = append(cmd.Flags, word)
		default:
			cmd.Packages = append(cmd.Packages, word)
		}
	}
	if len(cmd.Packages) == 0 {
		cmd.Packages = []string{"./..."}
	}
	return cmd, true
}

// goTest runs a target, once however many criteria have it.
func (p *prober) goTest(ctx context.Context, cmd gotest.Cmd) (*testRun, error) {
	r := &testRun{}
	targets := p.byModule(cmd.Packages)
	for _, module := range slices.Sorted(maps.Keys(targets)) {
		cmd.Packages = targets[module]
		part, err := p.goTestIn(ctx, module, cmd)
		if err != nil {
			return nil, err
		}
		r.packages, r.exitCode, r.stray = append(r.packages, part.packages...), max(r.exitCode, part.exitCode), r.stray+part.stray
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
		module, inModule := p.head.moduleOf(dir)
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

func (p *prober) goTestIn(ctx context.Context, module string, cmd gotest.Cmd) (*testRun, error) {
	return p.goTests.do(fmt.Sprintf("%q %q %q %q", module, cmd.Packages, cmd.Flags, cmd.Env), func() (*testRun, error) {
		r := &testRun{}
		return r, p.inCopy(ctx, func(ctx context.Context, dir string) error {
			profile := filepath.Join(dir, ".crossexam-coverage")
			// The invariant on coverage shares the run of all the module's tests.
			if p.contract.Invariants.NewCodeCoverage > 0 && slices.Equal(cmd.Packages, []string{"./..."}) && len(cmd.Flags) == 0 {
				cmd.Flags = []string{"-coverpkg=./...", "-coverprofile=" + profile}
			}
			cmd.Dir = filepath.Join(dir, filepath.FromSlash(module))
			cmd.Flags, cmd.Env = slices.Concat(p.opts.BuildFlags, cmd.Flags), slices.Concat(p.opts.Env, cmd.Env)
			sources, err := p.testSources(ctx, dir, cmd)
			if err != nil {
				return err
			}
			report, err := gotest.Run(ctx, cmd)
			if err != nil {
				return fmt.Errorf("go test: %w", err)
			}
			for _, pkg := range report.Packages {
				tested := sources[pkg.Path]
				tested.Package = pkg
				r.packages = append(r.packages, tested)
			}
			data, _ := os.ReadFile(profile) // there is none unless it was asked for
			r.exitCode, r.stray, r.profile = report.ExitCode, report.Stray, string(data)
			return nil
		})
	})
}

// testSources returns what the target's test files declare, by import path.
func (p *prober) testSources(ctx context.Context, root string, cmd gotest.Cmd) (map[string]testedPackage, error) {
	args := []string{"go", "list", "-e", "-find", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles"}
	for _, flag := range cmd.Flags {
		if name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); name == "tags" || name == "race" || name == "mod" {
			args = append(args, flag)
		}
	}
	out, err := proc.Run(ctx, proc.Cmd{Args: append(args, cmd.Packages...), Dir: cmd.Dir, Env: cmd.Env})
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	sources := map[string]testedPackage{}
	// If the listing failed, so will the tests, and with the better message.
	for dec := json.NewDecoder(bytes.NewReader(out.Stdout)); dec.More(); {
		var listed struct {
			ImportPath, Dir           string
			TestGoFiles, XTestGoFiles []string
		}
		if err := dec.Decode(&listed); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		rel, err := filepath.Rel(root, listed.Dir)
		if err != nil || !filepath.IsLocal(rel) {
			continue
		}
		pkg := testedPackage{dir: filepath.ToSlash(rel)}
		if files := slices.Concat(listed.TestGoFiles, listed.XTestGoFiles); len(files) > 0 {
			if pkg.source, err = gotest.Declared(p.head.FS, pkg.dir, files...); err != nil {
				return nil, err
			}
		}
		sources[listed.ImportPath] = pkg
	}
	return sources, nil
}
