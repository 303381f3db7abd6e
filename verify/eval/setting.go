package eval

import (
	"cmp"
	"slices"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A Setting is one way to count the ballots.
type Setting struct {
	Policy  string      `json:"policy"` // a name for quorum.Parse
	FailOn  panel.Level `json:"fail_on"`
	Without string      `json:"without,omitempty"` // the seat that is left out, if any
}

// String describes the setting for readers.
func (s Setting) String() string {
	text := s.Policy + ", failOn " + s.FailOn.String()
	if s.Without != "" {
		text += ", without " + s.Without
	}
	return text
}

// settingsOf returns the hearing's own setting, and then the others that suit its seats.
func settingsOf(h verify.Hearing) []Setting {
	own := Setting{Policy: cmp.Or(h.Policy, quorum.Majority()).String(), FailOn: cmp.Or(h.Terms.FailOn, panel.Low)}
	voters := 0
	for _, b := range h.Ballots {
		if b.Votes() {
			voters++
		}
	}
	settings := []Setting{own}
	for _, policy := range policies(own.Policy, voters) {
		for level := panel.Low; level <= panel.Critical; level++ {
			if s := (Setting{Policy: policy, FailOn: level}); s != own {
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
	h.Terms.FailOn = s.FailOn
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
