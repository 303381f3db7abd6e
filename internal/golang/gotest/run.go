package gotest

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// maxOutput is generous because events take several times the room of the
// text in them.
const maxOutput = 256 << 20

// A Cmd describes a run of go test.
type Cmd struct {
	Dir      string
	Packages []string // patterns; none means "."
	Flags    []string // the user's; a -count among them may raise the count
	Tests    []string // top-level tests to run, whatever Flags select; none means all
	Env      []string

	// Exec starts the go command. Nil means proc.Run.
	Exec func(context.Context, proc.Cmd) (proc.Result, error)
}

// Run runs the tests afresh, without vet, and whatever GOFLAGS selects. A
// failure of the tests is in the report. The error is proc.Run's, and the
// report so far is valid beside it.
func Run(ctx context.Context, c Cmd) (*Report, error) {
	// Flags on the command line override GOFLAGS, and later ones earlier ones.
	args := []string{"go", "test", "-json", "-count=1", "-vet=off", "-run=", "-skip=", "-list=", "-failfast=false"}
	args = append(args, c.Packages...)
	if len(c.Packages) == 0 {
		args = append(args, ".")
	}
	end := slices.Index(c.Flags, "-args")
	if end < 0 {
		end = len(c.Flags)
	}
	args = append(args, c.Flags[:end]...)
	if len(c.Tests) > 0 {
		args = append(args, "-run="+Pattern(c.Tests...))
	}
	args = append(args, c.Flags[end:]...)

	if c.Exec == nil {
		c.Exec = proc.Run
	}
	res, err := c.Exec(ctx, proc.Cmd{Args: args, Dir: c.Dir, Env: c.Env, MaxOutput: maxOutput})
	r := Parse(res.Stdout)
	r.Stray += string(res.Stderr)
	r.ExitCode = res.ExitCode
	return r, err
}

// Pattern returns the value of -run that selects the named tests with all
// their subtests. A subtest's name selects its whole top-level test.
func Pattern(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(Top(name))
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

// Top returns the top-level test in the name of a test or subtest.
func Top(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
