package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// A Threshold is the least severity that fails a review, such as
// Threshold(panel.High), or [Never]. Zero is "not given". As text it is its name.
type Threshold panel.Level

// Never is the threshold that no finding reaches.
const Never = Threshold(panel.Critical + 1)

func (t Threshold) String() string {
	if t == Never {
		return "never"
	}
	return panel.Level(t).String()
}

// MarshalText returns the threshold's name.
func (t Threshold) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a threshold's name, in any letter case.
func (t *Threshold) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), Never.String()) {
		*t = Never
	} else if (*panel.Level)(t).UnmarshalText(text) != nil {
		return fmt.Errorf("unknown threshold %q: use low, medium, high, critical or never", text)
	}
	return nil
}

// ByOrigin gives each [panel.Origin] a threshold of its own. Where one is zero, FailOn holds.
type ByOrigin struct {
	Regression  Threshold `json:"regression,omitempty"`
	New         Threshold `json:"new,omitempty"`
	PreExisting Threshold `json:"pre-existing,omitempty"`

	// Unknown is for a voter's finding with no origin. What a witness proves goes by FailOn.
	Unknown Threshold `json:"unknown,omitempty"`
}

// OnlyNever returns b without its severities, so that FailOn holds for every origin that can fail.
func (b ByOrigin) OnlyNever() ByOrigin {
	for _, t := range []*Threshold{&b.Regression, &b.New, &b.PreExisting, &b.Unknown} {
		if *t != Never {
			*t = 0
		}
	}
	return b
}

func (b ByOrigin) of(e Entry) Threshold {
	switch {
	case e.Origin == panel.OriginRegression:
		return b.Regression
	case e.Origin == panel.OriginNew:
		return b.New
	case e.Origin == panel.OriginPreExisting:
		return b.PreExisting
	case e.Witness:
		return 0
	}
	return b.Unknown
}

func (b ByOrigin) validate() error {
	for _, t := range []Threshold{b.Regression, b.New, b.PreExisting, b.Unknown} {
		if t < 0 || t > Never {
			return fmt.Errorf("FailOnByOrigin holds %v: use a level from Low to Critical, or Never", t)
		}
	}
	return nil
}

// A PathRule gives some files terms of their own. What it leaves zero stays as
// the [Terms] and the rules before it have it.
type PathRule struct {
	Paths []string // globs as in .gitignore

	// FailOn takes the place of each threshold so far, but for an origin's Never.
	FailOn         Threshold
	FailOnByOrigin ByOrigin
	Actions        map[string]Action
}

func (r PathRule) validate() error {
	for rule, action := range r.Actions {
		if !slices.Contains(actions, action) {
			return fmt.Errorf("rule %s has the unknown action %q: use fail, escalate, note or off", rule, action)
		}
	}
	if r.FailOn < 0 || r.FailOn > Never {
		return fmt.Errorf("a path rule's FailOn is %v: use a level from Low to Critical, or Never", r.FailOn)
	}
	return cmp.Or(r.FailOnByOrigin.validate(), glob.Validate(r.Paths))
}

// actions are ordered from the mildest.
var actions = []Action{ActionOff, ActionNote, ActionEscalate, ActionFail}

// rulesFor returns the rules that hold for a file, the most general first.
func (t Terms) rulesFor(file string) []PathRule {
	general := PathRule{
		FailOn: Threshold(cmp.Or(t.FailOn, panel.Low)), FailOnByOrigin: t.FailOnByOrigin, Actions: t.Actions,
	}
	own := slice.Filter(t.PathRules, func(rule PathRule) bool { return glob.Match(rule.Paths, file) })
	return append([]PathRule{general}, own...)
}

// pathsOf returns the path of a file, and any that it had in the base. The
// stricter rule holds, so that a change cannot move code out of a rule's reach.
func (h Hearing) pathsOf(file string) []string {
	for _, f := range h.Subject.Files {
		if f.Path == file && f.OldPath != "" {
			return []string{file, f.OldPath}
		}
	}
	return []string{file}
}

// failOn returns the least severity at which e fails the review. It is above Critical for never.
func (h Hearing) failOn(e Entry) panel.Level {
	least := Never
	for _, file := range h.pathsOf(e.File) {
		var general, own Threshold
		for _, rule := range h.Terms.rulesFor(file) {
			if rule.FailOn != 0 && own != Never {
				own = 0
			}
			general = cmp.Or(rule.FailOn, general)
			own = cmp.Or(rule.FailOnByOrigin.of(e), own)
		}
		least = min(least, cmp.Or(own, general))
		if e.Origin == panel.OriginPreExisting && h.claimsToMend(e.Finding) {
			least = min(least, general)
		}
	}
	return panel.Level(least)
}

// actionOn returns what a witness's finding leads to, given what the witness says.
func (h Hearing) actionOn(f panel.Finding, usual Action) Action {
	strictest := 0
	for _, file := range h.pathsOf(f.File) {
		action := usual
		for _, rule := range h.Terms.rulesFor(file) {
			action = cmp.Or(rule.Actions[f.Rule], action)
		}
		strictest = max(strictest, slices.Index(actions, action))
	}
	return actions[strictest]
}

var (
	mending    = regexp.MustCompile(`(?i)\b((bug|hot)?fix|mend|repair)(e?s|ed|ing)?\b`)
	identifier = regexp.MustCompile(`[\pL\pN_]+`)
)

// claimsToMend reports whether the change may have set out to mend f.
func (h Hearing) claimsToMend(f panel.Finding) bool {
	function := f.Function[strings.LastIndex(f.Function, ".")+1:]
	named := slices.Contains(identifier.FindAllString(h.Subject.Description, -1), function)
	return f.Promised || h.Subject.Fixes || named && mending.MatchString(h.Subject.Description)
}
