package match

import "github.com/crossexam/crossexam/quorum"

// strictThreshold is above the default of [quorum.Dedup].
const strictThreshold = 0.3

// A Matcher recognises an earlier finding in a later review, in other words or on other lines.
type Matcher struct {
	Renamed map[string]string // old path to new

	// Strict is for where a wrong match hides a defect, as with a waiver. It
	// asks for more likeness, and takes neither a shared id nor a shared line for proof.
	Strict bool

	// Alike, if set, replaces the built-in comparison of two findings' words.
	// It is given their places in the lists of [Matcher.Pairs].
	Alike func(earlier, later int) bool
}

// A Pair is one defect, by its places in two lists.
type Pair struct{ Earlier, Later int }

// Pairs returns each earlier finding with each later one that is the same defect.
func (m Matcher) Pairs(earlier, later []Finding) (pairs []Pair) {
	for i, was := range earlier {
		for j, is := range later {
			if m.same(Pair{i, j}, was, is) {
				pairs = append(pairs, Pair{i, j})
			}
		}
	}
	return pairs
}

func (m Matcher) same(at Pair, was, is Finding) bool {
	sameCode := was.code() != "" && was.code() == is.code()
	sameFunction := was.Function == is.Function
	otherFunction := !sameFunction && was.Function != "" && is.Function != ""
	sameFile := was.File == is.File || is.File != "" && m.Renamed[was.File] == is.File
	functionMoved := sameCode && sameFunction && is.Function != ""
	switch {
	case was.Rule != is.Rule, !sameFile && !functionMoved:
		return false
	case was.Rule != "":
		return was.ID == is.ID // a tool words like defects alike, and names each one reliably
	case !m.Strict && (was.ID == is.ID || sameCode && sameFunction):
		return true
	case m.Strict && otherFunction && !sameCode:
		return false // the same mistake in other code is another defect
	case m.Alike != nil:
		return m.Alike(at.Earlier, at.Later)
	}
	// Lines move, so only the code on them says whether the place is the same.
	was.File = is.File
	was.Line = 0
	if sameCode {
		was.Line = is.Line
	}
	opts := &quorum.DedupOptions[Finding]{Traits: Finding.traits}
	if m.Strict {
		opts.Threshold = strictThreshold
	}
	was.Source, is.Source = "earlier", "later"
	return len(quorum.Dedup([]Finding{was, is}, Finding.Key, opts)) == 1
}
