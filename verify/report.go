package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// schema is the version of a report's JSON form.
const schema = 1

// An Outcome is a review's result. The zero value is no pass.
type Outcome string

// The outcomes.
const (
	Pass     Outcome = "pass"     // examined, and no defect was confirmed
	Fail     Outcome = "fail"     // a claim failed, or a defect was confirmed
	Escalate Outcome = "escalate" // not decided, or not examined: a person must look
)

// The errors that [Report.Err] wraps.
var (
	ErrFailed    = errors.New("review failed")
	ErrEscalated = errors.New("review needs a person")
)

// A Report is the result of a review. It is plain data. In its JSON form a
// list is never null, and keys are only ever added.
//
// Much of its text was written by seats, or comes from the change: treat it as untrusted.
type Report struct {
	Outcome  Outcome  `json:"outcome"`
	Reasons  []string `json:"reasons"`          // why it is no pass
	Causes   []Cause  `json:"causes,omitempty"` // the same as values, one for each reason
	Policy   string   `json:"policy"`
	Headline string   `json:"headline"` // one to three sentences, corrected severities first
	Notes    []string `json:"notes"`    // what a reader should know, whatever the outcome

	Task        string    `json:"task"` // "hunt", "refute", "check" or "score"
	Description string    `json:"description"`
	Base        string    `json:"base"`
	Head        string    `json:"head"`
	Date        time.Time `json:"date,omitzero"`

	// Every finding of every seat is in one of these, highest severity first.
	Confirmed   []Entry `json:"confirmed"`
	Unconfirmed []Entry `json:"unconfirmed"`
	Dismissed   []Entry `json:"dismissed"`
	Waived      []Entry `json:"waived"`

	// Followup has the fate of each finding since Request.Since. It is nil with no earlier report.
	Followup []Followup `json:"followup,omitzero"`

	// Retired are the fingerprints of the findings that earlier reviews closed. No new finding is given one.
	Retired []string `json:"retired,omitempty"`

	// StaleWaivers cover no finding, and the code that they were for is gone.
	StaleWaivers []Waiver `json:"stale_waivers,omitempty"`

	FailedClaims    []Ruling `json:"failed_claims"`
	HeldClaims      []Ruling `json:"held_claims"`
	UndecidedClaims []Ruling `json:"undecided_claims"`

	Critics []Critic `json:"critics,omitempty"`
	Scores  []Rating `json:"scores,omitempty"`

	Calibration   []Calibration `json:"calibration"`
	FailedAttacks []string      `json:"attacks_that_failed"`

	// Account says what the witnesses built, and which tests ran which code. It is nil if none said.
	Account *panel.Account `json:"account,omitempty"`

	Files      []string     `json:"files"` // each changed path
	Unexamined []panel.Gap  `json:"unexamined"`
	HighStakes []string     `json:"high_stakes,omitempty"` // changed paths that match Terms.HighStakes
	Diff       []panel.File `json:"diff,omitempty"`        // with secrets masked

	Seats     []panel.Ballot `json:"seats"` // in the panel's order
	Referrals []Referral     `json:"referrals,omitempty"`

	Probe  *probe.Result `json:"probe,omitempty"`  // of a probe that ran beside the review
	Rounds []Round       `json:"rounds,omitempty"` // set by a loop
	Loop   *LoopSummary  `json:"loop,omitempty"`   // set by a loop
}

// Err returns nil for a pass. Otherwise it returns an error that gives the
// reasons, and wraps [ErrFailed] or [ErrEscalated]. A nil report is no pass.
func (r *Report) Err() error {
	switch {
	case r == nil:
		return fmt.Errorf("%w: there is no report", ErrEscalated)
	case r.Outcome == Pass:
		return nil
	case r.Outcome == Fail:
		return fmt.Errorf("%w: %s", ErrFailed, strings.Join(r.Reasons, "; "))
	}
	return fmt.Errorf("%w: %s", ErrEscalated, strings.Join(r.Reasons, "; "))
}

// Usage returns what all seats cost, referrals included.
func (r *Report) Usage() (total panel.Usage) {
	for _, b := range allBallots(r.Seats, r.Referrals) {
		total = total.Add(b.Usage)
	}
	return total
}

