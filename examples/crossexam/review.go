package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func review(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	readRunner, readRequest, out := runnerFlags(inv), requestFlags(inv), outputFlags(inv)
	readTask := taskFlags(inv)
	since := inv.String("since", "", "say what became of the findings in the JSON report `FILE`, and rerun their tests")
	noSave := inv.Bool("no-save", false, "save no review document and no audit record")
	writeTests := inv.Bool("write-tests", false, "add to the tree the tests that witnesses made for their findings")
	allowEmpty := inv.Bool("allow-empty", false, "exit 0 for a change with nothing in it")
	inv.StringVar(&out.Milestone, "milestone", "", "save the review under the milestone `NAME`")
	if _, err := inv.parse(0, 0); err != nil {
		return "", err
	}
	runner, errRunner := readRunner()
	req, errRequest := readRequest()
	task, errTask := readTask()
	if err := errors.Join(errRunner, errRequest, errTask); err != nil {
		return "", err
	}
	req.Claims, req.Candidates = task.Claims, task.Candidates
	req.Outputs = out.paths()
	if *since != "" {
		var err error
		if req.Since, err = load(inv, *since, parseReport); err != nil {
			return "", err
		}
		req.Outputs = append(req.Outputs, *since) // an earlier report is no part of the change either
	}
	runner.Separately = task.Separately
	runner.Save, runner.Milestone = !*noSave, out.Milestone
	runner.AllowEmpty = *allowEmpty
	runner.Starting = inv.estimate

	result, err := runner.Review(ctx, req)
	if result == nil {
		return "", err
	}
	if ctx.Err() != nil {
		inv.say("Interrupted; the report is partial.")
	}
	out.Hide = result.Config.Hidden()
	errWrite := out.write(result.Report)
	inv.saved(result, out.Milestone)
	if *writeTests {
		written, err := result.Report.WriteTests(result.Root)
		for _, name := range written {
			inv.say("Wrote %s", name)
		}
		errWrite = errors.Join(errWrite, err)
	}
	if errors.Is(err, config.ErrNotSaved) {
		return "", errors.Join(errWrite, fmt.Errorf("%w (--no-save skips that)", err))
	}
	return result.Report.Outcome, errWrite
}

// requestFlags defines the flags that name the subject. The function that it returns reads them.
func requestFlags(inv *invocation) func() (verify.Request, error) {
	var req verify.Request
	var facts []string
	inv.StringVar(&req.Base, "base", "",
		"compare with the merge base of `REV` (default: the default branch, else the last commit's parent)")
	inv.StringVar(&req.Head, "head", "", "review `REV` (default: the working tree)")
	inv.BoolVar(&req.Staged, "staged", false, "review what git commit would record (default base: HEAD)")
	inv.StringVar(&req.Description, "description", "", "tell the seats what the change is for, in one line of `TEXT`")
	inv.list(&req.Files, "file", "review the whole of `PATH`")
	inv.list(&facts, "fact", "give the seats `FILE`, such as a log of the failure first seen")
	inv.list(&req.MustPass, "must-pass", "need the Go test `TEST` to be declared, run and pass")
	inv.BoolVar(&req.Preserves, "preserves", false, "fail for any difference in behaviour that is found")
	inv.BoolVar(&req.Fixes, "fixes", false, "need a test that fails on the base and passes now")
	patch := inv.String("patch", "", "review the patch in `FILE`; - is standard input")
	return func() (_ verify.Request, err error) {
		req.Dir = inv.dir
		for _, name := range facts {
			text, err := load(inv, name, asIs)
			if err != nil {
				return req, err
			}
			req.Facts = append(req.Facts, panel.Fact{Name: name, Text: string(text)})
		}
		if *patch != "" {
			req.Patch, err = load(inv, *patch, asIs)
		}
		return req, err
	}
}

func (inv *invocation) estimate(r *config.Review) {
	switch u := r.Estimate(); {
	case u.Tokens() == 0 || r.Config.Hidden().Cost:
	case u.Unpriced:
		inv.say("Estimate: %d tokens or more.", u.Tokens())
	default:
		inv.say("Estimate: %d tokens, $%.2f, or more.", u.Tokens(), u.Cost)
	}
}

// saved says where a review was saved.
func (inv *invocation) saved(result *config.Result, milestone string) {
	if result.Document != "" && milestone == "" {
		inv.say("No milestone was given; saved %s", result.Document)
	} else if result.Document != "" {
		inv.say("Saved %s", result.Document)
	}
	if result.Record.Hash != "" {
		inv.say("Audit record %s", result.Record.ID())
	}
}
