package main

import (
	"bytes"
	"context"

	"github.com/crossexam/crossexam/verify"
)

// renderReport exits as the review did, so that a gate can be a later step than the review.
func renderReport(_ context.Context, inv *invocation) (verify.Outcome, error) {
	out := outputFlags(inv)
	args, err := inv.parse(1, 1)
	if err != nil {
		return "", err
	}
	report, err := load(inv, args[0], parseReport)
	if err != nil {
		return "", err
	}
	return report.Outcome, out.write(report)
}

func waive(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	reason := inv.String("reason", "", "say in `TEXT` why the finding is no defect, or is accepted (required)")
	args, err := inv.parse(2, 2)
	if err != nil {
		return "", err
	}
	report, err := load(inv, args[0], parseReport)
	if err != nil {
		return "", err
	}
	entry, err := report.Find(args[1])
	if err != nil {
		return "", err
	}
	path, err := verify.Waive(ctx, inv.dir, entry.Finding, *reason)
	if err != nil {
		return "", err
	}
	inv.say("Waived %s in %s. Reviews honour it once it is in their base.", entry.ID, path)
	return verify.Pass, nil
}

func parseReport(data []byte) (*verify.Report, error) {
	return verify.ReadReport(bytes.NewReader(data))
}
