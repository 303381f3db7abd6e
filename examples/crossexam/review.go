package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
)

func review(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var flags settings
	flags.countFlags(inv)
	flags.panelFlags(inv)
	readRequest, readTask, out := requestFlags(inv), taskFlags(inv), outputFlags(inv)
	critics := inv.Bool("critics", false, "seat the code, security and domain critics, each with a veto")
	waivers := inv.String("waivers", "", "trust the waivers in `FILE`, besides those of the base")
	noSave := inv.Bool("no-save", false, "save no review document and no audit record")
	inv.StringVar(&out.Milestone, "milestone", "", "save the review under the milestone `NAME`")
	if _, err := inv.parse(0, 0); err != nil {
		return "", err
	}
	req, errRequest := readRequest()
	task, errTask := readTask()
	if err := errors.Join(render.Rounds{Milestone: out.Milestone}.Validate(), errRequest, errTask); err != nil {
		return "", err
	}

	snap, conf, err := config.Open(ctx, req, flags.override)
	if err != nil {
		return "", err
	}
	defer snap.Close()
	v, err := conf.Verifier(snap)
	if *critics {
		v, err = conf.CriticsVerifier()
	}
	if err == nil && *waivers != "" {
		v.Terms.Waivers, err = load(inv, *waivers, verify.ParseWaivers)
	}
	if err != nil {
		return "", err
	}
	out.Hide, v.Panel.Progress = hidden(conf), inv.progress
	inv.estimate(v.Panel.Estimate(panel.Assignment{Subject: snap.Subject, Trees: snap.Trees, Task: task}), out.Hide)

	report, err := v.Review(ctx, snap, task)
	if report == nil {
		return "", err
	} else if err != nil {
		inv.say("Interrupted; the report is partial.")
	}
	err = out.write(report)
	if !*noSave {
		err = errors.Join(err, save(context.WithoutCancel(ctx), out, snap.Root, report))
	}
	return report.Outcome, err
}

// requestFlags defines the flags that name the subject. The function that it returns reads them.
func requestFlags(inv *invocation) func() (verify.Request, error) {
	var req verify.Request
	var facts []string
	inv.StringVar(&req.Base, "base", "", "compare with the merge base of `REV` (default: the default branch, else the last commit's parent)")
	inv.StringVar(&req.Head, "head", "", "review `REV` (default: the working tree)")
	inv.StringVar(&req.Description, "description", "", "tell the seats what the change is for, in one line of `TEXT`")
	inv.list(&req.Files, "file", "review the whole of `PATH`")
	inv.list(&facts, "fact", "give the seats `FILE`, such as a log of the failure first seen")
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

func (inv *invocation) estimate(u panel.Usage, hide render.Hide) {
	switch {
	case u.Tokens() == 0 || hide.Cost:
	case u.Unpriced:
		inv.say("Estimate: %d tokens or more.", u.Tokens())
	default:
		inv.say("Estimate: %d tokens, $%.2f, or more.", u.Tokens(), u.Cost)
	}
}

// save writes the review document and the audit record.
func save(ctx context.Context, out *output, root string, report *verify.Report) error {
	path, errRound := render.Rounds{Dir: root, Milestone: out.Milestone, Hide: out.Hide}.Save(report)
	if errRound == nil && out.Milestone == "" {
		out.inv.say("No milestone was given; saved %s", path)
	} else if errRound == nil {
		out.inv.say("Saved %s", path)
	}
	record, errAudit := audit.Trail{Root: root}.AddReport(ctx, report)
	if errAudit == nil {
		out.inv.say("Audit record %s", record.ID())
	}
	if err := errors.Join(errRound, errAudit); err != nil {
		return fmt.Errorf("the review ran, but could not be saved (--no-save skips that): %w", err)
	}
	return nil
}
