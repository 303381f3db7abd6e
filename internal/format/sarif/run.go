package sarif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

func (r run) addTo(log *Log) error {
	if err := r.addNotifications(log); err != nil {
		return err
	}
	for _, a := range r.Artifacts {
		log.Files = append(log.Files, r.path(a.Location))
	}
	for _, c := range r.components() {
		log.HasRules = log.HasRules || len(c.Rules) > 0
	}
	var overrides []override
	for _, call := range r.Invocations {
		overrides = append(overrides, call.RuleConfigurationOverrides...)
	}
	for _, res := range r.Results {
		res.Rule.ID = cmp.Or(res.RuleID, res.Rule.ID)
		res.Rule.Index = cmp.Or(res.Rule.Index, res.RuleIndex)
		out := r.read(res, r.configured(res.Rule, overrides, func(c component) []rule { return c.Rules }))
		if res.open() && out.Level != "none" {
			log.Results = append(log.Results, out)
		}
	}
	return nil
}

// addNotifications keeps the tool's warnings, and returns an error if the run says that it is incomplete.
func (r run) addNotifications(log *Log) error {
	name := cmp.Or(r.Tool.Driver.Name, "the tool")
	succeeded := false
	known := func(c component) []rule { return c.Notifications }
	for _, call := range r.Invocations {
		for _, notice := range slices.Concat(call.ToolExecutionNotifications, call.ToolConfigurationNotifications) {
			kind := r.configured(notice.Descriptor, call.NotificationConfigurationOverrides, known)
			switch n := r.read(notice, kind); n.Level {
			case "error":
				return fmt.Errorf("%s reports that it failed: %s", name, textenc.Clip(n.Message, 500))
			case "warning":
				log.Warnings = append(log.Warnings, n)
			}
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

// read fills in what a result leaves to its rule.
func (r run) read(res result, rule rule) Result {
	var pairs []string
	for i, arg := range res.Message.Arguments {
		pairs = append(pairs, fmt.Sprintf("{%d}", i), arg)
	}
	text := cmp.Or(res.Message.Text, rule.MessageStrings[res.Message.ID].Text, res.Message.Markdown, rule.ID)
	out := Result{
		Tool:    r.Tool.Driver.Name,
		Rule:    cmp.Or(res.Rule.ID, rule.ID),
		Level:   cmp.Or(res.Level, rule.DefaultConfiguration.Level, "warning"),
		Message: strings.NewReplacer(pairs...).Replace(cmp.Or(text, "no message")),
	}
	if len(res.Locations) > 0 {
		place := res.Locations[0].PhysicalLocation
		out.File, out.Line = r.path(place.ArtifactLocation), max(place.Region.StartLine, 0)
	}
	return out
}

func (res result) open() bool {
	holds := func(s suppression) bool { return s.Status == "" || s.Status == "accepted" }
	isFault := !slices.Contains([]string{"pass", "notApplicable", "informational"}, res.Kind)
	return isFault && res.BaselineState != "absent" && !slices.ContainsFunc(res.Suppressions, holds)
}

func (r run) components() []component {
	return append([]component{r.Tool.Driver}, r.Tool.Extensions...)
}

// configured returns the rule that ref points to, with the level that this run gave it.
func (r run) configured(ref reference, overrides []override, list func(component) []rule) rule {
	found := r.resolve(ref, list)
	for _, o := range overrides {
		if r.resolve(o.Descriptor, list).ID == found.ID {
			found.DefaultConfiguration.Level = cmp.Or(o.Configuration.Level, found.DefaultConfiguration.Level)
		}
	}
	return found
}

// resolve looks in the component that ref names, and then in all: some tools name none.
func (r run) resolve(ref reference, list func(component) []rule) rule {
	home, ok := at(r.Tool.Extensions, ref.ToolComponent.Index)
	if !ok {
		home = r.components()[max(0, slices.IndexFunc(r.components(), ref.isIn))]
	}
	if indexed, ok := at(list(home), ref.Index); ok && (ref.ID == "" || ref.names(indexed)) {
		return indexed
	}
	for _, c := range append([]component{home}, r.components()...) {
		if i := slices.IndexFunc(list(c), func(known rule) bool { return known.ID == ref.ID }); i >= 0 {
			return list(c)[i]
		} else if i := slices.IndexFunc(list(c), ref.names); i >= 0 {
			return list(c)[i]
		}
	}
	return rule{ID: ref.ID}
}

func (ref reference) isIn(c component) bool {
	return same(c.GUID, ref.ToolComponent.GUID) || same(c.Name, ref.ToolComponent.Name)
}

// names reports whether ref points to known, or to a part of it such as "CA5350/md5".
func (ref reference) names(known rule) bool {
	return same(ref.GUID, known.GUID) || strings.HasPrefix(ref.ID+"/", known.ID+"/")
}

func same(a, b string) bool { return a != "" && a == b }

// at returns the element at an index that a log gives, if there is one.
func at[T any](list []T, index *int) (element T, ok bool) {
	if index == nil || *index < 0 || *index >= len(list) {
		return element, false
	}
	return list[*index], true
}
