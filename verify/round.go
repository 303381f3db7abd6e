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
