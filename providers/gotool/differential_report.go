package gotool

import (
	"context"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/differ"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
)

var differenceTitles = map[differ.Kind]string{
	differ.Crashes:    "now panics",
	differ.Hangs:      "no longer returns",
	differ.NewCrashes: "panics, on a call that the base does not have",
	differ.Panics:     "now calls panic",
	differ.Exits:      "now ends the process",
	differ.Fails:      "now returns an error",
	differ.Differs:    "behaves differently",
	differ.Succeeds:   "no longer returns an error",
}

var doubts = map[differ.Doubt]string{
	differ.NegativeInput: "the input has a number below zero, for which the base does not test",
	differ.HugeInput:     "the input has a huge number",
	differ.UnsetInput:    "the input leaves a field nil, for which the base does not test",
	differ.CircularInput: "the input may make an object hold itself",
	differ.MayWait:       "the code may only be waiting",
	differ.GuardedInput:  "only this module can call it, and its callers check what they pass",
}

var gapReasons = map[differ.Reason]string{
	differ.NotReached: "no generated input reached it",
	differ.NoEntry:    "no function that can be called leads to it",
	differ.NoBuild:    "it does not build for the sandbox",
	differ.NoBase:     "the base does not have the calls that reach it",
	differ.Misbehaves: "the calls that reach it panic, exit, block or take too much memory",
	differ.Unstable:   "its results are not the same twice",
	differ.Unproven:   "they seemed to differ, but no test could be made to show it",
	differ.TooMany:    "the change has more packages than are called",
}

func (r *review) reportComparison(ctx context.Context, result *differ.Result) {
	if result.Programs > 0 {
		r.Ran("Ran base and head on %d generated inputs; entry points called: %d.", result.Programs, result.Entries)
	}
	if result.OutOfTime {
		r.Note("The search for differences ran out of time, so another run may find others.")
	}
	shown := min(len(result.Differences), differ.MaxShown)
	for _, d := range result.Differences[:shown] {
		r.Report(r.differenceFinding(ctx, d))
	}
	if slices.ContainsFunc(result.Differences[shown:], (*differ.Difference).IsNewCrash) {
		r.Note("The head has more new crashes than the %d that are shown.", shown)
	}
	if r.Preserves && len(result.Unrun) > 0 {
		first := result.Unrun[0]
		r.Note("Edited statements that no generated input ran, and that were not compared: %d, the first at %s:%d.",
			len(result.Unrun), first.File, first.Line)
	}
	r.reportGaps(result.Gaps)
}

func (r *review) differenceFinding(ctx context.Context, d *differ.Difference) panel.Finding {
	f := panel.Finding{
		Rule: RuleOutputChanged, ID: d.Entry, Title: d.Entry + " " + differenceTitles[d.Kind],
		File: d.File, Line: d.Line, Location: d.Entry, Severity: panel.Low, Evidence: bothSides(d),
		Repro:  &panel.Reproduction{Path: d.TestPath, Content: string(d.Test), Test: d.TestName},
		Origin: panel.OriginRegression,
	}
	switch {
	case d.IsNewCrash():
		f.Rule, f.Severity = RuleNewCrash, panel.High
	case d.Kind == differ.NewCrashes:
		f.Rule, f.Suspected, f.Origin = RuleNewCrash, true, panel.OriginNew
	case r.Preserves:
		f.Severity = panel.High
		f.Escalates = d.Doubt != differ.NoDoubt
		f.Reasoning = "The change is said to preserve behaviour."
	default:
		f.Suspected = true
		f.Note, f.Refer = r.pinned(ctx, d)
	}
	if d.Doubt != differ.NoDoubt {
		f.Note = strings.TrimSuffix("callers may never meet this, as "+doubts[d.Doubt]+"; "+f.Note, "; ")
	}
	return f
}

// bothSides shows the calls, and what each side gave.
func bothSides(d *differ.Difference) string {
	const longest = 300
	lines := append(slices.Clone(d.Setup), d.Subject)
	base, head := aroundDifference(d.Base, d.Head, longest)
	if base != "" {
		lines = append(lines, "  base: "+base)
	}
	return strings.Join(append(lines, "  head: "+head), "\n")
}

// aroundDifference cuts two long values so that the place where they part is kept.
func aroundDifference(a, b string, longest int) (string, string) {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if skip := shared - longest/3; max(len(a), len(b)) > longest && skip > 0 {
		a, b = "…"+strings.ToValidUTF8(a[skip:], ""), "…"+strings.ToValidUTF8(b[skip:], "")
	}
	return textenc.Clip(a, longest), textenc.Clip(b, longest)
}

// pinned says whether a test of the change shows that a difference is meant.
func (r *review) pinned(ctx context.Context, d *differ.Difference) (note string, unpinned bool) {
	const none = "no test of the change pins this"
	if !slices.ContainsFunc(r.changed, syntax.IsTest) {
		return none, true
	}
	h, err := r.runHead(ctx)
	if err != nil {
		return "the tests could not be run to see whether one pins this", true
	}
	pins, _ := r.pinning(ctx) // one that could not be run on the base pins nothing
	for _, p := range pins {
		if p.fails && (len(d.Ran) == 0 || p.meets(d.Ran, h.funcs)) {
			return p.test + " pins a change in the same code", false
		}
	}
	return none, true
}

// reportGaps names the changed code that was not compared, once for each reason.
func (r *review) reportGaps(gaps []differ.Gap) {
	const mostNamed = 6
	for len(gaps) > 0 {
		first := gaps[0]
		var names []string
		gaps = slices.DeleteFunc(gaps, func(g differ.Gap) bool {
			if g.Why == first.Why {
				names = append(names, g.Name)
			}
			return g.Why == first.Why
		})
		names = say.First(names, mostNamed)
		why := gapReasons[first.Why]
		if first.Detail != "" {
			why += " (" + textenc.Clip(strings.Join(strings.Fields(r.Plain(first.Detail)), " "), 300) + ")"
		}
		r.notCompared(panel.Finding{ID: first.Name, File: first.File, Line: first.Line}, strings.Join(names, ", "), why)
	}
}

func (r *review) couldNotCompare(why string) {
	r.notCompared(panel.Finding{ID: "all"}, "the changed code", why)
}

// notCompared is a remark, unless the change is said to preserve behaviour.
func (r *review) notCompared(f panel.Finding, what, why string) {
	if !r.Preserves {
		r.Note("Base and head were not compared on %s: %s.", what, why)
		return
	}
	f.Rule, f.Escalates = RuleNotCompared, true
	f.Title, f.Evidence = "Base and head were not compared on "+what, why
	f.Reasoning = "The change is said to preserve behaviour, and nothing shows that for this code."
	r.Report(f)
}
