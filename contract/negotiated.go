package contract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ValidateNegotiated is [Contract.Validate] with the demands on a contract that
// was negotiated rather than given: a feature, 5 to 15 criteria, none of them
// vague, and at least one on error handling. Its messages are written to be
// handed back to whoever proposed the contract.
func (c *Contract) ValidateNegotiated() error {
	var v validator
	v.contract(c)
	if c == nil {
		return v.err()
	}
	v.require(!blank(c.Feature), "feature", "name the feature")
	v.require(len(c.Criteria) >= 5 && len(c.Criteria) <= 15, "criteria",
		"there are %d; a negotiated contract has 5 to 15", len(c.Criteria))
	for i, cr := range c.Criteria {
		why := cr.Vagueness()
		v.require(why == "", index("criteria", i), "%q is vague: %s", cr.Name, why)
	}
	v.require(slices.ContainsFunc(c.Criteria, coversFailure), "criteria",
		"none is about error handling; say what happens on bad input or when a step fails")
	return v.err()
}

var (
	opinion = regexp.MustCompile(`(?i)\b(works?( (well|fine))?|good|nice(ly)?|great|clean(ly)?|proper(ly)?|` +
		`correct(ly)?|appropriate(ly)?|graceful(ly)?|robust|efficient(ly)?|fast|quick(ly)?|performant|scalable|` +
		`secure(ly)?|reliabl[ey]|readable|maintainable|intuitive|user[- ]friendly|easy|elegant|reasonabl[ey]|` +
		`adequate(ly)?|sufficient(ly)?|acceptable|well[- ]\w+|high[- ]quality|best practices?|` +
		`as (expected|intended|needed)|(is|are) handled|handles? (all )?(errors|edge cases)|no bugs|bug[- ]free|etc)\b`)
	// An anchor is something to check against: a figure, a quotation, code, a
	// path, an identifier in mixed case, or a verb with an observable result.
	anchor = regexp.MustCompile("\\d|[`\"=<>]|\\w\\(|\\w[./_]\\w|[a-z][A-Z]|" +
		`(?i:\b(returns?|exits?|prints?|writes?|rejects?|refuses?|equals?|contains?|` +
		`responds?|raises?|panics?|logs?|leaves?)\b)`)
	failure = regexp.MustCompile(`(?i)\b(err|fail|invalid|malformed|reject|refus|panic|exception|corrupt|` +
		`denie|unauthori|time[sd]?[- ]?out|not found|bad |non-?zero|[45]\d\d\b)|(?-i:[a-z]Err)`)
)

// Vagueness says why two evaluators could disagree on whether c is met, or
// returns "" if it finds no reason. It is a check of English wording: it catches
// "works correctly", and cannot prove that a criterion is precise. A criterion
// with slots is never vague, as the probe decides it.
func (c Criterion) Vagueness() string {
	const remedy = "; name an input and the result, output or exit code that it must give"
	if c.HasSlots() || anchor.MatchString(c.Description) {
		return ""
	}
	if word := opinion.FindString(c.Description); word != "" {
		return fmt.Sprintf("%q is a matter of opinion", word) + remedy
	}
	if len(strings.Fields(c.Description)) < 4 && len(c.Description) < 30 {
		return "it says too little to check" + remedy
	}
	return ""
}

func coversFailure(c Criterion) bool {
	return failure.MatchString(strings.ReplaceAll(c.Name+" "+c.Description, "_", " ")) ||
		c.Substantive != nil && slices.Contains(c.Substantive.MustImplement, "error")
}
