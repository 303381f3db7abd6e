package providers

import (
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/quorum"
)

// This file holds the tests by which a reply that looks clean is not believed.
// Each costs at most a fresh attempt, where believing it could cost a false pass.

var nothing = regexp.MustCompile(`^(\d*(none|na|nothing|notapplicable|noattacks?)(tried|attempted)?)?$`)

// saysNothing reports whether text only fills a field.
func saysNothing(text string) bool { return nothing.MatchString(loosejson.Fold(text)) }

var (
	hedge = regexp.MustCompile(
		`(?i)\b(false|untrue|wrong|bugs?|defects?|partial(ly)?|partly|mostly|but|except|however)\b`)
	denial = regexp.MustCompile(`(?i)\b(no|without)( \w+)? (bugs?|defects?)\b`)
)

// hedges reports whether the words after CONFIRMED take it back, or mean that a defect is confirmed.
func hedges(line string) bool { return hedge.MatchString(denial.ReplaceAllString(line, "")) }

// alleges reports whether v, or anything inside it, says that there is a defect.
func alleges(v loosejson.Value) bool {
	isReal, _ := decide(v, "isreal")
	refuted, _ := decide(v, "refuted")
	return isReal || refuted || slices.ContainsFunc(v.Items, alleges)
}

// contradicts reports whether v has a verdict in words that is not an all-clear.
func contradicts(v loosejson.Value) bool {
	answer, ok := answerOf(v.Get("verdict").Text)
	return ok && answer != quorum.Clear
}

// refutesInProse reports whether prose has a verdict block that refutes.
func refutesInProse(prose string) bool {
	return slices.ContainsFunc(splitBlocks(prose), func(b block) bool {
		all := words(b.text("verdict"))
		return len(all) > 0 && all[0] == "refuted"
	})
}
