package probe

import "cmp"

// A Status is the answer of one check. The zero value is not a pass.
type Status string

// The three answers.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Unknown means that the check could not be made. It never counts as a pass.
	Unknown Status = "unknown"
)

// A Check is an answer with the facts that it rests on.
type Check struct {
	Status Status `json:"status"`
	// Evidence is text for people, and may run over several lines. Its wording
	// may change between releases.
	Evidence string `json:"evidence"`
}

// Levels holds a criterion's four checks. Those after the first that did not
// pass were not run, and are nil.
type Levels struct {
	Exists      *Check `json:"exists"`
	Substantive *Check `json:"substantive"`
	Wired       *Check `json:"wired"`
	Functional  *Check `json:"functional"`
}

// A Level is one of the four checks with its name.
type Level struct {
	// Name is "exists", "substantive", "wired" or "functional".
	Name string
	// Check is nil if the level was not run.
	Check *Check
}

// List returns the four levels in the order in which they run.
func (l Levels) List() []Level {
	return []Level{
		{"exists", l.Exists}, {"substantive", l.Substantive}, {"wired", l.Wired}, {"functional", l.Functional},
	}
}

// A CriterionResult says how far one criterion got.
type CriterionResult struct {
	// ID is the criterion's name.
	ID       string `json:"id"`
	AllGreen bool   `json:"allGreen"`
	Levels   Levels `json:"levels"`
}

// Status returns Pass if all four levels passed, Fail if one failed, and
// otherwise Unknown.
func (c CriterionResult) Status() Status {
	status := Pass
	for _, level := range c.Levels.List() {
		status = worse(status, cmp.Or(level.Check, &Check{Status: Unknown}).Status)
	}
	return status
}

// An InvariantResult says whether one invariant held.
type InvariantResult struct {
	// Invariant is the key in the contract.
	Invariant string `json:"invariant"`
	Status    Status `json:"status"`
	Evidence  string `json:"evidence"`
	// Warning says, for an unknown status, what would make the check possible.
	Warning string `json:"warning"`
}

// A Result is what a probe found. It is plain data, and its JSON encoding is
// the file verify-result.json.
type Result struct {
	Criteria   []CriterionResult `json:"criteria"`
	Invariants []InvariantResult `json:"invariants"`
	AllGreen   bool              `json:"allGreen"`
}

// Status returns Fail if any level or invariant failed, else Unknown if any
// could not be checked or nothing was checked at all, else Pass.
func (r *Result) Status() Status {
	if r == nil || len(r.Criteria)+len(r.Invariants) == 0 {
		return Unknown
	}
	status := Pass
	for _, c := range r.Criteria {
		status = worse(status, c.Status())
	}
	for _, v := range r.Invariants {
		status = worse(status, v.Status)
	}
	return status
}

func worse(a, b Status) Status {
	switch {
	case a == Fail || b == Fail:
		return Fail
	case a == Pass && b == Pass:
		return Pass
	}
	return Unknown
}
