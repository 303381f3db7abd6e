// Package unittest shows how to test code that embeds a verifier. Its tests use
// fake seats, and need no git, no network and no key.
package unittest

import (
	"context"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// Label returns the label that a team's bot puts on a change.
func Label(ctx context.Context, skeptic panel.Skeptic, change *verify.Snapshot) (string, error) {
	v := verify.Verifier{Panel: panel.Of(skeptic, panel.Correctness, panel.Security, panel.Regression)}
	report, err := v.Review(ctx, change, panel.Hunt())
	switch {
	case err != nil:
		return "", err
	case report.Outcome == verify.Pass:
		return "ready", nil
	case report.Outcome == verify.Fail:
		return "needs-work", nil
	}
	return "needs-a-person", nil
}
