package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A Setting is one way to count the ballots.
type Setting struct {
	Policy         string          `json:"policy"` // a name for quorum.Parse
	FailOn         panel.Level     `json:"fail_on"`
	FailOnByOrigin verify.ByOrigin `json:"fail_on_by_origin,omitzero"`
	Without        string          `json:"without,omitempty"` // the seat that is left out, if any
}

// String describes the setting for readers. It names the origins for which FailOn does not hold.
func (s Setting) String() string {
	text := s.Policy + ", failOn " + s.FailOn.String()
	var exceptions []string
	except := func(origin panel.Origin, least verify.Threshold) {
		if least != 0 && least != verify.Threshold(s.FailOn) {
			exceptions = append(exceptions, string(origin)+" "+least.String())
		}
	}
	except(panel.OriginRegression, s.FailOnByOrigin.Regression)
	except(panel.OriginNew, s.FailOnByOrigin.New)
	except(panel.OriginPreExisting, s.FailOnByOrigin.PreExisting)
	except("unknown", s.FailOnByOrigin.Unknown)
	if len(exceptions) > 0 {
		text += " (" + strings.Join(exceptions, ", ") + ")"
	}
	if s.Without != "" {
		text += ", without " + s.Without
	}
	return text
}

// settingsOf returns the hearing's own setting, and then the others that suit its seats.
func settingsOf(h verify.Hearing) []Setting {
	own := Setting{
		Policy: cmp.Or(h.Policy, quorum.Majority()).String(),
		FailOn: cmp.Or(h.Terms.FailOn, panel.Low), FailOnByOrigin: h.Terms.FailOnByOrigin,
	}
	voters := 0
	for _, b := range h.Ballots {
		if b.Votes() {
			voters++
		}
	}
	settings := []Setting{own}
	for _, policy := range policies(own.Policy, voters) {
		for _, s := range own.thresholds(voters > 0) {
			if s.Policy = policy; !slices.Contains(settings, s) {
				settings = append(settings, s)
			}
		}
	}
	if len(h.Ballots) == 1 {
		return settings
	}
	for _, b := range h.Ballots {
		s := own
		s.Without = b.Name
		if b.Votes() && quorum.Check(h.Policy, voters-1) != nil {
			s.Policy = quorum.Majority().String() // K-of-N suits no other N
		}
		settings = append(settings, s)
	}
	return settings
}

// thresholds returns s, and s under each failOn as the flag of that name would set it. With
// byOrigin it adds those that excuse what is older than the change, and ask more of a defect
// that is not shown to be a regression.
func (s Setting) thresholds(byOrigin bool) []Setting {
	all := []Setting{s}
	for level := panel.Low; level <= panel.Critical; level++ {
		all = append(all, Setting{FailOn: level, FailOnByOrigin: s.FailOnByOrigin.OnlyNever()})
	}
	if !byOrigin {
		return all
	}
	const low, medium, high = verify.Threshold(panel.Low), verify.Threshold(panel.Medium), verify.Threshold(panel.High)
	for _, regression := range []verify.Threshold{low, medium} {
		for _, other := range []verify.Threshold{medium, high, verify.Never} {
			if other > regression {
				origins := verify.ByOrigin{Regression: regression, New: other, PreExisting: verify.Never, Unknown: other}
				all = append(all, Setting{FailOn: s.FailOn, FailOnByOrigin: origins})
			}
		}
	}
	return all
}

// policies returns own, and the built-in policies that could count so many voters in another way.
func policies(own string, voters int) []string {
	names := []string{own}
	if voters < 2 {
		return names
	}
	others := []quorum.Policy{quorum.Majority(), quorum.AnyOne(), quorum.Unanimous(), quorum.RefutationOutranks()}
	for k := 2; k < voters; k++ {
		if k != voters/2+1 {
			others = append(others, quorum.KOfN(k, voters))
		}
	}
	for _, p := range others {
		if p.String() != own {
			names = append(names, p.String())
		}
	}
	return names
}

// apply returns h as it would have been under s. No further referral is put.
func (s Setting) apply(h verify.Hearing) verify.Hearing {
	h.Policy, _ = quorum.Parse(s.Policy) // the name came from a built-in policy
	h.Terms.FailOn, h.Terms.FailOnByOrigin = s.FailOn, s.FailOnByOrigin
	without := func(all []panel.Ballot) []panel.Ballot {
		return slices.DeleteFunc(slices.Clone(all), func(b panel.Ballot) bool { return b.Name == s.Without })
	}
	h.Ballots = without(h.Ballots)
	h.Referrals = slices.Clone(h.Referrals)
	for i, r := range h.Referrals {
		h.Referrals[i].Ballots = without(r.Ballots)
	}
	return h
}
