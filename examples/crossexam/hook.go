package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/hook"
)

// runHook exits 0 whatever happens: to an agent, 1 lets it stop in silence, and 2 sends it back.
func runHook(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	h, event, err := readHook(inv)
	var answer hook.Answer
	switch {
	case errors.Is(err, flag.ErrHelp):
		return "", err
	case err != nil:
		answer = hook.Failure(err)
		if slices.Contains(inv.args, string(hook.Cursor)) { // the arguments may not have been read
			h.Agent = hook.Cursor
		}
	default:
		answer = h.Handle(ctx, event)
	}
	if answer.Notice != "" {
		inv.say("%s", answer.Notice)
	}
	if err := h.Agent.Write(inv.stdout, answer); err != nil {
		inv.say("crossexam: %v", err)
	}
	return verify.Pass, nil
}

func readHook(inv *invocation) (h hook.Hook, event []byte, err error) {
	readRunner := runnerFlags(inv)
	inv.StringVar(&h.Base, "base", "", "compare with the merge base of `REV` (default: the default branch)")
	inv.IntVar(&h.Rounds, "rounds", 0, "send the agent back at most `N` times in a row (default 3)")
	inv.DurationVar(&h.TimeLimit, "time-limit", 0,
		"answer within `DURATION`, which must be below the agent's limit (default 9m; 50s for gemini and cursor)")
	args, err := inv.parse(1, 1)
	if err != nil {
		return h, nil, err
	}
	h.Agent = hook.Agent(args[0])
	if inv.dir != "." {
		h.Dir = inv.dir
	}
	if h.Runner, err = readRunner(); err != nil {
		return h, nil, err
	}
	h.Runner.Progress = nil
	event, err = io.ReadAll(os.Stdin)
	return h, event, err
}
