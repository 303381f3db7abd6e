package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/panel"
)

// A Cause is one reason why a review is no pass. Which of its fields are set depends on its kind.
type Cause struct {
	Kind CauseKind `json:"kind"`

	ID          string      `json:"id,omitempty"` // of the finding, claim, criterion or check
	Fingerprint string      `json:"fingerprint,omitempty"`
	Severity    panel.Level `json:"severity,omitempty"`
	Seats       []string    `json:"seats,omitempty"`
	Files       []string    `json:"files,omitempty"`
	Detail      string      `json:"detail,omitempty"` // for people: a title, an error, a policy's words

	// Reason is the sentence in Report.Reasons, which is made from the other fields.
	Reason string `json:"reason"`
}

// A CauseKind says what stands in the way of a pass. Later releases may add kinds.
type CauseKind string

// The kinds that fail a review.
const (
	DefectConfirmed CauseKind = "defect-confirmed"
	ClaimRefuted    CauseKind = "claim-refuted"
	Vetoed          CauseKind = "vetoed"
	ScoredLow       CauseKind = "scored-low"
	CheckFailed     CauseKind = "check-failed" // of a probe
)

// The kinds that escalate it.
const (
	FindingUndecided CauseKind = "finding-undecided"
	SeverityOpen     CauseKind = "severity-open"  // absent seats could lift a finding to Severity
	NotReexamined    CauseKind = "not-reexamined" // a finding of an earlier review
	NeedsPerson      CauseKind = "needs-person"   // a witness's finding, under ActionEscalate
	ClaimUndecided   CauseKind = "claim-undecided"
	CriticUndecided  CauseKind = "critic-undecided"
	NoConsensus      CauseKind = "no-consensus"
	ScoreMissing     CauseKind = "score-missing"
	CriteriaUnruled  CauseKind = "criteria-unruled"
	CheckUnknown     CauseKind = "check-unknown"
	WitnessAbsent    CauseKind = "witness-absent"
	SeatStopped      CauseKind = "seat-stopped"
	TooFewAnswered   CauseKind = "too-few-answered"
	AbsentQuorum     CauseKind = "absent-quorum" // the absent seats alone could have confirmed a defect
	TooFewSeats      CauseKind = "too-few-seats" // for the policy, on some of the files
	FilesUnexamined  CauseKind = "files-unexamined"
	DemandUnchecked  CauseKind = "demand-unchecked" // no witness looked at Request.MustPass or Request.Fixes
	LimitReached     CauseKind = "limit-reached"    // or another entry of Hearing.Stopped
	CutShort         CauseKind = "cut-short"
	SettingsBroken   CauseKind = "settings-broken"
	SettingsMended   CauseKind = "settings-mended"
)

// OtherCause is the kind of a reason that came as a sentence alone: from a
// loop, from a caller's own adjudicator, or in a report of an earlier release.
const OtherCause CauseKind = "other"

// Fails reports whether a cause of this kind is enough to fail a review.
func (k CauseKind) Fails() bool {
	return slices.Contains([]CauseKind{DefectConfirmed, ClaimRefuted, Vetoed, ScoredLow, CheckFailed}, k)
}

var wording = map[CauseKind]string{
	DefectConfirmed:  "{id} ({severity}) is confirmed: {detail}",
	ClaimRefuted:     "{claim} is refuted: {detail}",
	Vetoed:           "{seats} vetoed the change: {detail}",
	ScoredLow:        "{id} scored {detail}",
	CheckFailed:      "{id} fails at {detail}",
	FindingUndecided: "{id} is undecided: {detail}",
	SeverityOpen:     "absent seats could lift {id} to {severity}",
	NotReexamined:    "{id}, of an earlier review, is not settled: {detail}",
	NeedsPerson:      "{id} needs a person: {detail}",
	ClaimUndecided:   "{claim} is undecided: {detail}",
	CriticUndecided:  "critic {seats} has not decided: {detail}",
	NoConsensus:      "the critics did not reach the consensus {detail}",
	ScoreMissing:     "{id} lacks an evaluator's score",
	CriteriaUnruled:  "no seat ruled on the criteria {detail}",
	CheckUnknown:     "{id} could not be checked at {detail}",
	WitnessAbsent:    "witness {seats} is absent: {detail}",
	SeatStopped:      "seat {seats} was stopped: {detail}",
	TooFewAnswered:   "only {detail} seats answered; absent: {seats}",
	AbsentQuorum:     "the absent seats alone could have confirmed a defect: {seats}",
	TooFewSeats:      "some files have only the seats {seats}: {detail}",
	FilesUnexamined:  "no seat examined {files}: add a seat that covers it, or exclude it",
	SettingsBroken:   "the change brings settings that would stop every later review: {detail}",
	SettingsMended:   "the change mends the settings, so it was reviewed without them; the base has: {detail}",
	DemandUnchecked:  "{detail}, and no seat checked that: seat the tests witness",
	CutShort:         "the review was cut short: {detail}",
}

// worded returns c with its Reason.
func (c Cause) worded() Cause {
	c.Reason = strings.NewReplacer(
		"{id}", c.ID,
		"{claim}", strings.Replace(c.ID, "-", " ", 1),
		"{severity}", c.Severity.String(),
		"{seats}", strings.Join(c.Seats, ", "),
		"{files}", some(c.Files),
		"{detail}", c.Detail,
	).Replace(cmp.Or(wording[c.Kind], "{detail}"))
	return c
}

// cause returns a cause that is about e.
func (e Entry) cause(kind CauseKind, detail string) Cause {
	return Cause{Kind: kind, ID: e.ID, Fingerprint: e.Fingerprint, Severity: e.Severity, Detail: detail}
}

func (e Entry) confirmation() Cause { return e.cause(DefectConfirmed, e.Title) }

func (r Ruling) refutation() Cause { return Cause{Kind: ClaimRefuted, ID: r.ID, Detail: r.Claim} }

// probeCauses returns a cause for each check that did not pass.
func probeCauses(result *probe.Result) (causes []Cause) {
	for _, item := range result.Outline() {
		if item.Status == probe.Fail {
			causes = append(causes, Cause{Kind: CheckFailed, ID: item.Name, Detail: item.Level})
		} else if item.Status != probe.Pass {
			causes = append(causes, Cause{Kind: CheckUnknown, ID: item.Name, Detail: item.Level})
		}
	}
	return causes
}

// object adds causes to the report, and lowers its outcome as far as they
// demand. Nothing else in this package turns a pass into anything less.
func (r *Report) object(causes ...Cause) {
	for _, c := range causes {
		c = c.worded()
		r.Causes = append(r.Causes, c)
		r.Reasons = append(r.Reasons, c.Reason)
		if c.Kind.Fails() {
			r.Outcome = Fail
		} else if r.Outcome == Pass {
			r.Outcome = Escalate
		}
	}
}
