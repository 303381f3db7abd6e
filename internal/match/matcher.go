package match

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/quorum"
)

// These lie above and below the default of [quorum.Dedup].
const (
	strictThreshold   = 0.3
	sameLineThreshold = 0.12
)

// A Matcher recognises an earlier finding in a later review, in other words or on other lines.
type Matcher struct {
	Renamed map[string]string // old path to new
	Gone    map[string]bool   // the paths of earlier findings that may have any other name now

	// Strict is for where a wrong match hides a defect, as with a waiver. It
	// asks for more likeness, and does not take a shared id for proof.
	Strict bool

	// Alike, if set, replaces the built-in comparison of two findings' words.
	// It is given their places in the lists of [Matcher.Pairs].
	Alike func(earlier, later int) bool
}

// A Pair is one defect, by its places in two lists.
type Pair struct{ Earlier, Later int }

// Pairs returns each earlier finding with the later ones that are the same
// defect. A Numbered finding is in one pair at most.
func (m Matcher) Pairs(earlier, later []Finding) []Pair {
	var pairs, numbered []Pair
	for i, was := range earlier {
		var sure, possible []Pair
		for j, is := range later {
			switch {
			case was.Rule != is.Rule || !m.sameFile(was, is):
			case was.Numbered:
				if m.sameReport(was, is) {
					numbered = append(numbered, Pair{i, j})
				}
			case m.sameName(was, is):
				sure = append(sure, Pair{i, j})
			case was.Rule == "": // a tool words like defects alike, so its words prove nothing
				possible = append(possible, Pair{i, j})
			}
		}
		if len(sure) == 0 {
			sure = slices.DeleteFunc(possible, func(p Pair) bool { return !m.alike(p, was, later[p.Later]) })
		}
		pairs = append(pairs, sure...)
	}
	return append(pairs, oneToOne(numbered, earlier, later)...)
}

// sameFile reports whether is lies in the file of was, or in its function after that moved to another.
func (m Matcher) sameFile(was, is Finding) bool {
	renamed := is.File != "" && m.Renamed[was.File] == is.File
	if was.File == is.File || renamed || m.Gone[was.File] && was.Function == is.Function {
		return true
	}
	return is.Function != "" && was.Function == is.Function && sameCode(was, is)
}

// sameName reports whether two findings are one, whatever their words.
func (m Matcher) sameName(was, is Finding) bool {
	if was.Rule != "" {
		otherLine := m.Strict && was.Quote != "" && is.Quote != "" && !sameCode(was, is)
		return was.ID == is.ID && !otherLine && !otherFunction(was, is) && !m.copied(was, is)
	}
	isShared := func(id string) bool { return slices.Contains(is.Aliases, id) && !onlyCounts.MatchString(id) }
	sharesAlias := was.Function == is.Function && slices.ContainsFunc(was.Aliases, isShared)
	return !m.Strict && (was.ID == is.ID && !onlyCounts.MatchString(is.ID) || sharesAlias)
}

// onlyCounts matches an id that a seat gives to whatever it finds first, second and so on.
var onlyCounts = regexp.MustCompile(`(?i)^(\pL*[-_ #]?\d+)?$`)

// sameReport compares two reports of a tool that names them only by number.
func (m Matcher) sameReport(was, is Finding) bool {
	switch {
	case Message(was.Title) != Message(is.Title), m.copied(was, is):
		return false
	case was.Quote == "" || is.Quote == "":
		return true // there is only the message to go by
	}
	return was.Function == is.Function && (is.Function != "" || sameCode(was, is))
}

// copied reports whether was may be the report that the base of is already has,
// so that is repeats the mistake elsewhere.
func (m Matcher) copied(was, is Finding) bool {
	switch {
	case !m.Strict || is.Twin == 0:
		return false
	case was.Twin == 0 && was.Quote == "": // it may have had a twin, which an earlier release did not record
		return was.Line != is.Line || was.Line == is.Twin
	}
	return was.Twin == 0
}

// alike compares the words of two findings of seats.
func (m Matcher) alike(at Pair, was, is Finding) bool {
	if m.Strict && otherFunction(was, is) && !sameCode(was, is) {
		return false // the same mistake in other code is another defect
	} else if m.Alike != nil {
		return m.Alike(at.Earlier, at.Later)
	}
	// Lines move, so only the code on them says whether the place is the same.
	was.File = is.File
	was.Line = 0
	if sameCode(was, is) {
		was.Line = is.Line
	}
	opts := &quorum.DedupOptions[Finding]{Traits: Finding.traits}
	if m.Strict {
		opts.Threshold = strictThreshold
	} else if was.Function == is.Function && Renamed(was.Quote, is.Quote) {
		// Little need be alike, once the words that anyone would use of this line are left out.
		was, is = was.withoutPlace(), is.withoutPlace()
		opts.Threshold = sameLineThreshold
	}
	was.Source, is.Source = "earlier", "later"
	return len(quorum.Dedup([]Finding{was, is}, Finding.Key, opts)) == 1
}

// oneToOne keeps one pair for each finding: that with the same code, or else the nearest.
func oneToOne(pairs []Pair, earlier, later []Finding) (kept []Pair) {
	const otherCode = 1 << 24 // farther than any line
	distance := func(p Pair) int {
		was, is := earlier[p.Earlier], later[p.Later]
		lines := max(was.Line-is.Line, is.Line-was.Line)
		if sameCode(was, is) {
			return lines
		}
		return lines + otherCode
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(distance(a), distance(b)) })
	takenEarlier, takenLater := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if !takenEarlier[p.Earlier] && !takenLater[p.Later] {
			takenEarlier[p.Earlier], takenLater[p.Later] = true, true
			kept = append(kept, p)
		}
	}
	return kept
}

func sameCode(a, b Finding) bool { return a.Quote != "" && a.code() == b.code() }

func otherFunction(a, b Finding) bool {
	return a.Function != b.Function && a.Function != "" && b.Function != ""
}

var position = regexp.MustCompile(`(?i)(\blines? |\.\w+:)\d+(:\d+)?`)

// Message returns a tool's message without the positions that it cites, which move.
func Message(text string) string { return position.ReplaceAllString(text, "$1") }
