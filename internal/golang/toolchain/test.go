package toolchain

import (
	"context"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/gotest"
)

// stripped leaves out the debugging tables, which halves the time of a link.
const stripped = "-ldflags=-s -w"

// Build compiles the packages, without their tests, and links the commands
// among them. It keeps nothing. If they do not build, the error is a [*Refusal].
func (g Go) Build(ctx context.Context, patterns ...string) error {
	return refusal(g.build(ctx, []string{"build", "-buildvcs=false", stripped, "-o", os.DevNull}, patterns...))
}

// BuildCommand writes a command's binary to the path out. If the package does
// not build, the error is a [*Refusal] that lists all its errors.
func (g Go) BuildCommand(ctx context.Context, pattern, out string) error {
	return refusal(g.build(ctx, []string{"build", "-buildvcs=false", stripped, "-gcflags=-e"}, "-o", out, pattern))
}

// BuildTest writes a package's test binary to the path out. If the package
// does not build, the error is a [*Refusal].
func (g Go) BuildTest(ctx context.Context, pattern, out string) error {
	return refusal(g.build(ctx, []string{"test", "-c", stripped}, "-vet=off", "-o", out, pattern))
}

// A TestRun says what [Go.Test] runs.
type TestRun struct {
	Packages []string  // patterns
	Flags    TestFlags // the user's; a -count among them may raise the count
	Tests    []string  // the top-level tests to run, whatever Flags select; none means all

	// KeepIn, if set, is a directory that gets the test binaries. Their names, by
	// [TestBinary], must differ.
	KeepIn string
}

// Test runs tests afresh, without vet, and whatever GOFLAGS selects. A failure
// of the tests is in the report, which is valid beside an error too.
func (g Go) Test(ctx context.Context, run TestRun) (*gotest.Report, error) {
	// Flags on the command line override GOFLAGS.
	defaults := []string{"test", "-json", "-count=1", "-vet=off", "-run=", "-skip=", "-list=", "-failfast=false"}
	if run.KeepIn != "" {
		defaults = append(defaults, stripped, "-o", run.KeepIn+string(os.PathSeparator))
	}
	rest := slices.Concat(run.Packages, run.Flags.Command)
	if len(run.Tests) > 0 {
		rest = append(rest, "-run="+gotest.Pattern(run.Tests...))
	}
	if len(run.Flags.args) > 0 {
		rest = slices.Concat(rest, []string{"-args"}, run.Flags.args)
	}
	result, err := g.build(ctx, defaults, rest...)
	report := gotest.Parse(result.Stdout)
	report.Stray += string(result.Stderr)
	report.ExitCode = result.ExitCode
	return report, err
}

var majorVersion = regexp.MustCompile(`^(.+)/v([2-9]|[1-9]\d+)$`)

// TestBinary returns the name under which a package's test binary is kept.
func TestBinary(importPath string) string {
	name := path.Base(majorVersion.ReplaceAllString(importPath, "$1")) + ".test"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return name
}
