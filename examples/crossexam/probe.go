package main

import (
	"context"
	"errors"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func probeContract(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var req verify.Request
	var opts probe.Options
	var flags settings
	out := outputFlags(inv)
	inv.StringVar(&req.Base, "base", "", "hold the invariants against the merge base of `REV` (default: as for review)")
	inv.DurationVar(&opts.Timeout, "timeout", 0, "end one build, test run or command after `DURATION` (default 15m)")
	inv.list(&flags.seats, "seat", "let `[LENS=]KIND[:ARGUMENT]` judge effects that are given in prose")
	noSave := inv.Bool("no-save", false, "do not write verify/verify-result.json beside the contract")
	args, err := inv.parse(1, 1)
	if err != nil {
		return "", err
	}
	req.Dir = inv.dir
	req.Outputs = out.paths()
	runner := config.Runner{Override: flags.override, Save: !*noSave}
	result, err := runner.Probe(ctx, req, inv.path(args[0]), &opts)
	if result == nil {
		return "", err
	}
	if !errors.Is(err, config.ErrNotSaved) {
		err = nil // it was interrupted, which the result shows
	}
	report := render.FromProbe(result)
	if out.format == "json" { // the result as it is saved, without a report around it
		return report.Outcome, errors.Join(err, inv.printJSON(result), out.writeFiles(report))
	}
	return report.Outcome, errors.Join(err, out.write(report))
}
