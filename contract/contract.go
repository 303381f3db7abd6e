package contract

import (
	"encoding/json"
	"maps"
)

// MinThreshold is the lowest score, out of 10, that can count as "met". It is
// also the threshold of a criterion that sets none.
const MinThreshold = 7

// A Contract says, before the work starts, what will count as done.
// Its JSON encoding is a contract file that [Parse] reads back.
type Contract struct {
	// Feature names the work in one line.
	Feature string `json:"feature" alt:"goal"`
	// Language is the language of the code. Empty means Go, the only language
	// whose slots can be probed without a command.
	Language   string      `json:"language,omitempty"`
	Criteria   []Criterion `json:"criteria"`
	Invariants Invariants  `json:"invariants,omitzero"`
}

// A Criterion is one checkable statement about the finished work.
//
// It has all four slots or none. One with none can be scored by an evaluator,
// but never passes a probe.
type Criterion struct {
	// Name is unique in its contract.
	Name        string `json:"name" alt:"id"`
	Description string `json:"description" alt:"statement"`
	// Threshold is the score that the criterion must reach, from 7 to 10.
	// Zero means [MinThreshold].
	Threshold int `json:"threshold,omitempty"`
	// Critic names the critic that answers for the criterion, such as "code",
	// "security" or "domain". Empty leaves the choice to whoever seats them.
	Critic string `json:"critic,omitempty"`

	Exists      *Exists      `json:"exists,omitempty"`
	Substantive *Substantive `json:"substantive,omitempty"`
	Wired       *Wired       `json:"wired,omitempty"`
	Functional  *Functional  `json:"functional,omitempty"`
}

// PassMark returns the score that c must reach: its Threshold, and never less
// than [MinThreshold].
func (c Criterion) PassMark() int { return max(c.Threshold, MinThreshold) }

// HasSlots reports whether c has any slot, and so asks to be probed.
func (c Criterion) HasSlots() bool {
	return c.Exists != nil || c.Substantive != nil || c.Wired != nil || c.Functional != nil
}

// Extra holds keys that this package does not know, with their values as JSON.
// They are kept so that a demand which nobody can check is reported as unknown
// instead of being dropped.
type Extra map[string]json.RawMessage

// Exists asks that files are there and that symbols are declared in them.
type Exists struct {
	// Files are slash-separated paths of files or package directories, relative
	// to the root of the tree. With none, the symbols may be declared anywhere.
	Files []string `json:"paths,omitempty" alt:"file,files,path"`
	// Symbols are declared names. A method is written "Type.Method", and any
	// name may be qualified by its package: "cart.Total".
	Symbols []string `json:"symbols,omitempty" alt:"symbol"`
	// Signature, if set, is the type that the one symbol must have, such as
	// "func(string) error". Parameter names do not matter.
	Signature string `json:"signature,omitempty"`
	// Command is a shell line whose exit code decides the level in place of
	// the other fields. The other slots have the same field.
	Command   string `json:"command,omitempty"`
	Unchecked Extra  `json:"unchecked,omitempty" alt:"*"`
}

// Substantive asks that the symbols named under [Exists] really do the work.
type Substantive struct {
	// Imports are the packages that the inputs refer to.
	Imports []string `json:"imports,omitempty"`
	// Inputs drive the symbols. With none, their package's tests do.
	Inputs []Input `json:"inputs,omitempty"`
	// MustImplement lists effects that must each occur on some input: "error",
	// "panic", "calls:SYMBOL", "writes:GLOB", "stdout:REGEXP" or
	// "stderr:REGEXP". Anything else is prose, which needs a judge.
	MustImplement []string `json:"must_implement,omitempty"`
	// MustNot lists effects that must occur on no input.
	MustNot []string `json:"must_not,omitempty"`
	// Branches are pieces of source text that must be in a symbol and must run.
	Branches []string `json:"branches,omitempty"`
	// CoverageMin is the share, from 0 to 1, of each symbol's statements that
	// must run. Zero asks only that the symbol runs.
	CoverageMin float64 `json:"coverage_min,omitempty"`
	Command     string  `json:"command,omitempty"`
	Unchecked   Extra   `json:"unchecked,omitempty" alt:"*"`
}

