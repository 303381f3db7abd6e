package render

import (
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/history"
)

// Rounds saves reviews in a repository, one document a run.
//
// Deprecated: Use [history.Rounds], with [Markdown.Document].
type Rounds struct {
	Dir       string // the top of the repository; empty means the current directory
	Milestone string // empty means none
	Hide      Hide   // for the document
}

// Validate is [history.Rounds.Validate].
func (s Rounds) Validate() error { return history.Rounds{Milestone: s.Milestone}.Validate() }

// Save is [history.Rounds.Save], with a [Markdown] document.
func (s Rounds) Save(r *verify.Report) (path string, err error) {
	document := Markdown{Milestone: s.Milestone, Hide: s.Hide}.Document
	return history.Rounds{Dir: s.Dir, Milestone: s.Milestone}.Save(r, document)
}
