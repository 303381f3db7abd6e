package repro

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/cover"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/peek"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

const (
	binary  = ".crossexam-repro.test"
	profile = ".crossexam-repro.cover"

	plainRuns = 3
	raceRuns  = 30
)

func (t testCopy) goTest(ctx context.Context) (Result, error) {
	if refusal, ok := t.chooseTest(); !ok {
		return refusal, nil
	}
	result, err := t.attempt(ctx, plainRuns, t.coverFlags()...)
	if err != nil || !t.needsRace(result) {
		return result.Result, err
	}
	if t.WASI {
		return notInWASI("it did not fail twice, but may need threads to show a race"), nil
	}
	// A race shows rarely, and coverage counters can hide it from the detector.
	raced, err := t.attempt(ctx, raceRuns, "-race")
	if err == nil && raced.Proof != panel.Reproduced && raced.Failure == "" {
		return result.Result, nil
	}
	raced.Raced = true
	return raced.Result, err
}

// chooseTest names the test to run, or returns the result for a file that has none that can run.
func (t *testCopy) chooseTest() (Result, bool) {
	declared := gotest.Declared(t.root.FS(), path.Dir(t.Path), path.Base(t.Path))
	t.name = gotest.Top(t.Reproduction.Test)
	if t.name == "" && len(declared.Tests) > 0 {
		t.name = declared.Tests[0].Name
	}
	if _, ok := declared.Find(t.name); !ok {
		return invalid("its file declares no test %s", t.name), false
	}
	if obstacle := t.wasiObstacle(); obstacle != "" {
		return notInWASI(obstacle), false
	}
	return Result{}, true
}

func (t testCopy) coverFlags() []string {
	var packages []string
	for _, dir := range t.accusedPackages() {
		rel, _ := filepath.Rel(t.abs(path.Dir(t.Path)), t.abs(dir)) // -coverpkg takes no absolute path
		packages = append(packages, "./"+filepath.ToSlash(rel))
	}
	return []string{"-covermode=count", "-coverpkg=" + strings.Join(packages, ",")}
}

func (t testCopy) needsRace(plain outcome) bool { return plain.open && !t.NoRace && t.concurrent() }

// accusedPackages returns the directories of the accused Go files, or else the test's own.
func (t Test) accusedPackages() []string {
	if code := slice.Filter(t.Accused, syntax.IsGo); len(code) > 0 {
		return unique.Of(slice.Map(code, path.Dir))
	}
	return []string{path.Dir(t.Path)}
}

var startsGoroutine = regexp.MustCompile(`(?m)(^|[\s{;])go\s+[\w(]|\.Go\(|\.Parallel\(|AfterFunc\(`)

func (t testCopy) concurrent() bool {
	return startsGoroutine.MatchString(t.Content) || slices.ContainsFunc(t.Accused, func(name string) bool {
		return startsGoroutine.MatchString(t.read(name))
	})
}

// An outcome is the result of one build's runs.
type outcome struct {
	Result
	open bool // it ran, and failed less than twice
}

// attempt builds the test with flags, and runs it until it has failed twice.
func (t testCopy) attempt(ctx context.Context, runs int, flags ...string) (outcome, error) {
	var refused *toolchain.Refusal
	if err := t.buildTest(ctx, flags); errors.As(err, &refused) && t.WASI {
		return outcome{Result: invalid("it does not build for the wasm sandbox: %s", gist(refused.Output))}, nil
	} else if refused != nil {
		return outcome{Result: invalid("it does not build: %s", gist(refused.Output))}, nil
	} else if err != nil {
		return outcome{}, err
	}
	return t.repeat(ctx, runs, !slices.Contains(flags, "-race"))
}

// repeat runs the test that was built until it has failed twice.
func (t testCopy) repeat(ctx context.Context, runs int, covered bool) (outcome, error) {
	shown := tags.ReplaceAllString(t.name, "")
	var failures, done int
	var failure string
	var ranAccused bool
	for start := time.Now(); done < runs && (done < plainRuns || time.Since(start) < t.Hang); done++ {
		r, err := t.once(ctx, gotest.Pattern(t.name), covered)
		if err != nil {
			return outcome{}, err
		}
		if void, ok := t.void(r); ok {
			return outcome{Result: void}, nil
		}
		if r.status == gotest.Pass {
			continue
		}
		if !ranAccused {
			if ranAccused, err = t.ranAccused(ctx, r, covered); err != nil {
				return outcome{}, err
			}
		}
		// A race build follows a covered one that passed, so its failure depends on timing, and is no bare t.Fatal.
		if !ranAccused && covered {
			return outcome{Result: invalid("it fails without running the accused package: %s", gist(r.output))}, nil
		}
		if racesWithItself := !ranAccused && strings.Contains(r.output, "DATA RACE"); racesWithItself {
			continue
		}
		failure = t.failureOf(r.output)
		if failures++; failures == 2 {
			detail := shown + " fails: " + gist(r.output)
			return outcome{Result: Result{Proof: panel.Reproduced, Detail: detail, Failure: failure}}, nil
		}
	}
	if failures > 0 {
		return outcome{rarely(failure, done), true}, nil
	}
	return outcome{Result{Proof: panel.NotReproduced, Detail: "its own test " + shown + " keeps passing"}, true}, nil
}