// An Input is Go source that runs inside the symbol's package, in a process of
// its own and an empty directory.
type Input struct {
	// Setup holds statements that run first. What they do is not counted as
	// the symbol's effects or coverage.
	Setup string `json:"setup,omitempty"`
	// Call is the expression to evaluate.
	Call string `json:"call"`
	// Want, if set, is an expression that the first result must equal.
	Want string `json:"want,omitempty"`
}

// Wired asks that a path of calls leads from an entry point to each symbol.
type Wired struct {
	// EntryPoint is a file, a package directory or "FILE:FUNCTION". A file or a
	// directory means its main function, or else its exported functions.
	EntryPoint string `json:"entry_point,omitempty"`
	// Symbols must each be reached. Empty means those under [Exists].
	Symbols []string `json:"symbols,omitempty" alt:"reachable_symbols,symbol"`
	// CallSite, if set, says where the call must lie.
	CallSite  *CallSite `json:"call_site,omitempty"`
	Command   string    `json:"command,omitempty"`
	Unchecked Extra     `json:"unchecked,omitempty" alt:"*"`
}

// A CallSite is the place where a call must lie.
type CallSite struct {
	File string `json:"file"`
	// Lines holds the first and the last line. Zero means the whole file.
	Lines [2]int `json:"line_range,omitzero"`
	// Symbol is what must be called there. Empty means each wired symbol.
	Symbol string `json:"must_contain_symbol,omitempty" alt:"symbol"`
}

// Functional asks that a test runner succeeds and that named tests pass.
type Functional struct {
	// Runner is "go test", with or without flags, or the shell line of a runner
	// that prints TAP or JUnit XML. Empty means "go test".
	Runner string `json:"runner,omitempty"`
	// Target follows the runner on its command line. For "go test", empty
	// means "./...".
	Target string `json:"target,omitempty"`
	// Report is the TAP or JUnit XML file that the runner writes. Empty means
	// that the runner prints its report.
	Report string `json:"report,omitempty"`
	// ExitCode is the status that the runner must exit with.
	ExitCode int `json:"exit_code,omitempty"`
	// MustPass names tests that must run and pass. With none, some test must.
	MustPass  []string `json:"must_pass,omitempty"`
	Command   string   `json:"command,omitempty"`
	Unchecked Extra    `json:"unchecked,omitempty" alt:"*"`
}

// Invariants must hold for the change as a whole. The zero value asks nothing.
type Invariants struct {
	// NoNewDependencies forbids requiring a module that the base did not.
	NoNewDependencies bool `json:"no_new_dependencies,omitempty"`
	// PublicAPIUnchanged names declarations whose types must stay as they are
	// in the base. "*" stands for all that other modules can import.
	PublicAPIUnchanged []string `json:"public_api_unchanged,omitempty"`
	// NoSecretPatterns are regular expressions that no added line, and no
	// captured tool output, may match. "*" stands for credentials of well-known
	// shapes.
	NoSecretPatterns []string `json:"no_secret_patterns,omitempty"`
	// NewCodeCoverage is the share, from 0 to 1, of added statements that the
	// tests must run. In a file it is coverage.new_code_minimum.
	NewCodeCoverage float64 `json:"-" alt:"coverage.new_code_minimum"`
	// Custom holds every other key. Each needs a check from the caller of the
	// probe, and is unknown without one.
	Custom Extra `json:"-" alt:"*"`
}

// MarshalJSON writes the invariants as a contract file spells them.
func (v Invariants) MarshalJSON() ([]byte, error) {
	type plain Invariants
	type coverage struct {
		Minimum float64 `json:"new_code_minimum"`
	}
	known, err := json.Marshal(struct {
		plain
		Coverage coverage `json:"coverage,omitzero"`
	}{plain(v), coverage{v.NewCodeCoverage}})
	if err != nil || len(v.Custom) == 0 {
		return known, err
	}
	all := maps.Clone(v.Custom)
	if err := json.Unmarshal(known, &all); err != nil {
		return nil, err
	}
	return json.Marshal(all)
}
