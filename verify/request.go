package verify

import (
	"io/fs"

	"github.com/crossexam/crossexam/panel"
)

// A Request names what to review. The zero value hunts for defects in the
// current directory's working tree, against its default branch.
type Request struct {
	Dir string // any directory of the repository; empty means the current one

	// Base is a revision, and stands for its merge base with the head. Empty
	// means the default branch, or where that leaves no change, the last commit's parent.
	Base string

	// Head is a revision. Empty means the working tree: staged, unstaged and
	// untracked files.
	Head string

	// Staged makes the head what git commit would record now, also from inside a
	// hook. An empty Base then means HEAD.
	Staged bool

	// Patch, if not nil, is the change: a diff that applies to Base, or to HEAD.
	Patch []byte

	// Files, relative to Dir, are reviewed whole: a report, an analysis, a plan.
	// With no Base, Head or Patch they are the only subject, and git is not needed.
	Files []string

	Description string // one line; empty means the commit's subject, never its body

	Claims     []string        // make the task refute; nil for a hunt, since an empty list is refused
	Candidates []panel.Finding // make the task check

	// MustPass names tests, such as "TestEmpty" or "TestParse/nil", that must be
	// declared, run and pass on the head.
	MustPass []string

	// Fixes says that the change mends a defect. It then fails unless some test
	// fails on the base and passes on the head.
	Fixes bool

	// Preserves says that the change is meant to keep all behaviour as it is, as
	// a refactoring is. Any difference that is found then fails the review.
	Preserves bool

	// Since is the report of an earlier review of this change. Its findings' tests
	// are run again, and [Report.Followup] says what became of each. It is
	// untrusted: it can stand in the way of a pass, and never helps to one.
	Since *Report

	Facts []panel.Fact // commands, inputs, the failure first seen; never the author's reasoning
	Rules []panel.Fact // added to those in the base's .claude/rules

	Notes []string // for the report

	// Outputs are files, relative to Dir, that the caller writes reports to. What
	// an earlier run left there is no part of a change in the working tree.
	Outputs []string

	Exclude []string // globs for files that need no review
	Carry   []string // globs for ignored files that the trees need, such as a built asset

	// Setup is a shell line run first in a private copy of each tree, such as
	// "npm ci". It runs with the caller's rights, outside any sandbox.
	Setup string

	MaxDiff int // bytes; zero means 64 MiB

	// Configure, if set, is called once the base is known, and may change the
	// fields from Description to MaxDiff, but for Outputs. It is given the files that
	// the change cannot have touched: the base, and any untracked .claude/*.local.md.
	// Claims and candidates that it sets are put to the seats; see [Snapshot.Task].
	Configure func(trusted fs.FS, req *Request) error

	// CheckSettings, if set, reports what is wrong with the settings that Configure
	// would find in a tree. It is given the base and the untrusted head, and must
	// act on neither. A change that breaks the settings does not pass. Nor does one
	// that mends them: it is reviewed as if the base had none, for a person to judge.
	CheckSettings func(tree fs.FS) error
}

// Task returns the task that the request's claims or candidates imply.
func (r Request) Task() panel.Task {
	return panel.Task{Claims: r.Claims, Candidates: r.Candidates}
}
