package verify

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/panel"
)

// account sums up what the witnesses built and ran, and holds that against what the request asked of them.
func (c *adjudication) account() {
	for _, b := range c.Ballots {
		if b.Witness {
			c.report.Account = c.report.Account.Add(b.Account)
		}
	}
	account := cmp.Or(c.report.Account, &panel.Account{})
	checked := func(test string) bool { return slices.Contains(account.Required, test) }
	unchecked := slices.DeleteFunc(slices.Clone(c.Subject.MustPass), checked)
	if len(unchecked) > 0 {
		c.object(Cause{Kind: DemandUnchecked, Detail: some(unchecked) + " must pass"})
	}
	if c.Subject.Fixes && !account.FixChecked {
		c.object(Cause{Kind: DemandUnchecked, Detail: "a test must show the fix"})
	}
}

// The rules under which a witness reports that a demand of the request is not met.
const (
	ruleMustPass    = "must-pass"
	ruleFixUnproven = "fix-unproven"
)

// isUnaskedIn reports whether d is about a demand that the review r did not make.
func (d Defect) isUnaskedIn(r *Report) bool {
	account := cmp.Or(r.Account, &panel.Account{})
	switch d.Rule {
	case ruleMustPass:
		return !slices.Contains(account.Required, d.Location)
	case ruleFixUnproven:
		return !account.FixChecked
	}
	return false
}
