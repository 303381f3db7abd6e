package panel

import (
	"io/fs"

	"github.com/crossexam/crossexam/contract"
)

// A Subject is the thing under review, as plain data. By design it has no
// place for the author's reasoning.
type Subject struct {
	Description string `json:"description,omitempty"` // one line on what the change is for
	Base        string `json:"base,omitempty"`        // commit ids, where there are any
	Head        string `json:"head,omitempty"`
	Files       []File `json:"files,omitempty"` // sorted by path
	Rules       []Fact `json:"rules,omitempty"` // the project's rules, from the base
	Facts       []Fact `json:"facts,omitempty"` // what the caller packed: commands, inputs, the failure first seen

	// MustPass names tests that must be declared, run and pass on the head.
	MustPass []string `json:"must_pass,omitempty"`

	// Fixes says that the change mends a defect, which some test must then show.
	Fixes bool `json:"fixes,omitempty"`

	// Preserves says that the change is meant to keep all behaviour as it is.
	Preserves bool `json:"preserves,omitempty"`
}

// A Fact is a named piece of text that seats are given.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A File is one changed file.
type File struct {
	Path    string `json:"path"`               // slash-separated, from the tree's root
	OldPath string `json:"old_path,omitempty"` // its path in the base; empty for a new file
	Deleted bool   `json:"deleted,omitempty"`
	Whole   bool   `json:"whole,omitempty"` // under review as it stands, not as a change; Patch adds every line
	Mode    string `json:"mode,omitempty"`  // a change of mode, such as "file to executable"

	// Exempt says why the file need not be examined for a pass: "docs",
	// "settings", "data", "binary", "submodule", "lock file", "generated" or
	// "excluded". It is empty for source code.
	Exempt string `json:"exempt,omitempty"`

	Patch   string `json:"patch,omitempty"` // unified diff hunks, with no file header
	Added   int    `json:"added"`           // lines
	Removed int    `json:"removed"`
}

// A Gap is a changed file that was not examined.
type Gap struct {
	File string `json:"file"`
	Why  string `json:"why"`
}

// Trees are the files before and after the change. They are read-only, safe
// for concurrent use, and nil where no tree is at hand.
type Trees struct{ Base, Head fs.FS }

// A Task is the question put to the seats. At most one of its lists is set;
// the zero Task is a hunt.
type Task struct {
	Claims     []string             `json:"claims,omitempty"`
	Separately bool                 `json:"separately,omitempty"` // one call a claim, not one for all
	Candidates []Finding            `json:"candidates,omitempty"`
	Criteria   []contract.Criterion `json:"criteria,omitempty"`
}

// Hunt asks the seats to find defects.
func Hunt() Task { return Task{} }

// Refute asks the seats to break each claim. A panel refuses it with none, as it
// does an empty Check or Rate, so that a list that failed to load cannot pass as a hunt.
func Refute(claims ...string) Task { return Task{Claims: append([]string{}, claims...)} }

// Check asks the seats to rule on an earlier reviewer's findings.
func Check(candidates ...Finding) Task { return Task{Candidates: append([]Finding{}, candidates...)} }

// Rate asks the seats to score each criterion from 1 to 10.
func Rate(criteria ...contract.Criterion) Task {
	return Task{Criteria: append([]contract.Criterion{}, criteria...)}
}

// String names the task: "hunt", "refute", "check" or "score".
func (t Task) String() string {
	switch {
	case len(t.Claims) > 0:
		return "refute"
	case len(t.Candidates) > 0:
		return "check"
	case len(t.Criteria) > 0:
		return "score"
	}
	return "hunt"
}
