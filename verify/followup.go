package verify

// A Defect is a finding, as a later review needs it.
type Defect struct {
	Entry
	Base    string `json:"base"`              // of the review that found it
	Changed bool   `json:"changed,omitempty"` // its file was part of that change
}

// A Followup says what became of a finding since an earlier review.
//
// Its entry is the one in this report's lists, if there is one, and otherwise the
// earlier one. Either way it has the fingerprint under which it was first reported.
type Followup struct {
	Defect
	Fate Fate `json:"fate"`

	// ByProof says that its test was run again, and decided the fate. Otherwise the seats did.
	ByProof bool `json:"by_proof,omitempty"`

	// Disputed says of an open finding that it is still reported, and no longer confirmed.
	Disputed bool `json:"disputed,omitempty"`

	Why string `json:"why,omitempty"` // for people, such as "fixed by proof: its test passes now"
}

// A Fate is what became of a finding in a later review.
type Fate string

// The fates.
const (
	FateNew         Fate = "new"          // the earlier review did not have it
	FateOpen        Fate = "open"         // its test still fails, or it is reported again
	FateFixed       Fate = "fixed"        // its test passes now, or seats looked again and did not find it
	FateWaived      Fate = "waived"       // a waiver covers it
	FateNotExamined Fate = "not-examined" // nobody looked for it
)
