package loop

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
)

const stateSchema = 1

// The statuses of a loop.
const (
	running   = "running"
	complete  = "complete"
	failed    = "failed"
	escalated = "escalated"
)

// A state is the file state.json. It holds all that a loop knows, so that one
// atomic write ends a step; the other files in its directory are copies for readers.
type state struct {
	Schema   int    `json:"schema"`
	Checksum string `json:"checksum"`

	Phase         string `json:"phase"`
	Retry         int    `json:"retry"`
	MaxRetries    int    `json:"max_retries"`
	PassThreshold int    `json:"pass_threshold"`
	Status        string `json:"status"`

	Next   Step   `json:"next,omitempty"`   // empty once the loop has ended
	Reason string `json:"reason,omitempty"` // why it ended, where the last report does not say

	Preset   string             `json:"preset"`
	Goal     string             `json:"goal,omitempty"`
	Claims   []string           `json:"claims,omitempty"`
	MustPass []string           `json:"must_pass,omitempty"`
	Base     string             `json:"base"`
	Contract *contract.Contract `json:"contract,omitempty"`
	Copied   bool               `json:"copied,omitempty"` // the loop wrote contract.json from the one it was given

	Scope      string   `json:"scope,omitempty"`
	Files      []string `json:"files,omitempty"`
	Proposals  int      `json:"proposals,omitempty"`
	Objections []string `json:"objections,omitempty"`

	Approved  bool              `json:"approved"`
	Protected []string          `json:"protected,omitempty"`
	Pins      map[string]string `json:"pins,omitempty"`      // digests of the protected files, by path
	TestPins  map[string]string `json:"test_pins,omitempty"` // those of the parts of the tests that must pass
	Local     map[string]string `json:"local,omitempty"`     // those of the untracked settings that chose the judges
	Edited    []string          `json:"edited,omitempty"`    // the loop's own files that the author's last turn changed

	Rounds     []round        `json:"rounds,omitempty"`
	Downgraded bool           `json:"downgraded,omitempty"`
	Costs      []verify.Cost  `json:"costs,omitempty"`
	Report     *verify.Report `json:"report,omitempty"` // of the last round

	// What the last step still owes to the audit trail and the feedback files.
	OwedStep  *audit.Step `json:"owed_step,omitempty"`
	OwedRound bool        `json:"owed_round,omitempty"`
}

// A round is a finished try.
type round struct {
	verify.Round
	Tree     string    `json:"tree,omitempty"` // a digest of the change; empty if it broke the loop's rules
	Failures []Failure `json:"failures,omitempty"`
	Met      []string  `json:"met,omitempty"`
}

func (st *state) tries() int { return st.MaxRetries + 1 }

// last returns the last round, or a zero one.
func (st *state) last() round {
	if len(st.Rounds) == 0 {
		return round{}
	}
	return st.Rounds[len(st.Rounds)-1]
}

func (st *state) end(status, reason string) { st.Next, st.Status, st.Reason = "", status, reason }

// describe sets the fields that are there for other readers.
func (st *state) describe() {
	switch st.Next {
	case Negotiate, ReviewPlan, Approve:
		st.Phase = "negotiating"
	case Build:
		st.Phase, st.Retry = "generating", len(st.Rounds)
	case Attack, Choose:
		st.Phase, st.Retry = "evaluating", min(len(st.Rounds), st.MaxRetries)
	default:
		st.Phase = failed
		if st.Status == complete {
			st.Phase = complete
		}
	}
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// checksum is that of a state's text, less its white space and its own checksum.
// It is of the text and not the value, so that it holds in a later release.
func checksum(text []byte, own string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, text) != nil {
		return ""
	}
	return digest(bytes.Replace(compact.Bytes(), []byte(`"checksum":"`+own+`"`), nil, 1))
}

// encode returns the text of state.json, and sets the checksum.
func (st *state) encode() ([]byte, error) {
	st.describe()
	st.Schema, st.Checksum = stateSchema, strings.Repeat("0", 2*sha256.Size)
	lean := *st
	if st.Report != nil {
		lean.Report = st.Report.WithoutPatches()
	}
	text, err := json.MarshalIndent(lean, "", "  ")
	if err != nil {
		return nil, err
	}
	st.Checksum = checksum(text, lean.Checksum)
	return append(bytes.Replace(text, []byte(lean.Checksum), []byte(st.Checksum), 1), '\n'), nil
}

// decodeState reads state.json. One with no schema is of the older, plainer kind.
func decodeState(text []byte) (*state, error) {
	st := new(state)
	err := json.Unmarshal(text, st)
	switch {
	case st.Schema > stateSchema:
		return nil, fmt.Errorf("it has schema %d, which is newer than %d: upgrade crossexam", st.Schema, stateSchema)
	case err != nil:
		return nil, err
	case !slices.Contains([]string{"negotiating", "generating", "evaluating", complete, failed}, st.Phase):
		return nil, fmt.Errorf("its phase %q is unknown", st.Phase)
	case st.Retry < 0 || st.MaxRetries < 0 || st.PassThreshold > 10:
		return nil, errors.New("its retry, max_retries or pass_threshold is out of range")
	case st.Schema == 0 && st.Checksum == "" && st.Base == "":
		return st, nil
	case checksum(text, st.Checksum) != st.Checksum:
		return nil, errors.New("it was edited: its checksum does not match")
	case !slices.Contains([]Step{"", Negotiate, ReviewPlan, Approve, Build, Attack, Choose}, st.Next):
		return nil, fmt.Errorf("its next step %q is unknown", st.Next)
	}
	return st, nil
}

// sameJSON reports whether a and b would be stored alike.
func sameJSON[T any](a, b T) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
