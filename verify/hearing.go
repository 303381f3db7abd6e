package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// A Hearing is everything that a verdict may rest on. [Verifier.Hear] makes one.
type Hearing struct {
	Subject panel.Subject
	Task    panel.Task
	Policy  quorum.Policy // nil means a majority
	Terms   Terms

	Ballots   []panel.Ballot // one for each declared seat, with its evidence checked
	Referrals []Referral     // those that were put to fresh seats, with their ballots

	// Reproduced says that failing cases were run, so one that is only stated proves nothing.
	Reproduced bool

	Stopped []string // limits that were reached, and the like; any prevents a pass
	Causes  []Cause  // those of the snapshot
	Notes   []string // for Report.Notes

	// Earlier, if not nil, is the review that Request.Since reports, with its tests run again.
	Earlier *EarlierReview

	// Probe, if not nil, is a probe of the head. A check that failed fails the
	// review, and one that could not be made prevents a pass.
	Probe *probe.Result

	// CutShort says why the time for the review ended before it did, which prevents a pass.
	CutShort string
}

// A Referral is a question for fresh seats: the claims on which the panel split,
// or findings that fell short of quorum, without their reasoning or count.
type Referral struct {
	Task    panel.Task     `json:"task"`
	Ballots []panel.Ballot `json:"ballots,omitempty"` // none until it has been put
}

func allBallots(first []panel.Ballot, referrals []Referral) []panel.Ballot {
	return slices.Concat(first, slice.FlatMap(referrals, func(r Referral) []panel.Ballot { return r.Ballots }))
}

// Terms are the rules of a verdict, besides the policy. The zero value fails
// on any confirmed finding, and needs every critic's approval.
type Terms struct {
	// FailOn is the least severity that fails a review. Zero means Low.
	FailOn panel.Level

	// FailOnByOrigin takes the place of FailOn for findings of some origins. It
	// never excuses as pre-existing a defect that the change claims to mend.
	FailOnByOrigin ByOrigin

	// PathRules give the findings in some files other thresholds and actions.
	// Where several match a file, a later one overrides an earlier.
	PathRules []PathRule

	// Consensus is the share of critics who must approve: the change stands if
	// it would sustain that many votes. Nil means all, quorum.Unanimous.
	Consensus quorum.Policy

	// CrossExamine refers each finding that is short of quorum to fresh seats.
	CrossExamine bool

	// Actions override what the witnesses' rules lead to, by rule id. Without
	// one, what a witness proves fails, and the rest escalates or is a note, as it says.
	Actions map[string]Action

	// Waivers are trusted as given. Those in the base of a snapshot are added.
	Waivers []Waiver

	// HighStakes are globs for changed paths that the report names.
	HighStakes []string

	// Likeness, if set, replaces the built-in measure of whether two findings
	// are one. It returns 0 to 1, and findings merge from 0.5.
	Likeness func(a, b panel.Finding) float64

	// Unruled, if set, is shown a report that would pass, and names the criteria
	// that it had to rule on and did not. Any prevents the pass.
	Unruled func(*Report) []string

	// MaxFindings bounds the findings that are counted. Beyond it the most
	// severe are, and the review does not pass. Zero means 10,000.
	MaxFindings int
}

// An Action is what a witness's rule leads to.
type Action string

// The actions.
const (
	ActionFail     Action = "fail"     // confirmed
	ActionEscalate Action = "escalate" // unconfirmed, and a person must look
	ActionNote     Action = "note"     // unconfirmed
	ActionOff      Action = "off"      // dismissed
)

func (t Terms) validate() error {
	if t.FailOn < 0 || t.FailOn > panel.Critical {
		return fmt.Errorf("FailOn is %v: use a level from Low to Critical", t.FailOn)
	}
	for _, rule := range slices.Concat(t.rulesFor(""), t.PathRules) {
		if err := rule.validate(); err != nil {
			return err
		}
	}
	return glob.Validate(t.HighStakes)
}

// An Adjudicator turns a hearing into a report. [Adjudicate] is the built-in
// one; the usual reason for another is to wrap it.
//
// It must be safe for concurrent use, and must not change the hearing. It should
// be pure, and list every finding somewhere. It may ask for fresh seats by
// listing referrals with no ballots; the [Verifier] puts them once, and calls it
// again. The context may already have ended, and a partial report is still
// wanted. An error means that there is no report. The suite
// verifytest.Adjudicator checks this.
//
// The hearing's Probe, Earlier, CutShort and Terms.Unruled bind every adjudicator: the
// Verifier applies them to a report that has left them out.
type Adjudicator interface {
	Adjudicate(context.Context, Hearing) (*Report, error)
}

// AdjudicatorFunc makes a function an [Adjudicator].
type AdjudicatorFunc func(context.Context, Hearing) (*Report, error)

// Adjudicate calls f.
func (f AdjudicatorFunc) Adjudicate(ctx context.Context, h Hearing) (*Report, error) {
	return f(ctx, h)
}
