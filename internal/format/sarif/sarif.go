// Package sarif reads the results in a linter's SARIF 2.1 log.
package sarif

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// A Log is what the tools in a SARIF log found.
type Log struct {
	Results []Result // the open faults: not those that are suppressed, or that pass
	Files   []string // the artifacts that the log lists

	// Warnings are what the tools say of their own work, as that they skipped a
	// file. Most have no Rule, and one about the whole run has no File.
	Warnings []Result
	HasRules bool // some tool lists a rule
}

// A Result is one fault, or one warning.
type Result struct {
	Tool, Rule, Message string
	Level               string // error, warning or note
	File                string // as a path, relative or absolute; empty if it has none
	Line                int
}

type run struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations []struct {
		ExecutionSuccessful                                            *bool
		ToolExecutionNotifications, ToolConfigurationNotifications     []result
		RuleConfigurationOverrides, NotificationConfigurationOverrides []override
	}
	OriginalURIBaseIDs map[string]artifact
	Artifacts          []struct{ Location artifact }
	Results            []result
}

// A component is a tool, or a pack of rules that it loaded.
type component struct {
	Name, GUID           string
	Rules, Notifications []rule
}

// A reference points to a rule, in any of several ways.
type reference struct {
	ID, GUID      string
	Index         *int
	ToolComponent struct {
		Name, GUID string
		Index      *int
	}
}

type override struct {
	Descriptor    reference
	Configuration struct{ Level string }
}

type rule struct {
	ID, GUID             string
	DefaultConfiguration struct{ Level string }
	MessageStrings       map[string]struct{ Text string }
}

// A result is also read from a notification.
type result struct {
	RuleID, Level, Kind, BaselineState string
	RuleIndex                          *int
	Rule, Descriptor                   reference // of a result, and of a notification
	Message                            struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	Suppressions []suppression
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation artifact
			Region           struct{ StartLine int }
		}
	}
}

type suppression struct{ Status string }

type artifact struct {
	URI, URIBaseID string
	Index          *int
}

var objectStart = regexp.MustCompile(`(?m)^\{`)

// Read reads every SARIF log in data, ignoring the text around them. No log, a
// damaged one, and one whose tool says that it failed are errors.
func Read(data []byte) (Log, error) {
	var log Log
	unreadable := textenc.Check(data)
	runs := 0
	for data = textenc.UTF8(data); ; {
		data = bytes.TrimSpace(data)
		start := objectStart.FindIndex(data)
		if start == nil {
			break
		}
		data = data[start[0]:]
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
		runs += len(doc.Runs)
		data = data[dec.InputOffset():]
	}
	if runs == 0 {
		return Log{}, errors.Join(errors.New("no SARIF log with a run in it was printed"), unreadable)
	}
	return log, nil
}

var fileScheme = regexp.MustCompile(`^file:(//(localhost)?)?(/([A-Za-z]:))?`)

func (r run) path(a artifact) string {
	if listed, ok := at(r.Artifacts, a.Index); ok && a.URI == "" {
		a = listed.Location
	}
	uri := a.URI
	for range len(r.OriginalURIBaseIDs) { // a base may have a base
		a = r.OriginalURIBaseIDs[a.URIBaseID]
		if a.URI == "" || uri == "" || fileScheme.MatchString(uri) || path.IsAbs(uri) {
			break
		}
		uri = strings.TrimSuffix(a.URI, "/") + "/" + uri
	}
	if plain, err := url.PathUnescape(uri); err == nil {
		uri = plain
	}
	return strings.ReplaceAll(fileScheme.ReplaceAllString(uri, "$4"), `\`, "/")
}
