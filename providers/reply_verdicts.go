package providers

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

var verdictsShape = shape{"verdicts", "refuted", "claimid"}

// A ruling is a verdict that is not yet matched to its claim.
type ruling struct {
	id, claim string
	panel.Verdict
}

// verdicts reads the answer to a refutation: objects, lists of them, or blocks.
func (r *reader) verdicts(s *scan) error {
	rulings, err := r.blocks(s.prose.String())
	if err != nil {
		return err
	}
	for _, answer := range s.answers {
		items := answer.List()
		if lists := answer.All("verdicts"); lists != nil {
			items = slice.FlatMap(lists, loosejson.Value.List)
		}
		for _, item := range items {
			one, err := r.ruling(item)
			if err != nil {
				return err
			}
			rulings = append(rulings, one)
		}
		if answer.Has("findings") { // defects that the seat met beside the claims
			if err := r.findingsIn(answer.Value); err != nil {
				return err
			}
		}
	}
	if len(rulings) == 0 {
		return unreadable("it holds no verdict that gives refuted as true or false")
	}
	for _, one := range rulings {
		if err := r.record(one); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) ruling(v loosejson.Value) (ruling, error) {
	one := ruling{id: v.Get("claimid").Text, claim: v.Get("claim").String()}
	one.Case = r.finding(v, "correctedseverity", "severity")
	if saysNothing(one.Case.Attack) {
		one.Case.Attack = ""
	}
	refuted, ok := decide(v, "refuted")
	inconclusive, _ := decide(v, "inconclusive")
	switch {
	case ok && refuted:
		one.Answer = quorum.Defect
	case inconclusive:
	case contradicts(v):
		return one, unreadable("a verdict is not refuted by one key, and not confirmed by another")
	case ok:
		one.Answer = quorum.Clear
	default:
		return one, unreadable("a verdict does not give refuted as true or false")
	}
	return one, nil
}

func (r *reader) record(one ruling) error {
	claims := r.claimsOf(one)
	if len(claims) == 0 {
		name := textenc.Brief(cmp.Or(one.claim, one.id))
		if one.Answer == quorum.Defect {
			return unreadable("it refutes %s, which is none of the claims", name)
		}
		r.note("left out a verdict on %s, which is none of the claims", name)
	}
	for _, one.Claim = range claims {
		i := slices.IndexFunc(r.Verdicts, func(v panel.Verdict) bool { return v.Claim == one.Claim })
		if i < 0 {
			r.Verdicts = append(r.Verdicts, one.Verdict)
		} else if r.Verdicts[i].Answer != one.Answer {
			return unreadable("it holds conflicting verdicts on claim %d", one.Claim)
		}
	}
	return nil
}

var claimNumberPattern = regexp.MustCompile(`^(?i)\W*(?:claim\s*|c)?#?(\d+)(?:\W*$|[.):\]]\s)`)

// claimsOf returns the numbers of the claims that a ruling is about: one, or
// more where a claim was made twice.
func (r *reader) claimsOf(one ruling) []int {
	claims := r.task.Claims
	numbered := func(text string) []int {
		if m := claimNumberPattern.FindStringSubmatch(text); m != nil {
			if n, _ := strconv.Atoi(m[1]); 1 <= n && n <= len(claims) {
				return []int{n}
			}
		}
		return nil
	}
	if n := numbered(one.id); n != nil {
		return n
	}
	if len(claims) == 1 {
		return []int{1}
	}
	var verbatim, equal, within []int
	said := phrase(one.claim)
	for i, claim := range claims {
		switch p := phrase(claim); {
		case strings.TrimSpace(claim) == strings.TrimSpace(one.claim):
			verbatim = append(verbatim, i+1)
		case p == said:
			equal = append(equal, i+1)
		case strings.Contains(said, p):
			within = append(within, i+1)
		}
	}
	switch n := numbered(one.claim); {
	case verbatim != nil:
		return verbatim
	case len(equal) == 1: // two would differ in punctuation alone, as "a < b" and "a > b" do
		return equal
	case n != nil:
		return n
	case len(within) == 1 && equal == nil:
		return within
	}
	return nil
}

// phrase returns the words of text, each between spaces.
func phrase(text string) string { return " " + strings.Join(words(text), " ") + " " }
