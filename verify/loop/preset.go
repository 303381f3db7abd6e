package loop

import (
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Preset is a kind of loop. Change a field of a built-in one, or write another.
type Preset struct {
	Name   string
	Gate   Gate
	Tries  int    // the author's turns, the first included
	Ending Ending // what happens once they are spent

	Negotiates bool // with no contract given, one is negotiated
}

// An Ending is what a loop does when its budget is spent.
type Ending string

// The endings.
const (
	AskPerson      Ending = "human-review"     // the outcome is Escalate
	FailWithReport Ending = "fail-with-report" // the outcome is Fail

	// Downgrade has the first seat alone judge the last try, beside the witnesses
	// and the probe. The report says so.
	Downgrade Ending = "downgrade"
)

func (e Ending) validate() error {
	if e != AskPerson && e != FailWithReport && e != Downgrade {
		return fmt.Errorf("unknown ending %q: use %s, %s or %s", e, AskPerson, Downgrade, FailWithReport)
	}
	return nil
}

// A Gate decides how a try is judged. It is called before any work is paid for,
// and again for each round, so it must be quick, and must change nothing that it is
// given. An error refuses the loop, or stops it.
type Gate func(Trial) (Exam, error)

// A Trial is what a gate decides from.
type Trial struct {
	Verifier   verify.Verifier    // the loop's
	Downgraded bool               // Verifier has been cut down to one seat and the witnesses
	Contract   *contract.Contract // may be nil
	Claims     []string
	MustPass   []string         // the tests; if the exam has no witness, the engine seats gotool.Tests for them
	Snapshot   *verify.Snapshot // of the try; nil before there is any work
}

// An Exam is a review that a try must pass. The engine adds the probe of the
// contract's slots and invariants.
type Exam struct {
	Verifier verify.Verifier
	Task     panel.Task

	// Verdict reads from the report whether a criterion was met. Escalate means
	// that nobody examined it, which prevents a pass. Nil means the report's outcome.
	Verdict func(*verify.Report, contract.Criterion) verify.Outcome
}

// Scored has the seats score each criterion from 1 to 10, and each must reach
// its threshold. The author has a first try and three retries; then the loop fails.
func Scored() Preset {
	return Preset{Name: "scored", Gate: scoredGate, Tries: 4, Ending: FailWithReport, Negotiates: true}
}

// Reverify has the seats attack the claims and the contract's criteria, or hunt
// if there are none. The author has a first try and three retries; then a person is asked.
func Reverify() Preset {
	return Preset{Name: "reverify", Gate: reverifyGate, Tries: 4, Ending: AskPerson}
}

// Critics makes each seat but the witnesses a critic, strict unless it has a Veto
// of its own. A criterion belongs to the critic that it names, or else to the
// first. The author has six tries; then a person is asked.
func Critics() Preset {
	return Preset{Name: "critics", Gate: criticsGate, Tries: 6, Ending: AskPerson, Negotiates: true}
}

// PresetNamed returns the built-in preset with that name.
func PresetNamed(name string) (Preset, error) {
	for _, p := range []Preset{Scored(), Reverify(), Critics()} {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
	}
	return Preset{}, fmt.Errorf("unknown preset %q: use scored, reverify or critics", name)
}
