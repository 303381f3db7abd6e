package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/format/testreport"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// A shellRun is what a shell line left behind.
type shellRun struct {
	proc.Result
	report []byte // the file that it was to write, or nil if it wrote none
}

// shell runs a line in the root of a fresh copy, once however many slots have it.
func (p *prober) shell(ctx context.Context, line, report string) (*shellRun, error) {
	return p.commands.do(line+"\x00"+report, func() (*shellRun, error) {
		r := &shellRun{}
		return r, p.inCopy(ctx, func(ctx context.Context, dir string) error {
			root, err := os.OpenRoot(dir)
			if err != nil {
				return err
			}
			defer root.Close()
			if report != "" {
				_ = root.Remove(clean(report)) // one that came with the tree is the author's account
			}
			if r.Result, err = proc.Run(ctx, proc.Cmd{Args: proc.Shell(line), Dir: dir, Env: p.opts.Env}); err != nil {
				return fmt.Errorf("`%s`: %w", line, err)
			}
			if report != "" {
				r.report, _ = root.ReadFile(clean(report))
			}
			return nil
		})
	})
}

func (p *prober) command(ctx context.Context, line string) Check {
	r, err := p.shell(ctx, line, "")
	switch {
	case err != nil:
		return fromError(err)
	case r.ExitCode != 0:
		return fail("`%s` exited with status %d\n%s", line, r.ExitCode, r.Tail())
	}
	return pass("`%s` exited with status 0", line)
}

// otherRunner is the Functional level for a runner that is not go test.
func (p *prober) otherRunner(ctx context.Context, f *contract.Functional) Check {
	const notFound = 127 // the shell's status
	line := strings.TrimSpace(f.Runner + " " + f.Target)
	r, err := p.shell(ctx, line, f.Report)
	switch {
	case err != nil:
		return fromError(err)
	case r.ExitCode == notFound && f.ExitCode != notFound:
		return unknown("`%s` could not be run\n%s", line, r.Tail())
	case r.ExitCode != f.ExitCode:
		return fail("`%s` exited with status %d, not %d\n%s", line, r.ExitCode, f.ExitCode, r.Tail())
	case f.Report != "" && r.report == nil:
		return fail("`%s` did not write %s", line, f.Report)
	}
	exited := pass("`%s` exited with status %d", line, r.ExitCode)
	cases, err := r.cases()
	switch {
	case errors.Is(err, testreport.ErrNoReport) && len(f.MustPass) == 0 && f.Report == "":
		return exited
	case errors.Is(err, testreport.ErrNoReport):
		const remedy = "make it print one, or name the file under report"
		return unknown("`%s` gave no TAP or JUnit XML, so its tests cannot be told apart; %s", line, remedy)
	case err != nil:
		return fail("the report of `%s` is incomplete: %v", line, err)
	}
	checks := []Check{exited, someCasePassed(cases, f.ExitCode == 0)}
	for _, name := range f.MustPass {
		checks = append(checks, casePassed(cases, name))
	}
	return all(checks...)
}

func (r *shellRun) cases() ([]testreport.Case, error) {
	if r.report != nil {
		return testreport.Read(r.report)
	}
	if cases, err := testreport.Read(r.Stdout); !errors.Is(err, testreport.ErrNoReport) {
		return cases, err
	}
	return testreport.Read(r.Stderr)
}

func someCasePassed(cases []testreport.Case, noneMayFail bool) Check {
	passed := 0
	for _, c := range cases {
		if c.Status == testreport.Fail && noneMayFail {
			return fail("%s failed, whatever the exit status says: %s", c.Name, c.Message)
		}
		if c.Status == testreport.Pass {
			passed++
		}
	}
	if passed == 0 && noneMayFail {
		return fail("no test ran, or all were skipped")
	}
	return pass("%d of %d tests passed", passed, len(cases))
}

// casePassed checks every case that has the name, alone or after its suites'.
func casePassed(cases []testreport.Case, name string) Check {
	var checks []Check
	var names []string
	for _, c := range cases {
		names = append(names, c.Name)
		switch {
		case !slices.Contains(caseNames(c), name):
		case c.Status == testreport.Pass:
			checks = append(checks, pass("%s passed", name))
		case c.Status == testreport.Skip:
			checks = append(checks, fail("%s was skipped", name))
		default:
			checks = append(checks, fail("%s failed: %s", name, c.Message))
		}
	}
	if len(checks) == 0 {
		return fail("%s did not run%s", name, didYouMean(name, names))
	}
	return all(checks...)
}

func caseNames(c testreport.Case) []string {
	names := []string{c.Name}
	for i := range c.Suite {
		for _, separator := range []string{".", "::", "/", " ", " > ", "#"} {
			names = append(names, strings.Join(c.Suite[i:], separator)+separator+c.Name)
		}
	}
	return names
}
