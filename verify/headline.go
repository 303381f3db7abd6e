package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

func (c *adjudication) headline() string {
	r := c.report
	headline := r.verdict(c.Terms.FailOn)
	moves := slice.Map(r.Calibration, func(row Calibration) string {
		return fmt.Sprintf("%s from %s to %s", row.ID, row.Claimed, row.Corrected)
	})
	if len(moves) > 0 {
		headline = "Severity corrected: " + some(moves) + ". " + headline
	}
	if summary := r.Account.String(); r.Outcome == Pass && summary != "" {
		headline += " " + summary
	}
	if r.Outcome == Pass && len(c.voters)+len(c.critics) == 0 {
		headline += " Only tools examined the change; its logic was not reviewed."
	}
	return headline
}

// verdict is the sentence that gives the outcome. failOn is zero where it is not known.
func (r *Report) verdict(failOn panel.Level) string {
	switch r.Outcome {
	case Pass:
		return "Passed with " + r.counts(failOn) + "."
	case Fail:
		return "Failed with " + r.counts(failOn) + "."
	}
	first, _, _ := strings.Cut(r.Reasons[0], "\n")
	if len(r.Causes) > 0 && r.Causes[0].Kind == NeedsPerson {
		first = strings.TrimSuffix(r.Causes[0].Detail, ".") + "; a person must look" // its id would only be noise
	}
	return "Not decided: " + strings.TrimSuffix(first, ".") + "."
}

// counts sums up the lists.
func (r *Report) counts(failOn panel.Level) string {
	var parts []string
	add := func(n int, one, many string) {
		if n > 0 {
			parts = append(parts, say.Plural(n, one, many))
		}
	}
	met := slice.Count(r.Scores, Rating.Passed)
	add(len(r.FailedClaims), "refuted claim", "refuted claims")
	add(len(r.HeldClaims), "claim that held", "claims that held")
	add(slice.Count(r.Critics, func(c Critic) bool { return c.Verdict == Fail }), "veto", "vetoes")
	add(slice.Count(r.Causes, func(c Cause) bool { return c.Kind == CheckFailed }), "failed check", "failed checks")
	add(len(r.Scores)-met, "criterion not met", "criteria not met")
	add(met, "criterion met", "criteria met")
	advice := slice.Filter(r.Confirmed, func(e Entry) bool { return e.Advice })
	qualifier := " below " + failOn.String()
	if slices.ContainsFunc(advice, func(e Entry) bool { return e.Severity >= failOn }) {
		qualifier = " as advice"
	}
	add(len(r.Confirmed)-len(advice), "confirmed defect", "confirmed defects")
	add(len(advice), "confirmed defect"+qualifier, "confirmed defects"+qualifier)
	if len(parts) == 0 {
		parts = append(parts, "no confirmed defect")
	}
	fromTools := slice.Count(r.Unconfirmed, func(e Entry) bool { return e.Witness })
	notes := slice.Filter(r.Unconfirmed, Entry.IsNote)
	toRead := slice.Count(notes, func(e Entry) bool { return e.Severity >= panel.Medium })
	add(fromTools-len(notes), "question for a person", "questions for a person")
	add(toRead, "note to read", "notes to read")
	add(len(r.Unconfirmed)-fromTools, "unconfirmed finding", "unconfirmed findings")
	add(len(notes)-toRead, "minor note", "minor notes")
	add(len(r.Waived), "waived finding", "waived findings")
	return strings.Join(parts, ", ")
}
