package verify

import (
	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// An Entry is one defect, with every report of it merged.
type Entry struct {
	// Finding is the best-supported of the reports, with the corrected
	// severity. Its Note says why the entry is in its list.
	panel.Finding

	// Fingerprint is unique in a report. Where a tree was at hand it comes from
	// the file, the function and the text of the line, so it survives rewording
	// and moved lines.
	Fingerprint string `json:"fingerprint"`

	Votes     int      `json:"votes"` // seats whose report of it counted
	Undecided bool     `json:"undecided"`
	Sources   []Source `json:"sources"`

	// Advice marks a confirmed finding that is below its threshold, and so blocks nothing.
	Advice bool `json:"advice,omitempty"`

	// EarlierTests are tests from earlier reviews that still fail, beside Repro. A fix must pass these too.
	EarlierTests []panel.Reproduction `json:"earlier_tests,omitempty"`

	Grounds
}

// IsNote reports whether an unconfirmed entry is a witness's note: something
// that a tool observed, and that stands in nobody's way.
func (e Entry) IsNote() bool { return e.Witness && !e.Undecided }

// Grounds say why a finding or a claim is in its list, and who had a say on it.
// The Note beside them says the same in words.
type Grounds struct {
	Basis Basis `json:"basis,omitempty"` // empty in a report of an earlier release

	// Voters are the seats that had a vote on it, by name, whether they spoke or not.
	Voters  []string `json:"voters,omitempty"`
	Witness bool     `json:"witness,omitempty"` // it comes from a witness, the only one of Voters

	// Remark is the part of the Note that the basis and the votes do not already tell.
	Remark string `json:"remark,omitempty"`
}

// A Basis is what decided the list that a finding or a claim is in.
type Basis string

// The bases.
const (
	ByVotes   Basis = "votes"      // the policy's reading of the votes
	ByWitness Basis = "witness"    // a witness's word
	ByAction  Basis = "action"     // Terms.Actions, against a witness's word
	ByCritics Basis = "critics"    // the critics' vote on the whole change
	BelowVeto Basis = "below-veto" // no critic rated it grave enough for a veto
	ByWaiver  Basis = "waiver"
	ByRerun   Basis = "rerun" // an earlier review found it, and its test still fails
)

// explain sets the basis, and words the note of f. A plain sentence says no
// more than the basis and the votes do.
func (g *Grounds) explain(f *panel.Finding, basis Basis, sentence string, plain bool) {
	g.Basis = basis
	g.Remark = f.Note
	f.Note = joinNotes(sentence, f.Note)
	if !plain {
		g.Remark = f.Note
	}
}

// A Source is one seat's position on a finding or a claim. A seat that answered
// and is no source was silent.
type Source struct {
	Seat       string        `json:"seat"`
	ID         string        `json:"id"`   // as the seat gave it
	Vote       quorum.Answer `json:"vote"` // Defect or Clear
	Severity   panel.Level   `json:"severity"`
	Confidence panel.Level   `json:"confidence"`
	Evidence   string        `json:"evidence"`
	Proof      panel.Proof   `json:"proof"`
	Referred   bool          `json:"referred,omitempty"` // given by the fresh seat of a referral
	Void       string        `json:"void,omitempty"`     // why it was not counted; empty if it was
}

// A Ruling is the result for one claim.
type Ruling struct {
	Claim     string `json:"claim"`
	RefutedBy int    `json:"refuted_by"`
	ClearedBy int    `json:"cleared_by"`

	// Finding is the best-supported refutation, or else an attack that failed.
	// Its ID is "claim-1", "claim-2" and so on, and its Note gives the count.
	panel.Finding

	Sources []Source `json:"sources"`

	Grounds
}

// A Calibration records that the seats corrected a severity.
type Calibration struct {
	ID        string      `json:"id"`
	Claimed   panel.Level `json:"claimedSeverity"`
	Corrected panel.Level `json:"correctedSeverity"`
	Why       string      `json:"why"`
}

// A Critic is one critic's vote on the whole change.
type Critic struct {
	Seat    string  `json:"seat"`
	Verdict Outcome `json:"verdict"` // Pass approves, Fail is a veto, and Escalate is no vote
	Reason  string  `json:"reason"`
}

// A Rating is a criterion's grade, with the words of the seat that scored it lowest.
type Rating struct {
	contract.Grade
	Seat       string `json:"seat"`
	Details    string `json:"details"`
	Suggestion string `json:"suggestion"`
}
