package render

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/verify"
)

// SARIF writes SARIF 2.1.0, for code scanning. Its results are the confirmed
// defects, the failed claims and checks, and what is undecided. Only a pass can
// have none: an escalation is a result under the rule "not-reviewed", and marks
// the invocation as unsuccessful. A waived finding is a suppressed note.
type SARIF struct{}

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  struct {
			Outcome verify.Outcome `json:"outcome"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID    string       `json:"id"`
		Short sarifMessage `json:"shortDescription"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifMessage struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifMessage       `json:"message"`
		Locations    [1]sarifLocation   `json:"locations"`
		Suppressions []sarifSuppression `json:"suppressions"` // SARIF wants it on all results or on none
		Fingerprints struct {
			Own    string `json:"crossexam/v1"`
			GitHub string `json:"primaryLocationLineHash"`
		} `json:"partialFingerprints"`
		Properties struct {
			ID       string `json:"id"`
			Severity string `json:"severity,omitempty"`
		} `json:"properties"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// Render implements [verify.Renderer].
func (SARIF) Render(w io.Writer, r *verify.Report) error {
	if r == nil {
		return errNoReport
	}
	// GitHub refuses a whole file for one null list.
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{invocation(r)}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules, run.Properties.Outcome = "crossexam", []sarifRule{}, r.Outcome
	fallback := firstChange(r)
	for _, it := range problems(r) {
		run.Results = append(run.Results, sarifResultOf(it, grade(r, it), spotOf(it, fallback)))
	}
	for _, it := range under("defect", entries(r, r.Waived)) {
		result := sarifResultOf(it, "note", spotOf(it, fallback))
		result.Suppressions = []sarifSuppression{{"external", "accepted", InertLine(it.Note)}}
		run.Results = append(run.Results, result)
	}
	for _, result := range run.Results {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == result.RuleID }) {
			description := sarifMessage{Text: capital(strings.ReplaceAll(result.RuleID, "-", " "))}
			driver.Rules = append(driver.Rules, sarifRule{result.RuleID, description})
		}
	}
	return inert.WriteJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func invocation(r *verify.Report) sarifInvocation {
	decided := r.Outcome == verify.Pass || r.Outcome == verify.Fail
	level := map[bool]string{true: "note", false: "error"}[decided]
	all := []sarifNotification{notification(level, cmp.Or(r.Headline, result(r.Outcome).Text))}
	for _, gap := range r.Unexamined {
		all = append(all, notification("warning", gap.File+" was not examined: "+gap.Why))
	}
	return sarifInvocation{Successful: decided, Notifications: all}
}

func notification(level, text string) sarifNotification {
	return sarifNotification{level, sarifMessage{Text: sarifText(InertLine(text))}}
}

func sarifResultOf(it item, level string, at spot) sarifResult {
	result := sarifResult{
		RuleID: ruleID(it), Level: level, Message: sarifMessage{sarifText(it.plainMessage()), it.markdownMessage()},
		Suppressions: []sarifSuppression{},
	}
	// GitHub also refuses a result with no location, and a line 0.
	place := &result.Locations[0].Physical
	place.Artifact.URI, place.Region.StartLine = relativeURI(cmp.Or(at.path, ".")), max(at.line, 1)
	result.Fingerprints.Own, result.Fingerprints.GitHub = it.Fingerprint, it.Fingerprint
	result.Properties.ID, result.Properties.Severity = InertLine(it.ID), it.Level()
	return result
}

// sarifText escapes the brackets that make a link even in a plain message.
func sarifText(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
}

func relativeURI(path string) string {
	escaped := strings.Join(slice.Map(strings.Split(path, "/"), url.PathEscape), "/")
	return strings.ReplaceAll(escaped, ":", "%3A") // a colon would end a scheme
}
