package panel

import (
	"errors"
	"fmt"
	"time"

	"github.com/crossexam/crossexam/internal/repo/glob"
)

// A Seat is one place on a panel. It is of one of three kinds: a voter, which
// is the default; a critic, which has a Veto; or a witness. Critics and
// witnesses always hunt, whatever the task.
type Seat struct {
	Name    string  `json:"name"` // empty means the lens's name; a repeated name gets a number
	Skeptic Skeptic `json:"-"`
	Lens    Lens    `json:"-"` // nil means General

	Weight float64 `json:"weight,omitempty"` // zero means 1

	// Veto makes the seat a critic, which casts one vote on the whole change:
	// a veto if it has a finding of at least this severity. Low is strict.
	Veto Level `json:"veto,omitempty"`

	// Witness marks a seat that reports facts from a tool. It has no vote:
	// what it proves is confirmed, and its absence prevents a pass.
	Witness bool `json:"witness,omitempty"`

	// Paths are globs as in .gitignore, such as "web/" or "*.go", for the files
	// that the seat is shown and votes on. None means all.
	Paths []string `json:"paths,omitempty"`

	// Budget is the bytes of diff in one call. Zero means 200,000.
	Budget int `json:"-"`
}

// Votes reports whether the seat counts in the quorum: it is no critic and no witness.
func (s Seat) Votes() bool { return !s.Witness && s.Veto == 0 }

// Covers reports whether path is among the seat's Paths.
func (s Seat) Covers(path string) bool {
	return len(s.Paths) == 0 || glob.Match(s.Paths, path)
}

func (s Seat) validate() error {
	switch {
	case s.Skeptic == nil:
		return errors.New("it has no Skeptic")
	case !(s.Weight >= 0) || s.Budget < 0:
		return errors.New("its Weight and Budget must not be negative")
	case s.Veto < 0 || s.Veto > Critical:
		return errors.New("its Veto must be a level from Low to Critical")
	case s.Witness && s.Veto != 0:
		return errors.New("it is both a witness and a critic; clear Witness or Veto")
	}
	if angle, ok := s.Lens.(Angle); ok && focus[angle] == "" {
		return fmt.Errorf("its lens %q is not built in; use a Brief for an angle of your own", angle)
	}
	return glob.Validate(s.Paths)
}

// A Ballot is all that came of one seat, over every part and attempt.
type Ballot struct {
	Seat // as declared, less its Skeptic and Lens

	LensName string `json:"lens,omitempty"`
	Status   Status `json:"status"`
	Error    string `json:"error"` // why it is absent or was skipped

	// Stopped says that a limit or a cancellation ended the seat, which
	// prevents a pass whatever the other seats say.
	Stopped bool `json:"stopped,omitempty"`

	Attempts int           `json:"attempts"` // calls made
	Elapsed  time.Duration `json:"elapsed_ns"`

	// Of an absent seat's reply only the defects count: what it found is real,
	// but what it did not find may lie in what it missed.
	Reply
}

// A Status says whether a seat answered. Any value but Answered and Skipped is an absence.
type Status string

// The statuses.
const (
	Answered Status = "answered"
	Absent   Status = "absent"
	Skipped  Status = "skipped" // not needed: the result was settled, or it covers no changed file
)

// An Event reports a seat's progress: a call that starts, or the seat's end.
type Event struct {
	Seat        string
	Attempt     int
	Part, Parts int
	Retry       error   // why the last attempt was not enough; nil on a first one
	Ballot      *Ballot // set once the seat has ended
}