// buildTest writes the test's binary. Only a build that lacks a module pays for a download.
func (t testCopy) buildTest(ctx context.Context, flags []string) error {
	goCmd := toolchain.Go{Exec: t.build, Dir: t.abs(path.Dir(t.Path)), Flags: flags, Scratch: t.abs(".")}
	if t.WASI {
		goCmd = forWASI(goCmd)
	}
	err := goCmd.BuildTest(ctx, ".", t.abs(binary))
	if t.Offline || !errors.As(err, new(*toolchain.Refusal)) {
		return err
	}
	lacked, errFetch := goCmd.Fetch(ctx, ".")
	if errFetch != nil || !lacked {
		return cmp.Or(errFetch, err)
	}
	return goCmd.BuildTest(ctx, ".", t.abs(binary))
}

// void returns the result for a run that neither passed nor failed on its merits.
func (t testCopy) void(r run) (Result, bool) {
	switch {
	case t.WASI && r.status != gotest.Pass && wasiRefusal.MatchString(r.output):
		return notInWASI(gist(r.output)), true
	case !r.started:
		return invalid("it never started: %s", gist(r.output)), true
	case r.status == gotest.Skip:
		return unsure("it skips itself"), true
	}
	return Result{}, false
}

// ranAccused reports whether a run that failed reached an accused package.
func (t testCopy) ranAccused(ctx context.Context, r run, covered bool) (bool, error) {
	// A panic or a hang leaves no profile, and a race build has none: the stack says what ran.
	if inStack := t.inStack(r.output); inStack || !covered {
		return inStack, nil
	}
	idle, err := t.once(ctx, "^$", true) // what init runs is not the test's doing
	return r.hits > idle.hits, err
}

// coverageLine is what our own flags add to a test's output.
var coverageLine = regexp.MustCompile(`(?m)^coverage: .*\n?`)

type run struct {
	started bool
	status  gotest.Status
	output  string
	hits    int // blocks of the accused packages that ran, with repeats
}

func (t testCopy) once(ctx context.Context, pattern string, covered bool) (run, error) {
	dir := path.Dir(t.Path)
	args := []string{t.abs(binary), "-test.v=test2json", "-test.paniconexit0", "-test.run=" + pattern}
	if !t.WASI { // there a test may only be slow, and a busy one is deaf to its timer
		args = append(args, "-test.timeout="+t.Hang.String())
	}
	if covered {
		_ = t.root.Remove(profile)
		args = append(args, "-test.coverprofile="+t.inside(profile))
	}
	result, err := t.run(ctx, proc.Cmd{Args: args, Dir: t.abs(dir), Env: []string{"GOTRACEBACK=all"}})
	if err != nil {
		return run{}, err
	}
	pkg := gotest.ParseBinary(t.Path, slices.Concat(result.Stdout, result.Stderr), result.ExitCode)
	test, started := pkg.Test(t.name)
	output := tags.ReplaceAllString(pkg.OutputOf(t.name)+coverageLine.ReplaceAllString(pkg.Output, ""), "")
	r := run{started: started, status: test.Status, output: output}
	if r.status == gotest.Pass && !pkg.Verified(t.name) {
		r.status = gotest.Skip // all its subtests were skipped
	}
	profiles, _ := cover.ParseProfilesFromReader(strings.NewReader(t.read(profile))) // a crash leaves none
	for _, file := range profiles {
		for _, block := range file.Blocks {
			r.hits += block.Count
		}
	}
	return r, nil
}

// read returns a file of the copy, which the test may have replaced with anything.
func (t testCopy) read(name string) string {
	if info, err := t.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := peek.File(t.root.Open, name, proc.DefaultMaxOutput)
	return string(data)
}

var frame = regexp.MustCompile(`(?m)^\s+(.+\.go):\d+( \+0x[0-9a-f]+.*)?$`)

// inStack reports whether output has a stack frame in an accused package's own code.
func (t testCopy) inStack(output string) bool {
	packages := t.accusedPackages()
	return slices.ContainsFunc(frame.FindAllStringSubmatch(output, -1), func(match []string) bool {
		file := filepath.FromSlash(match[1])
		holdsFile := func(dir string) bool { return t.abs(dir) == filepath.Dir(file) }
		return !syntax.IsTest(file) && slices.ContainsFunc(packages, holdsFile)
	})
}

// gist returns the first lines of a failure, up to its stack.
func gist(output string) string {
	output, _, _ = strings.Cut(output, "\ngoroutine ")
	return textenc.Clip(strings.Join(strings.Fields(secret.Mask(cmp.Or(output, "no output"))), " "), 400)
}
