package render

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// problems flattens a report for the formats that are only a list. Each item has
// a Rule. The list is never empty unless the report is a pass.
//
// Findings that the panel rejected, and waived ones, are left out: as an
// annotation on a line they would be false alarms.
func problems(r *verify.Report) []item {
	open := slices.DeleteFunc(entries(r, r.Unconfirmed), func(it item) bool { return !it.Undecided })
	all := slices.Concat(
		under("failed-claim", rulings(r, r.FailedClaims, verify.Fail)),
		under("defect", entries(r, r.Confirmed)),
		unmet(r),
		under("undecided-claim", rulings(r, r.UndecidedClaims, verify.Escalate)),
		under("undecided-finding", open))
	reasons := otherReasons(r)
	onlyAdvice := !slices.ContainsFunc(all, func(it item) bool { return !it.Advice })
	explained := r.Outcome == verify.Fail && !onlyAdvice && len(reasons) == 0
	if r.Outcome != verify.Pass && !explained {
		all = append(all, verdict(r, reasons))
	}
	return all
}

func under(rule string, items []item) []item {
	for i := range items {
		items[i].Rule = cmp.Or(items[i].Rule, rule)
	}
	return items
}

// unmet returns the checks of the probe that did not pass.
func unmet(r *verify.Report) (items []item) {
	for _, c := range r.Probe.Outline() {
		if c.Status == probe.Pass {
			continue
		}
		it := item{Fingerprint: match.Digest("contract " + c.Name), Undecided: c.Status != probe.Fail}
		it.Finding = panel.Finding{Rule: "contract", ID: c.Name, Evidence: c.Evidence, Severity: panel.High}
		it.Title = c.Name + " fails at " + c.Level
		if it.Undecided {
			it.Title = c.Name + " could not be checked at " + c.Level
		}
		items = append(items, it)
	}
	return items
}

// verdict is the problem that stands for the outcome itself.
func verdict(r *verify.Report, reasons []string) item {
	f := panel.Finding{Rule: "not-reviewed", Title: "The review was not decided, and needs a person"}
	if r.Outcome == verify.Fail {
		f.Rule, f.Title = "review-failed", "The review failed"
	}
	f.ID = f.Rule
	f.Severity = panel.High
	f.Evidence = cmp.Or(strings.Join(reasons, "\n"), r.Headline)
	for _, b := range r.Seats {
		if b.Status != panel.Answered && b.Status != panel.Skipped {
			f.Evidence += fmt.Sprintf("\n%s is absent: %s", b.Name, b.Error)
		}
	}
	return item{Finding: f, Fingerprint: match.Digest(f.Rule)}
}

func (it item) isVerdict() bool { return it.Rule == "not-reviewed" || it.Rule == "review-failed" }

// grade returns "error", "warning" or "note". No advice is an error, and nothing in a pass.
func grade(r *verify.Report, it item) string {
	switch {
	case it.Severity == panel.Low:
		return "note"
	case it.Severity < panel.High, it.Undecided, it.Advice, r.Outcome == verify.Pass:
		return "warning"
	}
	return "error"
}

// A spot is a relative path and a line. Either may be unknown.
type spot struct {
	path string
	line int
}

// printedPath is the path for a reader that prints it as it is.
func (s spot) printedPath() string {
	return inert.Disarm(strings.ReplaceAll(inert.Visible(s.path), "\n", `\n`))
}

// spotOf returns where to pin an item, or fallback where it names no path in the tree.
func spotOf(it item, fallback spot) spot {
	name := strings.TrimLeft(path.Clean(it.File), "/")
	if name == "" || name == "." || name == ".." || strings.HasPrefix(name, "../") {
		return fallback
	}
	return spot{name, max(it.Line, 0)}
}

// firstChange returns the first added line. What is pinned there is not dropped
// by a tool that shows only the problems on changed lines.
func firstChange(r *verify.Report) spot {
	for _, f := range r.Diff {
		for line := range diff.Lines(f.Patch) {
			if line.Op == '+' {
				return spot{f.Path, line.New}
			}
		}
	}
	if len(r.Files) > 0 {
		return spot{path: r.Files[0]}
	}
	return spot{}
}

// messageChars bounds each part of an annotation; forges refuse long ones.
const messageChars = 1500

func (it item) summary() string {
	if standing := say.Join(" · ", it.Level(), it.Standing()); it.Tally != "" {
		return fmt.Sprintf("%s (%s)", shorten(it.Title, briefChars), standing)
	}
	return shorten(it.Title, briefChars)
}

// briefFields returns the item's case, shortened, and for an undecided item each seat's position.
func (it item) briefFields() []field {
	fields := it.shownFields()
	if it.Undecided {
		stands := slice.Map(it.Positions, func(at position) string {
			return say.Join(": ", at.Seat, at.Vote.Text, shorten(inert.OneLine(at.Evidence), 300))
		})
		fields = appendField(fields, field{"Ruling", it.Note, false}, field{"Seats", strings.Join(stands, "\n"), true})
	}
	return slice.Map(fields, field.shortened)
}

func (f field) shortened() field { return field{f.Label, shorten(f.Text, messageChars), f.Verbatim} }

func (it item) plainMessage() string {
	message := inert.OneLine(it.summary())
	for _, f := range it.briefFields() {
		message += "\n" + f.Label + ": " + strings.Join(lines(f.Text), "\n    ")
	}
	return inert.Disarm(message)
}

func (it item) markdownMessage() string {
	d := new(markdown)
	d.block(prose(it.summary()))
	d.fields(it.briefFields())
	return inert.Disarm(strings.TrimSpace(d.String()))
}

var notPlain = regexp.MustCompile(`[^\w./-]`)

// ruleID keeps a rule's name, which a linter may have chosen, to characters that no reader takes for markup.
func ruleID(it item) string { return notPlain.ReplaceAllString(shorten(it.Rule, 200), "-") }
