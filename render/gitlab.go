package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// GitLab writes a Code Quality report, with the same problems as [SARIF]. A job
// declares the file under artifacts:reports:codequality, and needs no token.
type GitLab struct{}

type gitlabIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// Render implements [verify.Renderer].
func (GitLab) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	issues := []gitlabIssue{}
	taken := map[string]bool{}
	fallback := firstChange(r)
	for i, it := range problems(r) {
		issue := gitlabIssue{
			Description: it.plainMessage(), Check: ruleID(it),
			Fingerprint: it.Fingerprint, Severity: gitlabSeverity(r, it),
		}
		// GitLab shows equal fingerprints once, and hides those that the target branch has too.
		if it.isVerdict() {
			issue.Fingerprint = match.Digest(it.Rule + r.Head + it.Evidence)
		} else if issue.Fingerprint == "" || taken[issue.Fingerprint] {
			issue.Fingerprint = match.Digest(fmt.Sprint(issue.Fingerprint, i))
		}
		taken[issue.Fingerprint] = true
		at := spotOf(it, fallback)
		issue.Location.Path = cmp.Or(at.printedPath(), ".")
		issue.Location.Lines.Begin = max(at.line, 1)
		issues = append(issues, issue)
	}
	return inert.WriteJSON(w, issues)
}

func gitlabSeverity(r *verify.Report, it item) string {
	switch level := grade(r, it); {
	case level == "note":
		return "minor"
	case level == "warning":
		return "major"
	case it.Severity == panel.Critical:
		return "blocker"
	}
	return "critical"
}
