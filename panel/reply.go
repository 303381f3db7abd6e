package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/quorum"
)

// A Reply is a seat's answer to one call.
//
// To be counted, a hunt or a check needs a finding or a failed attack; each
// claim needs a verdict, and an attack if it is cleared; each criterion needs a
// score. A witness needs none of these, but must list what it examined.
type Reply struct {
	Findings      []Finding `json:"findings,omitempty"`
	Verdicts      []Verdict `json:"verdicts,omitempty"`
	Scores        []Score   `json:"scores,omitempty"`
	FailedAttacks []string  `json:"attacks_that_failed,omitempty"`

	Examined   []string `json:"examined,omitempty"`   // for a witness: the changed files that it vouches for
	Unexamined []Gap    `json:"unexamined,omitempty"` // changed files that the seat could not examine
	Account    *Account `json:"account,omitempty"`    // for a witness: what it built and ran

	// ReadOnly says that the seat had no way to run anything, so its failing
	// cases prove nothing until they are reproduced.
	ReadOnly bool `json:"read_only,omitempty"`

	Model string   `json:"model,omitempty"`
	Notes []string `json:"notes,omitempty"` // repairs made to the reply, and other remarks
	Raw   string   `json:"raw,omitempty"`   // the text as it came
	Usage Usage    `json:"usage"`
}

// A Finding is an alleged defect. On a check it rules on the candidate with its ID.
type Finding struct {
	ID    string `json:"id"` // a short slug, such as "divide-by-zero"
	Title string `json:"title"`

	File     string `json:"file"`
	Line     int    `json:"line"`            // zero if unknown
	Location string `json:"location"`        // in the seat's words: lines, or a function's name
	Quote    string `json:"quote,omitempty"` // the source line; it corrects a wrong Line

	Severity   Level `json:"severity"` // zero means Medium, or High for a claim
	Confidence Level `json:"confidence,omitempty"`

	Attack    string `json:"attack"`
	Evidence  string `json:"evidence"`
	Reasoning string `json:"reasoning"`
	Fix       string `json:"fix"`

	Repro *Reproduction `json:"repro,omitempty"`

	// Patch is a unified diff of one file that is said to mend it. Nobody has
	// tried it: show a person only the Suggestion.
	Patch string `json:"patch,omitempty"`

	// Promised says that the change claims to mend this very defect, which is then no less its own for being old.
	Promised bool `json:"promised,omitempty"`

	Cleared bool `json:"cleared,omitempty"` // the seat examined this, and it is no defect

	// For a witness: the stable name of the rule that fired, and what it leads
	// to by default. With neither flag the defect is proved, and fails the review.
	Rule      string `json:"rule,omitempty"`
	Suspected bool   `json:"suspected,omitempty"` // it proves no defect, and is a note
	Escalates bool   `json:"escalates,omitempty"` // it leaves a question that a person must answer

	// Refer is for a Suspected finding that only the change's purpose can decide.
	// Where voters are seated, it is put to them after their hunt, and their
	// quorum confirms it.
	Refer bool `json:"refer,omitempty"`

	// Twin is for a witness that leaves out what the base already shows: the line
	// there of the nearest report with the same title in the same file, or zero.
	// It keeps a waiver for that report from covering this one.
	Twin int `json:"twin,omitempty"`

	// The rest is filled in as the evidence is checked. A seat may add a Note,
	// and may set Proof to Stated where it gives a failing case in words.
	Function string `json:"function,omitempty"` // the function around Line
	Guess    bool   `json:"guess,omitempty"`    // its place is not in the tree, so it casts no vote
	Proof    Proof  `json:"proof"`
	Note     string `json:"note"`

	Origin     Origin      `json:"origin,omitempty"` // a witness that ran both sides may set it
	Suggestion *Suggestion `json:"suggestion,omitempty"`
}

// A Reproduction is a new file that fails if a defect is real.
type Reproduction struct {
	Path    string   `json:"path"` // from the tree's root
	Content string   `json:"content"`
	Test    string   `json:"test,omitempty"`    // in Go, the test's name
	Command []string `json:"command,omitempty"` // otherwise, a program and its arguments
}

// A Verdict is a seat's ruling on one claim.
type Verdict struct {
	Claim int `json:"claim"` // its place in Task.Claims, from 1

	// Answer is Defect if the seat refuted the claim, and Clear if its attacks
	// failed. The zero value is inconclusive.
	Answer quorum.Answer `json:"answer"`

	// Case is the attack, the evidence and the rest. Its ID, title and place are optional.
	Case Finding `json:"case"`
}

// A Score rates one criterion: 9 or 10 is beyond the ask, 7 or 8 met, 5 or 6
// partly met, 3 or 4 weak, 1 or 2 broken.
type Score struct {
	Criterion  string `json:"criterion"` // its name
	Value      int    `json:"score"`
	Details    string `json:"details"`
	Suggestion string `json:"suggestion"`
}

// A Level is a severity or a confidence. Levels are ordered; zero is "not given".
// In JSON a level is its name.
type Level int

// The levels, and what they mean as severities.
const (
	Low      Level = iota + 1 // minor
	Medium                    // real and narrow
	High                      // serious, under a condition such as concurrency
	Critical                  // data loss, or a core function broken on every run
)

var levelNames = []string{"", "low", "medium", "high", "critical"}

func (l Level) String() string {
	if l < 0 || l > Critical {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelNames[l]
}

// MarshalText returns the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name, in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("unknown level %q: use critical, high, medium or low", text)
	}
	*l = Level(i)
	return nil
}

// A Proof says how far a finding's failing case was borne out. The zero value,
// "none" in JSON, is no failing case.
type Proof string

// The kinds of proof.
const (
	Stated        Proof = "stated"         // the seat gave a failing case, which was not run
	Reproduced    Proof = "reproduced"     // it was run, and it fails
	NotReproduced Proof = "not-reproduced" // it was run, and it passes
	Invalid       Proof = "invalid"        // it could not be run, or shows nothing
)

func (p Proof) String() string { return cmp.Or(string(p), "none") }

// MarshalText returns the proof's name.
func (p Proof) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a proof's name.
func (p *Proof) UnmarshalText(text []byte) error {
	if *p = Proof(text); *p == "none" {
		*p = ""
	}
	return nil
}
