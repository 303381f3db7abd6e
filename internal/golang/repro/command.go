package repro

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
)

// command tries a reproduction in any language. There is no coverage to say
// what it ran, so it is run again without the accused files: a failure that
// does not miss them is not about them.
func (t testCopy) command(ctx context.Context) (Result, error) {
	once := func() (proc.Result, error) { return t.run(ctx, proc.Cmd{Args: t.Command, Dir: t.abs(".")}) }
	var failures []proc.Result
	for run := 0; run < plainRuns && len(failures) < 2; run++ {
		result, err := once()
		if err != nil {
			return Result{}, err
		}
		if result.ExitCode != 0 {
			failures = append(failures, result)
		}
	}
	switch len(failures) {
	case 0:
		return Result{Proof: panel.NotReproduced, Detail: "its command succeeds"}, nil
	case 1:
		return rarely(shape(failures[0]), plainRuns), nil
	}
	for _, name := range t.Accused {
		if err := t.root.RemoveAll(name); err != nil {
			return Result{}, err
		}
	}
	control, err := once()
	if err != nil {
		return Result{}, err
	}
	failed := failures[1]
	unaffected := control.ExitCode == failed.ExitCode && shape(control) == shape(failed)
	// Output that differs from run to run would differ from the control's in any case.
	varies := shape(failures[0]) != shape(failed)
	if unaffected || varies && !t.mentionsAccused(control) {
		return invalid("it fails just the same without the accused code: %s", gist(failed.Tail())), nil
	}
	output := strings.ReplaceAll(string(failed.Stdout)+string(failed.Stderr), t.abs("."), "")
	failure := fmt.Sprintf("status %d: %s", failed.ExitCode, Steady(output))
	return Result{Proof: panel.Reproduced, Detail: "its command fails: " + gist(failed.Tail()), Failure: failure}, nil
}

// mentionsAccused reports whether a run names an accused file, as one that misses it does.
func (t testCopy) mentionsAccused(r proc.Result) bool {
	return slices.ContainsFunc(t.Accused, func(name string) bool {
		stem, _, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ".")
		return strings.Contains(shape(r), digits.ReplaceAllString(stem, ""))
	})
}

var digits = regexp.MustCompile(`\d+`)

// shape is a command's output without the numbers, such as times, that differ from run to run.
func shape(r proc.Result) string {
	return digits.ReplaceAllString(string(r.Stdout)+string(r.Stderr), "")
}
