// Package sarif reads the results in a linter's SARIF 2.1 log.
package sarif

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// A Log is what the tools in a SARIF log found.
type Log struct {
	Results []Result // the open faults: not those that are suppressed, or that pass
	Files   []string // the artifacts that the log lists
}

// A Result is one fault.
type Result struct {
	Tool, Rule, Message string
	Level               string // error, warning or note
	File                string // as a path, relative or absolute; empty if it has none
	Line                int
}

type run struct {
	Tool struct {
		Driver struct {
			Name  string
			Rules []rule
		}
	}
	Invocations []struct {
		ExecutionSuccessful                                        *bool
		ToolExecutionNotifications, ToolConfigurationNotifications []result
	}
	OriginalURIBaseIDs map[string]artifact
	Artifacts          []struct{ Location artifact }
	Results            []result
}

type rule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	MessageStrings       map[string]struct{ Text string }
}

type result struct {
	RuleID, Level, Kind, BaselineState string
	RuleIndex                          *int
	Rule                               struct{ ID string }
	Message                            struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	Suppressions []struct{ Status string }
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation artifact
			Region           struct{ StartLine int }
		}
	}
}

type artifact struct {
	URI, URIBaseID string
	Index          *int
}

var objectStart = regexp.MustCompile(`(?m)^\{`)

// Read reads every SARIF log in data, ignoring the text around them. No log, a
// damaged one, and one whose tool says that it failed are errors.
func Read(data []byte) (Log, error) {
	var log Log
	runs := 0
	for data = textenc.UTF8(data); ; {
		data = bytes.TrimSpace(data)
		at := objectStart.FindIndex(data)
		if at == nil {
			break
		}
		data = data[at[0]:]
		var doc struct{ Runs []run }
		dec := json.NewDecoder(bytes.NewReader(data))
		if err := dec.Decode(&doc); err != nil && bytes.Contains(data, []byte(`"runs"`)) {
			return Log{}, fmt.Errorf("damaged SARIF: %w", err)
		} else if err != nil {
			break
		}
		for _, r := range doc.Runs {
			if err := r.addTo(&log); err != nil {
				return Log{}, err
			}
		}
		runs, data = runs+len(doc.Runs), data[dec.InputOffset():]
	}
	if runs == 0 {
		return Log{}, errors.New("no SARIF log with a run in it was printed")
	}
	return log, nil
}

func (r run) addTo(log *Log) error {
	if err := r.failure(); err != nil {
		return err
	}
	for _, a := range r.Artifacts {
		log.Files = append(log.Files, r.path(a.Location))
	}
	for _, res := range r.Results {
		rule := r.ruleOf(res)
		out := Result{Tool: r.Tool.Driver.Name, Rule: rule.ID, Level: cmp.Or(res.Level, rule.DefaultConfiguration.Level, "warning")}
		if !res.open() || out.Level == "none" {
			continue
		}
		out.Message = cmp.Or(res.Message.Text, rule.MessageStrings[res.Message.ID].Text, res.Message.Markdown, rule.ID, "no message")
		var pairs []string
		for i, arg := range res.Message.Arguments {
			pairs = append(pairs, fmt.Sprintf("{%d}", i), arg)
		}
		out.Message = strings.NewReplacer(pairs...).Replace(out.Message)
		if len(res.Locations) > 0 {
			at := res.Locations[0].PhysicalLocation
			out.File, out.Line = r.path(at.ArtifactLocation), max(at.Region.StartLine, 0)
		}
		log.Results = append(log.Results, out)
	}
	return nil
}

// failure returns an error if the run says that it is incomplete.
func (r run) failure() error {
	name, succeeded := cmp.Or(r.Tool.Driver.Name, "the tool"), false
	for _, call := range r.Invocations {
		notices := slices.Concat(call.ToolExecutionNotifications, call.ToolConfigurationNotifications)
		if i := slices.IndexFunc(notices, func(n result) bool { return n.Level == "error" }); i >= 0 {
			return fmt.Errorf("%s reports that it failed: %s", name, textenc.Clip(notices[i].Message.Text, 500))
		}
		if call.ExecutionSuccessful != nil && !*call.ExecutionSuccessful {
			return fmt.Errorf("%s reports that it failed", name)
		}
		succeeded = call.ExecutionSuccessful != nil
	}
	if r.Results == nil && !succeeded {
		return fmt.Errorf("the SARIF of %s has no list of results, which means that it did not finish", name)
	}
	return nil
}

func (res result) open() bool {
	suppressed := slices.ContainsFunc(res.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" })
	return !suppressed && res.BaselineState != "absent" && !slices.Contains([]string{"pass", "notApplicable", "informational"}, res.Kind)
}

func (r run) ruleOf(res result) rule {
	id, rules := cmp.Or(res.RuleID, res.Rule.ID), r.Tool.Driver.Rules
	if i := res.RuleIndex; i != nil && 0 <= *i && *i < len(rules) && (id == "" || id == rules[*i].ID) {
		return rules[*i]
	}
	if i := slices.IndexFunc(rules, func(known rule) bool { return known.ID == id }); i >= 0 {
		return rules[i]
	}
	return rule{ID: id}
}

var fileScheme = regexp.MustCompile(`^file:(//(localhost)?)?(/([A-Za-z]:))?`)

func (r run) path(a artifact) string {
	if i := a.Index; a.URI == "" && i != nil && 0 <= *i && *i < len(r.Artifacts) {
		a = r.Artifacts[*i].Location
	}
	uri := a.URI
	for range len(r.OriginalURIBaseIDs) { // a base may have a base
		if a = r.OriginalURIBaseIDs[a.URIBaseID]; a.URI == "" || uri == "" || fileScheme.MatchString(uri) || path.IsAbs(uri) {
			break
		}
		uri = strings.TrimSuffix(a.URI, "/") + "/" + uri
	}
	if plain, err := url.PathUnescape(uri); err == nil {
		uri = plain
	}
	return strings.ReplaceAll(fileScheme.ReplaceAllString(uri, "$4"), `\`, "/")
}
