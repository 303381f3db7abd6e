package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/eval"
)

// mine prints the cases that it finds, also when it is interrupted.
func mine(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var opts eval.MineOptions
	repos, readStore := historyFlags(inv)
	inv.StringVar(&opts.Head, "head", "", "read the history of `REV` (default HEAD)")
	inv.IntVar(&opts.Last, "last", 0, "look among only the latest `N` commits")
	inv.IntVar(&opts.Ordinary, "ordinary", 0, "add `N` ordinary commits (default: as many as bugs, and at least 10)")
	inv.Uint64Var(&opts.Seed, "seed", 0, "choose the ordinary commits by the number `N`")
	inv.BoolVar(&opts.Sandbox, "sandbox", false, "run the history's tests in the sandbox")
	names, err := inv.parse(0, len(inv.args))
	switch {
	case err != nil:
		return "", err
	case (*repos == "") != (len(names) == 0):
		return "", errors.New("give --repos DIR with the names of clones below it, or neither for the repository at -C")
	case slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }):
		return "", errors.New("name each clone by its path below --repos, such as owner/project")
	case opts.Ordinary < 0:
		return "", errors.New("--ordinary is negative: use 0 for none")
	case opts.Ordinary == 0 && inv.given("ordinary"):
		opts.Ordinary = -1
	}
	opts.Store = readStore()
	opts.Progress = inv.mined()
	if len(names) == 0 {
		names = []string{""}
	}
	for _, opts.Repo = range names {
		cases, err := eval.Mine(ctx, inv.path(filepath.Join(*repos, opts.Repo)), &opts)
		if err := eval.WriteCases(inv.stdout, cases); err != nil {
			return "", err
		}
		if ctx.Err() != nil {
			inv.say("Interrupted; the list is partial. Run the same command to take it up.")
			return verify.Escalate, nil
		} else if err != nil {
			return "", err
		}
		ordinary := len(slices.DeleteFunc(slices.Clone(cases), eval.Case.IsBug))
		inv.say("Regressions found: %d. Ordinary commits added: %d.", len(cases)-ordinary, ordinary)
	}
	return verify.Pass, nil
}

// mined returns a function that prints a line for each find, and otherwise one every few seconds.
func (inv *invocation) mined() func(eval.Progress) {
	var last time.Time
	return func(p eval.Progress) {
		switch {
		case p.Found != nil:
			inv.say("[%d/%d] %v broke %s%s", p.Done, p.Total, p.Found, p.Found.Func, timeLeft(p))
		case time.Since(last) > 5*time.Second:
			inv.say("[%d/%d] possible fixes tried%s", p.Done, p.Total, timeLeft(p))
		default:
			return
		}
		last = time.Now()
	}
}