// WithoutPatches returns a shallow copy of r that lacks the text of its diff, for storing.
func (r *Report) WithoutPatches() *Report {
	lean := *r
	lean.Diff = slices.Clone(r.Diff)
	for i := range lean.Diff {
		lean.Diff[i].Patch = ""
	}
	return &lean
}

// Find returns the confirmed or unconfirmed entry with the given fingerprint or id.
func (r *Report) Find(id string) (Entry, error) {
	open := slices.Concat(r.Confirmed, r.Unconfirmed)
	if i := slices.IndexFunc(open, func(e Entry) bool { return e.Fingerprint == id }); i >= 0 {
		return open[i], nil
	}
	claims := slices.Concat(r.FailedClaims, r.HeldClaims, r.UndecidedClaims)
	if slices.ContainsFunc(claims, func(c Ruling) bool { return c.ID == id }) {
		return Entry{}, fmt.Errorf("%s is a claim, not a finding: "+
			"it is among the report's failed, held or undecided claims", id)
	}
	found := slice.Filter(open, func(e Entry) bool { return e.ID == id })
	switch len(found) {
	case 0:
		known := slice.Map(open, func(e Entry) string { return e.ID })
		return Entry{}, fmt.Errorf("the report has no open finding %q; it has %q", id, known[:min(len(known), 20)])
	case 1:
		return found[0], nil
	}
	return Entry{}, fmt.Errorf("%d findings have the id %q: name one by its fingerprint, such as %s",
		len(found), id, found[0].Fingerprint)
}

// reportJSON is a Report without its methods, and with its format's version.
type reportJSON struct {
	Schema int `json:"schema"`
	plainReport
}

type plainReport Report

// MarshalJSON writes the report with its format's version.
func (r Report) MarshalJSON() ([]byte, error) {
	notNil(&r.Reasons, &r.Notes, &r.FailedAttacks, &r.Files)
	notNil(&r.Confirmed, &r.Unconfirmed, &r.Dismissed, &r.Waived)
	notNil(&r.FailedClaims, &r.HeldClaims, &r.UndecidedClaims)
	notNil(&r.Calibration)
	notNil(&r.Unexamined)
	notNil(&r.Seats)
	return json.Marshal(reportJSON{schema, plainReport(r)})
}

func notNil[T any](lists ...*[]T) {
	for _, list := range lists {
		*list = append([]T{}, *list...)
	}
}

// UnmarshalJSON refuses a report that is damaged, or of a newer format.
func (r *Report) UnmarshalJSON(data []byte) error {
	var in reportJSON
	err := json.Unmarshal(data, &in)
	switch {
	case in.Schema > schema:
		return fmt.Errorf("it has schema %d, which is newer than %d: upgrade crossexam", in.Schema, schema)
	case err != nil:
		return err
	case in.Schema < 1:
		return errors.New(`it has no "schema" number`)
	case !slices.Contains([]Outcome{Pass, Fail, Escalate}, in.Outcome):
		return fmt.Errorf("its outcome %q is none of pass, fail and escalate", in.Outcome)
	case in.Outcome == Pass && len(in.FailedClaims)+len(in.UndecidedClaims)+len(in.Reasons) > 0:
		return errors.New("it says pass, and also gives reasons why not")
	}
	*r = Report(in.plainReport)
	r.fillTyped(false)
	return nil
}

// ReadReport reads a report that was saved as JSON.
func ReadReport(from io.Reader) (*Report, error) {
	data, err := io.ReadAll(from)
	if err != nil {
		return nil, err
	}
	r := new(Report)
	if err := textenc.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("not a readable JSON report: %w", err)
	}
	return r, nil
}

// A Renderer writes a report in one format.
//
// Render must be safe for concurrent use, must not change the report, and must
// return the writer's error. What seats wrote must stay inert text in the
// output, and a report that is no pass must not look like one. The suite
// verifytest.Renderer checks what it can of this.
type Renderer interface {
	Render(io.Writer, *Report) error
}

// RendererFunc makes a function a [Renderer].
type RendererFunc func(io.Writer, *Report) error

// Render calls f.
func (f RendererFunc) Render(w io.Writer, r *Report) error { return f(w, r) }
