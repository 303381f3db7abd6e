package main

import (
	"context"
	"math"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func tally(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var flags settings
	flags.countFlags(inv)
	readTask, out := taskFlags(inv), outputFlags(inv)
	replies, err := inv.parse(1, math.MaxInt)
	if err != nil {
		return "", err
	}
	task, err := readTask()
	if err != nil {
		return "", err
	}
	for _, name := range replies {
		flags.seats = append(flags.seats, "reply:"+name)
	}
	conf, err := config.Runner{Override: flags.override}.Load(nil, inv.dir)
	if err != nil {
		return "", err
	}
	v, err := conf.Verifier(nil)
	if err != nil {
		return "", err
	}
	report, err := v.Review(ctx, nil, task)
	if report == nil {
		return "", err
	}
	return report.Outcome, out.write(report)
}
