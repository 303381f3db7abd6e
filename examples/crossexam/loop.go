package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/loop"
)

func runLoop(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var flags settings
	flags.countFlags(inv)
	flags.panelFlags(inv)
	readLoop, out := loopFlags(inv), outputFlags(inv)
	model := inv.String("author-model", "", "have `MODEL`, an alias or VENDOR:MODEL, do the work in place of --author")
	planner := inv.String("planner", "",
		"have `SPEC`, a model or cmd:COMMAND, draw up the contract (default: the first such seat)")
	tries := inv.Int("tries", 0, "give the author `N` tries, the first included (default: the preset's)")
	ending := inv.String("then", "",
		"at the end of the budget, do `WHAT`: human-review, downgrade or fail-with-report")
	yes := inv.Bool("yes", false, "approve the plan, and ask nothing")
	operands, err := inv.parse(0, 1)
	if err != nil {
		return "", err
	}
	l, err := readLoop(strings.Join(operands, ""))
	if err != nil {
		return "", err
	} else if (l.Author == nil) == (*model == "") {
		return "", errors.New("give one author: --author COMMAND or --author-model MODEL")
	}
	trail, user := audit.In(ctx, inv.dir), &person{inv: inv, out: out, yes: *yes, in: bufio.NewReader(os.Stdin)}
	stepped := false
	l.Request.Outputs = out.paths()
	l.Trail, l.Approve = &trail, user.approve
	l.Progress = func(e loop.Event) { stepped = true; inv.loopProgress(e) }
	l.Configure = func(trusted fs.FS, l *loop.Loop) error {
		conf, err := config.Runner{Override: flags.override}.Load(trusted, inv.dir)
		if err != nil {
			return err
		}
		conf.Planner = cmp.Or(*planner, conf.Planner)
		conf.RetryBudget = cmp.Or(*tries, conf.RetryBudget)
		conf.Escalation = cmp.Or(*ending, conf.Escalation)
		err = conf.ApplyLoop(l)
		if err == nil && *model != "" {
			l.Author, err = conf.ModelAuthor(*model)
		}
		if !*yes && conf.Escalation == "" {
			l.Choose = user.chooser(l.Preset.Ending)
		}
		out.Hide = conf.Hidden()
		l.Verifier.Panel.Progress = inv.progress
		return err
	}

	report, err := l.Run(ctx)
	switch {
	case report == nil:
		return "", err
	case errors.Is(err, loop.ErrDeclined):
		inv.say("Stopped: %v. Run again to be asked again; --yes approves a plan that has no objections.", err)
		err = nil
	case err != nil:
		err = fmt.Errorf("%w; run the same command again to resume", err)
	case !stepped:
		inv.say("This loop had already ended; --reopen judges the tree again, with a new budget.")
	}
	return report.Outcome, errors.Join(err, out.write(report))
}

// loopFlags defines the flags that describe the work. The function that it returns reads them.
func loopFlags(inv *invocation) func(goal string) (loop.Loop, error) {
	var l loop.Loop
	preset := inv.String("preset", "scored", "the kind of loop, by `NAME`: scored, reverify or critics")
	author := inv.String("author", "",
		"run `COMMAND` in the working tree, with the contract and the feedback on standard input")
	file := inv.String("contract", "", "take the contract in `FILE`, and negotiate none")
	state := inv.String("state", "", "keep the state in `DIR` (default: .crossexam/loops/NAME)")
	inv.StringVar(&l.Name, "name", "", "the loop's `NAME` (default: made from the request or the contract)")
	inv.StringVar(&l.Request.Base, "base", "",
		"compare with the merge base of `REV` (default: the default branch, else HEAD)")
	inv.list(&l.Request.Claims, "claim", "with reverify, ask the seats to refute `TEXT`")
	inv.list(&l.Request.MustPass, "must-pass", "need the Go test `TEST` to pass, and protect it from the author")
	inv.list(&l.Protected, "protect", "fail a try that changes a file that matches `GLOB`")
	inv.BoolVar(&l.Reopen, "reopen", false,
		"accept the protected files as they stand, and give a loop that has ended a new budget")
	return func(goal string) (_ loop.Loop, err error) {
		l.Goal, l.Request.Dir = goal, inv.dir
		if l.Preset, err = loop.PresetNamed(*preset); err != nil {
			return l, err
		}
		if *author != "" {
			l.Author = loop.CommandAuthor(*author)
		}
		l.StateDir = inv.optionalPath(*state)
		if *file == "" {
			return l, nil
		}
		path, err := filepath.Abs(inv.path(*file))
		if err == nil {
			l.Protected = append(l.Protected, path)
			l.Contract, err = contract.Load(path)
		}
		return l, err
	}
}

func (inv *invocation) loopProgress(e loop.Event) {
	if e.Round == 0 {
		inv.say("Plan: %s", e.Step)
	} else {
		inv.say("Try %d of %d: %s", e.Round, e.Tries, e.Step)
	}
}

// A person answers a loop's questions on standard input.
type person struct {
	inv *invocation
	out *output
	in  *bufio.Reader
	yes bool
}

// ask returns one line in lower case, which is empty at the end of the input.
func (p *person) ask(ctx context.Context, question string) (string, error) {
	p.inv.say("%s", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := p.in.ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (p *person) approve(ctx context.Context, plan loop.Plan) (bool, error) {
	if p.out.Hide.Cost {
		plan.Estimate = panel.Usage{}
	}
	fmt.Fprint(p.inv.stderr, plan)
	if p.yes {
		return len(plan.Objections) == 0, nil
	}
	answer, err := p.ask(ctx, "Go ahead? [y/N]")
	return answer == "y" || answer == "yes", err
}

func (p *person) chooser(usual loop.Ending) func(context.Context, *verify.Report) (loop.Ending, error) {
	endings := map[string]loop.Ending{"h": loop.AskPerson, "d": loop.Downgrade, "f": loop.FailWithReport}
	return func(ctx context.Context, r *verify.Report) (loop.Ending, error) {
		p.inv.say("The budget is spent. %s", r.Headline)
		const question = "[h]uman-review, [d]owngrade to one seat, or [f]ail-with-report? (default %s)"
		answer, err := p.ask(ctx, fmt.Sprintf(question, usual))
		return cmp.Or(endings[answer[:min(len(answer), 1)]], usual), err
	}
}
