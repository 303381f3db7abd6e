package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/setup"
)

func runInit(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var opts setup.Options
	inv.BoolVar(&opts.Workflow, "workflow", false, "also write a workflow for GitHub Actions")
	inv.list(&opts.Hooks, "hook", "also write the hook `NAME`: pre-commit, pre-push, claude, codex, gemini or cursor")
	inv.StringVar(&opts.Contract, "contract", "", "also write to `FILE` a first contract for the current change")
	inv.StringVar(&opts.Base, "base", "", "take that change from the merge base of `REV` (default: as for review)")
	if _, err := inv.parse(0, 0); err != nil {
		return "", err
	}
	files, err := setup.Init(ctx, inv.dir, &opts)
	for i, f := range files {
		printFile(inv.stdout, f, i > 0) // the first is the settings, which were not asked for by name
	}
	if err != nil {
		return "", err
	}
	fmt.Fprintln(inv.stdout, "\nOn this machine:")
	for _, need := range setup.Survey(ctx) {
		state := "missing"
		if need.Found {
			state = "found"
		}
		fmt.Fprintf(inv.stdout, "  %-7s  %-20s  %s\n", state, need.Name, render.InertLine(need.Detail))
	}
	return verify.Pass, nil
}

func printFile(w io.Writer, f setup.File, askedFor bool) {
	path := render.InertLine(f.Path)
	switch {
	case f.Kept && askedFor:
		content := strings.ReplaceAll(render.Inert(strings.TrimSpace(f.Content)), "\n", "\n    ")
		fmt.Fprintf(w, "Kept %s as it is. Add to it what it lacks of this:\n\n    %s\n\n", path, content)
	case f.Kept:
		fmt.Fprintf(w, "Kept %s as it is.\n", path)
	case f.Next != "":
		fmt.Fprintf(w, "Wrote %s; %s.\n", path, render.InertLine(f.Next))
	default:
		fmt.Fprintf(w, "Wrote %s.\n", path)
	}
}
