package suite

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
)

// Passes reports whether a test or subtest really passed.
func (r *Result) Passes(name string) bool { return r != nil && r.Verified(name) }

// Skips reports whether a test or subtest was skipped, or all of its subtests were.
func (r *Result) Skips(name string) bool {
	return r.Started(name) && !r.Fails(name) && !r.Passes(name)
}

// Started reports whether a test or subtest started.
func (r *Result) Started(name string) bool {
	if r == nil {
		return false
	}
	_, started := r.Test(name)
	return started
}

// Declares reports whether the test was among those that were built.
func (r *Result) Declares(name string) bool {
	if r == nil {
		return false
	}
	_, declared := r.Source.Find(name)
	return declared
}

// Leaves returns the innermost subtests of a test that keep accepts, or the test
// itself if keep accepts it and none of its subtests.
func (r *Result) Leaves(top string, keep func(name string) bool) []string {
	if r == nil {
		return nil
	}
	parents := map[string]bool{}
	var within []string
	for _, t := range r.Tests {
		if gotest.Top(t.Name) != top || !keep(t.Name) {
			continue
		}
		within = append(within, t.Name)
		for i := range len(t.Name) {
			parents[t.Name[:i]] = parents[t.Name[:i]] || t.Name[i] == '/'
		}
	}
	return slices.DeleteFunc(within, func(name string) bool { return parents[name] })
}

var (
	// varying matches what differs between two runs of one failure: places,
	// temporary paths, addresses, ports and times.
	varying = regexp.MustCompile(`\S*[/\\]\S*|\b(0x)?[0-9a-f]{6,}\b|\d+(\.\d+)?([nµm]?s\b)?`)
	placed  = regexp.MustCompile(`(?m)^\s*(\S+\.go:\d+): `)
	crash   = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)
)

// Complaints counts the lines that a failed test printed, each without what varies from run to run.
func (r *Result) Complaints(name string) map[string]int {
	output, _, _ := strings.Cut(r.Evidence(name), "\ngoroutine ")
	lines := map[string]int{}
	for line := range strings.Lines(output) {
		line = strings.Join(strings.Fields(varying.ReplaceAllString(line, "")), " ")
		if line != "" && !strings.HasPrefix(line, "--- FAIL") {
			lines[line]++
		}
	}
	return lines
}

// Stopped reports whether a test failed, or the process did before the test could start.
func (r *Result) Stopped(name string) bool {
	return r.Fails(name) || r.Declares(name) && r.Crashed && len(r.Tests) == 0
}

// TimedOut reports whether a test was ended by the test binary's time limit.
func (r *Result) TimedOut(name string) bool {
	return strings.Contains(r.Evidence(name), "panic: test timed out")
}

// Site returns what identifies the assertion or the panic with which a test
// failed, or "". Tests that share a helper, or a bug, often share it.
func (r *Result) Site(name string) string {
	output := r.Evidence(name)
	if message := crash.FindString(output); message != "" {
		return message
	}
	test, declared := r.Source.Find(name)
	if places := placed.FindAllStringSubmatch(output, -1); declared && len(places) > 0 {
		return path.Join(path.Dir(test.File.Path), places[len(places)-1][1])
	}
	return ""
}

// Skipping returns the top-level tests that were skipped, or have a subtest that was.
func (r *Result) Skipping() map[string]bool {
	tops := map[string]bool{}
	for _, t := range r.Tests {
		if t.Status == gotest.Skip {
			tops[gotest.Top(t.Name)] = true
		}
	}
	return tops
}

// StartedSubtest reports whether any subtest started.
func (r *Result) StartedSubtest() bool {
	return slices.ContainsFunc(r.Tests, func(t gotest.Test) bool { return strings.Contains(t.Name, "/") })
}
