package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

const schema = 1

// A Record is one entry of the trail. Exactly one of Report, Step and Escape is set.
type Record struct {
	Hash string    `json:"hash,omitempty"` // SHA-256 of the stored record, in hex
	Prev string    `json:"prev"`           // the hash of the record before; empty for the first
	Time time.Time `json:"time"`

	Report *verify.Report `json:"report,omitempty"`
	Step   *Step          `json:"step,omitempty"`
	Escape *Escape        `json:"escape,omitempty"`
}

// A Step is a turn of a loop's author or planner.
type Step struct {
	Loop    string        `json:"loop"` // its name
	Role    string        `json:"role"` // "author" or "planner"
	Round   int           `json:"round"`
	Base    string        `json:"base"`
	Files   []string      `json:"files,omitempty"`   // those that differ from the base after the turn
	Account string        `json:"account,omitempty"` // what the author said it did; no seat sees it
	Usage   panel.Usage   `json:"usage"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// An Escape is a defect that was found after a review had passed the change.
type Escape struct {
	Run         string `json:"run"` // that review's record
	Description string `json:"description"`
	File        string `json:"file,omitempty"`
}

// ID returns the start of the record's hash, by which people name it.
func (r Record) ID() string { return r.Hash[:min(len(r.Hash), 12)] }

// String sums up the record in one line, which is safe to print to a terminal.
func (r Record) String() string {
	var kind, text string
	switch {
	case r.Report != nil:
		kind, text = string(r.Report.Outcome), r.Report.Description+": "+r.Report.Headline
	case r.Step != nil:
		kind, text = "step", fmt.Sprintf("%s of %s, round %d", r.Step.Role, r.Step.Loop, r.Step.Round)
	case r.Escape != nil:
		kind, text = "escape", r.Escape.Description
	}
	return fmt.Sprintf("%s  %s  %-8s  %q", r.ID(), r.Time.Format(time.RFC3339), kind, text)
}

// A line is a record as it is stored. The hash covers the very bytes of Body, so
// it holds whatever fields a later release adds.
type line struct {
	Schema int             `json:"schema"`
	Hash   string          `json:"hash"`
	Body   json.RawMessage `json:"record"`
}

func digest(body []byte) string { return fmt.Sprintf("%x", sha256.Sum256(body)) }

// encode sets r.Hash, and returns the line that stores r.
func (r *Record) encode() ([]byte, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	r.Hash = digest(body)
	return fmt.Appendf(nil, `{"schema":%d,"hash":%q,"record":%s}`+"\n", schema, r.Hash, body), nil
}

var errNewer = errors.New("it has a newer format: upgrade crossexam")

// decode reads a stored line. The hash that it states is valid beside an error.
func decode(text []byte) (r Record, err error) {
	var l line
	if err := json.Unmarshal(bytes.TrimSpace(text), &l); err != nil {
		return r, errors.New("it is no record")
	}
	switch {
	case l.Schema > schema:
		err = errNewer
	case l.Schema < 1 || digest(l.Body) != l.Hash:
		err = errors.New("it was edited: its hash does not match")
	default:
		err = json.Unmarshal(l.Body, &r)
	}
	r.Hash = l.Hash
	return r, err
}
