// Package render writes a [verify.Report] for people and for programs.
//
// # Choosing a format
//
// Each format is a type whose zero value is ready to use, and [Named] finds one
// by its name on a command line.
//
//	Text      a terminal or a CI log
//	Markdown  the full review, which package history saves in the repository
//	Comment   a pull request: shorter, and capped in size
//	HTML      one self-contained page, with the diff
//	Brief     a coding agent: what to mend, in a few thousand bytes
//	JSON      the whole report, which verify.ReadReport reads back
//	SARIF     code scanning
//	RDJSON    reviewdog
//	JUnit     a CI system's test tab
//	GitHub    annotations from a step of GitHub Actions
//	GitLab    GitLab's Code Quality report
//
// Programs may parse JSON and those after it. The wording and layout of the others
// may change. [FromProbe] lets all of them show the result of a probe. For a bot,
// [Inline] words one finding, and [AnchorIn] says where a forge will accept it.
//
// # What every format keeps to
//
// A review that was not decided never looks clean: where a format has only a
// list of problems, the escalation is one of them.
//
// What seats and the change wrote stays text. It cannot become markup, a link,
// a mention, a terminal escape or a command to a CI runner. [Inert] and
// [InertLine] do the same for a caller's own messages.
package render
