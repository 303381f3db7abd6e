package differ

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// testRepeats is how often a test must pass on the base, and fail on the head.
const testRepeats = 30

// confirm makes a test of each sighting, and returns those that pass on the base
// and fail on the head, built with no counters and no driver.
func (u *unit) confirm(ctx context.Context, sightings []*sighting) ([]*Difference, error) {
	var all []*Difference
	byDir := map[string][]*Difference{}
	for _, s := range sightings {
		d := u.describe(s)
		if d != nil && !slices.ContainsFunc(all, func(other *Difference) bool { return other.TestName == d.TestName }) {
			all = append(all, d)
			byDir[path.Dir(d.TestPath)] = append(byDir[path.Dir(d.TestPath)], d)
		}
	}
	onBase, onHead := map[*Difference]testRun{}, map[*Difference]testRun{}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		var both errgroup.Group
		comparable := slice.Filter(byDir[dir], func(d *Difference) bool { return d.Kind != NewCrashes })
		both.Go(func() error { return u.base.runTests(ctx, comparable, onBase) })
		both.Go(func() error { return u.head.runTests(ctx, byDir[dir], onHead) })
		if err := both.Wait(); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(d *Difference) bool {
		return !onHead[d].failed || d.Kind != NewCrashes && !onBase[d].passed || !d.settle(onHead[d].output)
	}), nil
}

// A testRun is what a test did. One that did not build, or was not steady, neither passed nor failed.
type testRun struct {
	passed, failed bool
	output         []byte
}

// runTests runs tests of one directory, without the package's own, each in a process of its own.
func (s *side) runTests(ctx context.Context, tests []*Difference, into map[*Difference]testRun) error {
	if len(tests) == 0 || s.binary == nil {
		return nil
	}
	dir := path.Dir(tests[0].TestPath)
	overlay := toolchain.Overlay{}
	for _, name := range syntax.FilesIn(s.tree.FS, dir, syntax.IsTest) {
		overlay[s.tree.Path(name)] = nil
	}
	for _, d := range tests {
		overlay[s.tree.Path(d.TestPath)] = d.Test
	}
	remaining := s.vetted(ctx, overlay, tests)
	binary, err := s.compile(ctx, overlay, func(goCmd toolchain.Go, out string) error {
		return goCmd.BuildTest(ctx, s.module.Pattern(dir), out)
	}, func(at scope.Place) bool {
		before := len(remaining)
		remaining = slices.DeleteFunc(remaining, func(d *Difference) bool { return d.TestPath == at.File })
		if len(remaining) < before {
			overlay[s.tree.Path(at.File)] = nil
		}
		return 0 < len(remaining) && len(remaining) < before
	})
	if refusal := (*toolchain.Refusal)(nil); errors.As(err, &refusal) || len(remaining) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	defer binary.Close()
	for _, d := range remaining {
		into[d] = runTest(ctx, binary, d.TestName)
	}
	return nil
}

// vetted returns the tests in which go test would not refuse a format. The head's answer serves for both sides.
func (s *side) vetted(ctx context.Context, overlay toolchain.Overlay, tests []*Difference) []*Difference {
	var reports []toolchain.Diagnostic
	if s == s.head && slices.ContainsFunc(tests, func(d *Difference) bool { return d.formats }) {
		goCmd := s.Target.Go(s.tree.Go(s.module))
		goCmd.Overlay = overlay
		reports, _ = goCmd.Vet(ctx, []string{s.module.Pattern(path.Dir(tests[0].TestPath))}, nil) // the build is next
	}
	return slice.Filter(tests, func(d *Difference) bool {
		return !slices.ContainsFunc(reports, func(r toolchain.Diagnostic) bool {
			return r.Analyzer == "printf" && filepath.Base(r.File) == path.Base(d.TestPath)
		})
	})
}

func runTest(ctx context.Context, binary Binary, name string) testRun {
	ctx, stop := context.WithTimeout(ctx, runTime)
	defer stop()
	count := "-test.count=" + strconv.Itoa(testRepeats)
	args := []string{"-test.v", "-test.paniconexit0", "-test.run=^" + name + "$", count}
	stdout, stderr, exitCode, err := binary.Run(ctx, args, nil)
	passes := bytes.Count(stdout, []byte("--- PASS: "+name))
	started := bytes.Contains(stdout, []byte("=== RUN   "+name))
	return testRun{
		passed: err == nil && exitCode == 0 && passes == testRepeats,
		failed: started && passes == 0 && (exitCode != 0 || err != nil),
		output: stderr,
	}
}

var runtimePanic = regexp.MustCompile(`(?m)^(panic: runtime error: [^\n]*|fatal error: stack overflow)`)

// settle completes a difference from what its test printed on the head, and reports whether they agree.
func (d *Difference) settle(stderr []byte) bool {
	switch crash := runtimePanic.Find(stderr); {
	case d.Kind != Hangs && d.Kind != Exits:
	case crash != nil:
		d.Kind, d.Head = Crashes, string(crash)
	case bytes.Contains(stderr, []byte(inputs.TimedOut)) || d.Kind == Hangs && len(stderr) == 0:
		d.Kind, d.Head = Hangs, "does not return"
	default:
		return d.Kind == Exits
	}
	return true
}
