// Package gotest reads the output of Go tests, and says what really happened.
//
// The go command exits 0 in many cases where nothing was verified, so callers
// ask [Package.Passed], never the exit status.
package gotest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A Status is how a test or a package ended.
type Status string

// The statuses. A package with no test files is skipped.
const (
	Unfinished Status = "" // it started, and its process ended first
	Pass       Status = "pass"
	Fail       Status = "fail"
	Skip       Status = "skip"
)

// A Test is one test, example, fuzz target or subtest. Where it ran more than
// once, it has its worst status.
type Test struct {
	Name   string // a subtest's is Parent/Name
	Status Status
	Output string // without the lines that frame it
}

// A Package is one run of a package's tests.
type Package struct {
	Path   string
	Status Status
	Tests  []Test // in the order they started
	Output string // what belongs to no test
	Cached bool
	Took   time.Duration

	// FailedBuild names the package that did not compile, which may be a
	// dependency, and BuildOutput is the compiler's message.
	FailedBuild, BuildOutput string
}

// A Report is one run of the go command.
type Report struct {
	Packages []*Package
	Stray    string // output that is no event, such as the go command's errors
	ExitCode int
}

// Package returns the result for an import path, or nil.
func (r *Report) Package(path string) *Package {
	found, _ := slice.Find(r.Packages, func(p *Package) bool { return p.Path == path })
	return found
}

var errNoTest = errors.New("no test ran, or all were skipped")

// Test returns the test of that name, and whether it started.
func (p *Package) Test(name string) (Test, bool) {
	return slice.Find(p.Tests, func(t Test) bool { return t.Name == name })
}

// Failed returns the tests that failed or never ended, parents included.
func (p *Package) Failed() []Test {
	return slice.Filter(p.Tests, func(t Test) bool { return t.Status == Fail || t.Status == Unfinished })
}

// OutputOf returns the output of a test and of its subtests that did not pass.
func (p *Package) OutputOf(name string) string {
	var b strings.Builder
	for _, t := range p.Tests {
		if t.Name == name || t.Status != Pass && strings.HasPrefix(t.Name, name+"/") {
			b.WriteString(t.Output)
		}
	}
	return b.String()
}

// Verified reports whether the test passed and, if it has subtests, so did at
// least one of the innermost. The testing package passes a parent whose
// subtests were all skipped.
func (p *Package) Verified(name string) bool {
	if t, _ := p.Test(name); t.Status != Pass {
		return false
	}
	leaf := true
	for _, t := range p.Tests {
		if strings.HasPrefix(t.Name, name+"/") {
			if p.Verified(t.Name) {
				return true
			}
			leaf = false
		}
	}
	return leaf
}

// Sound returns nil if the package built and ran afresh, and nothing in it
// failed or was cut short. It may have run no test.
func (p *Package) Sound() error {
	if p.FailedBuild != "" {
		return fmt.Errorf("%s does not build: %s", p.Path, strings.TrimSpace(p.BuildOutput))
	}
	if failed := p.Failed(); len(failed) > 0 {
		t, verb := failed[0], "failed"
		if t.Status == Unfinished {
			verb = "never finished"
		}
		return fmt.Errorf("%s %s: %s", t.Name, verb, strings.TrimSpace(p.OutputOf(t.Name)))
	}
	switch {
	case p.Status != Pass && p.Status != Skip:
		return fmt.Errorf("%s failed outside any test: %s", p.Path, strings.TrimSpace(p.Output))
	case p.Cached:
		return fmt.Errorf("the result for %s is cached, so nothing ran", p.Path)
	}
	return nil
}

// Passed returns nil if the package is sound, and each named test is declared
// in src and verified. With no names, some declared test must be.
func (p *Package) Passed(src Source, names ...string) error {
	if err := p.Sound(); err != nil {
		return err
	}
	if src.Idle() {
		return fmt.Errorf("TestMain in %s never runs the tests", src.Main.File.Path)
	}
	if len(names) == 0 && !slices.ContainsFunc(src.Tests, func(d syntax.Decl) bool { return p.Verified(d.Name) }) {
		return errNoTest
	}
	for _, name := range names {
		if _, declared := src.Find(name); !declared {
			return fmt.Errorf("%s is not declared in the test files of %s", name, p.Path)
		}
		if _, started := p.Test(name); !started {
			return fmt.Errorf("%s did not run", name)
		}
		if !p.Verified(name) {
			return fmt.Errorf("%s was skipped", name)
		}
	}
	return nil
}
