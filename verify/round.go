package verify

import (
	"time"

	"github.com/crossexam/crossexam/panel"
)

// A Round sums up one try of a loop: the author's turn, and the attack on it.
type Round struct {
	Number   int      `json:"number"` // from 1
	Outcome  Outcome  `json:"outcome"`
	Headline string   `json:"headline"`
	Reasons  []string `json:"reasons,omitempty"`
	Critics  []Critic `json:"critics,omitempty"`
	Scores   []Rating `json:"scores,omitempty"`

	Usage   panel.Usage   `json:"usage"` // of the seats
	Elapsed time.Duration `json:"elapsed_ns"`
}

// A LoopSummary is what a loop adds to the report of its last round, beside
// Report.Rounds. The files changed, with their line counts, are in Report.Diff.
type LoopSummary struct {
	Preset string `json:"preset"`
	Status string `json:"status"` // "running", "complete", "failed" or "escalated"
	Used   int    `json:"iterations_used"`
	Left   int    `json:"iterations_left"`

	// Downgraded says that the budget ran out, and one seat alone gave the last verdict.
	Downgraded bool `json:"downgraded,omitempty"`

	// The contract's criteria by name. One that nobody examined is not met.
	Met   []string `json:"criteria_met,omitempty"`
	Unmet []string `json:"criteria_unmet,omitempty"`

	Costs []Cost `json:"costs,omitempty"` // over all rounds, in the order of first use
}

// A Cost is what one seat, or one other role of a loop, has used.
type Cost struct {
	Name     string        `json:"name"`
	Verifies bool          `json:"verifies"` // false for the author and the planner
	Usage    panel.Usage   `json:"usage"`
	Elapsed  time.Duration `json:"elapsed_ns"`
}

// VerificationShare returns the part of the whole, from 0 to 1, that went on
// verifying, and what it measured: "cost" or "tokens" where the builders and
// the verifiers both reported that, and otherwise "time".
func (s *LoopSummary) VerificationShare() (share float64, of string) {
	var build, check Cost
	for _, c := range s.Costs {
		side := &build
		if c.Verifies {
			side = &check
		}
		side.Usage, side.Elapsed = side.Usage.Add(c.Usage), side.Elapsed+c.Elapsed
	}
	switch b, c := build.Usage, check.Usage; {
	case b.Cost > 0 && c.Cost > 0 && !b.Unpriced && !c.Unpriced:
		return c.Cost / (b.Cost + c.Cost), "cost"
	case b.Tokens() > 0 && c.Tokens() > 0:
		return float64(c.Tokens()) / float64(b.Tokens()+c.Tokens()), "tokens"
	}
	return float64(check.Elapsed) / float64(max(build.Elapsed+check.Elapsed, 1)), "time"
}
