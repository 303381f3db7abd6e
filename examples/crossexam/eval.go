package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/eval"
)

const evalArgs = "CASES | mine [REPO]..."

// runEval exits 0 whatever the score, and 3 if it did not reach every case.
func runEval(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	if at := mineAt(inv.args); at >= 0 {
		sub := subcommand{name: "eval mine", args: "[REPO]..."}
		return mine(ctx, newInvocation(sub, slices.Delete(inv.args, at, at+1), inv.stdout, inv.stderr))
	}
	readRunner := runnerFlags(inv)
	repos, readStore := historyFlags(inv)
	asJSON := false
	inv.Func("format", "print as `NAME`: text (the default) or json", func(name string) error {
		asJSON = name == "json"
		if name != "text" && name != "json" {
			return errors.New("use text or json")
		}
		return nil
	})
	args, err := inv.parse(1, 1)
	if err != nil {
		return "", err
	}
	runner, errRunner := readRunner()
	cases, errCases := load(inv, args[0], eval.ParseCases)
	if err := errors.Join(errRunner, errCases); err != nil {
		return "", err
	}
	runner.Progress = nil // a line for each case is enough
	inv.say("Scoring %d cases. If this is stopped, the same command takes it up.", len(cases))
	result, err := eval.Run(ctx, cases, &eval.Options{
		Dir: inv.dir, Repos: inv.optionalPath(*repos), Runner: runner, Store: readStore(), Progress: inv.scored,
		MaxCost: flagValue[float64](inv, "max-cost"), MaxTokens: flagValue[int64](inv, "max-tokens"),
	})
	if err != nil {
		return "", err
	}
	outcome := verify.Pass
	if result.Partial {
		outcome = verify.Escalate
	}
	if !asJSON {
		return outcome, result.WriteText(inv.stdout)
	}
	return outcome, inv.printJSON(result)
}

// mineAt returns where the word mine stands among the arguments, or -1. A file of that name is ./mine.
func mineAt(args []string) int {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains([]string{"C", "repos", "keep"}, strings.TrimLeft(args[i-1], "-"))
		if arg == "mine" && !isValue {
			return i
		}
	}
	return -1
}

// historyFlags defines the flags that scoring and mining share.
func historyFlags(inv *invocation) (repos *string, readStore func() eval.Store) {
	repos = inv.String("repos", "", "find each repository's clone below `DIR` (default: the repository at -C)")
	keep := inv.String("keep", "", "keep finished work in `DIR` (default: in the user's cache directory)")
	fresh := inv.Bool("fresh", false, "reuse no work of an earlier run")
	return repos, func() eval.Store { return eval.Store{Dir: inv.optionalPath(*keep), Fresh: *fresh} }
}

func (inv *invocation) optionalPath(name string) string {
	if name == "" {
		return ""
	}
	return inv.path(name)
}

// flagValue returns the value of a flag that another part of the command defined.
func flagValue[T any](inv *invocation, name string) T {
	return inv.Lookup(name).Value.(flag.Getter).Get().(T)
}

// given reports whether the user set a flag.
func (inv *invocation) given(name string) (set bool) {
	inv.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

// scored prints a line as each case ends.
func (inv *invocation) scored(p eval.Progress) {
	line := fmt.Sprintf("[%d/%d] %v: %s", p.Done, p.Total, p.Scored.Case, p.Scored.Status)
	if p.Scored.Kept {
		line += " (kept)"
	}
	if p.Spent.Cost > 0 {
		line += fmt.Sprintf("; $%.2f spent", p.Spent.Cost)
	}
	inv.say("%s%s", line, timeLeft(p))
}

func timeLeft(p eval.Progress) string {
	if p.Left < time.Second {
		return ""
	}
	return fmt.Sprintf("; about %v left", p.Left.Round(time.Second))
}
