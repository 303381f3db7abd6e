package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// Apply adds to req the settings that shape a snapshot. Where only one value can
// hold, the request's own does.
func (c *Config) Apply(req *verify.Request) {
	req.Exclude = slices.Concat(req.Exclude, c.Exclude)
	req.Carry = slices.Concat(req.Carry, c.Carry)
	req.Rules = slices.Concat(req.Rules, c.Rules)
	req.Setup = cmp.Or(req.Setup, c.Setup)
	req.MaxDiff = cmp.Or(req.MaxDiff, c.Limits.DiffBytes)
	if len(c.localKeys) > 0 {
		// Git seldom tracks that file, so nobody else who reads the report could know.
		note := fmt.Sprintf("The local file %s sets %s.", localFile, strings.Join(c.localKeys, ", "))
		req.Notes = append(slices.Clip(req.Notes), note)
	}
}

// Verifier returns the verifier that c describes. With AutoVerify, the critics
// join its seats if snap changes a high-stakes path; snap may be nil.
func (c *Config) Verifier(snap *verify.Snapshot) (v verify.Verifier, err error) {
	if err := c.validate(); err != nil {
		return v, err
	}
	seats := c.Seats
	if len(seats) == 0 {
		seats = []Seat{{Use: "tools"}}
	}
	v = c.terms()
	if v.Panel.Seats, err = c.build(slices.Concat(seats, c.pathSeats())); err != nil {
		return verify.Verifier{}, err
	}
	return c.autoVerify(v, snap)
}

// autoVerify adds the critics to v, if snap calls for them.
func (c *Config) autoVerify(v verify.Verifier, snap *verify.Snapshot) (verify.Verifier, error) {
	highStakes := func(f panel.File) bool {
		return glob.Match(c.HighStakes, f.Path) || glob.Match(c.HighStakes, f.OldPath)
	}
	if !c.AutoVerify || snap == nil || !slices.ContainsFunc(snap.Subject.Files, highStakes) {
		return v, nil
	}
	critics, _, err := c.critics()
	if err == nil && len(critics) == 0 {
		err = errNoCritic
	}
	if err != nil {
		return verify.Verifier{}, fmt.Errorf("autoVerify calls for the critics on a high-stakes path: %w", err)
	}
	return c.withCritics(v, critics), nil
}

// CriticsVerifier returns a verifier in which every seat but the witnesses is a critic.
//
// Each enabled critic takes the seat that has its lens, or else its own model,
// or else a seat with no lens: one such seat can answer for all three. Any other
// seat becomes a further critic.
func (c *Config) CriticsVerifier() (verify.Verifier, error) {
	if err := c.validate(); err != nil {
		return verify.Verifier{}, err
	}
	critics, used, err := c.critics()
	if err != nil {
		return verify.Verifier{}, err
	}
	var others []Seat
	for i, seat := range slices.Concat(c.Seats, c.pathSeats()) {
		if c.canVote(seat) {
			seat.Veto = cmp.Or(seat.Veto, "strict")
		}
		if !used[i] {
			others = append(others, seat)
		}
	}
	v := c.terms()
	v.Policy = nil // it counts voters, and there are none
	if v.Panel.Seats, err = c.build(others); err != nil {
		return verify.Verifier{}, err
	}
	return c.withCritics(v, critics), nil
}

func (c *Config) withCritics(v verify.Verifier, critics []panel.Seat) verify.Verifier {
	v.Panel.Seats = slices.Concat(critics, v.Panel.Seats)
	if !on(c.Parallel) {
		v.Panel.Parallel, v.EarlyStop = 1, true
	}
	return v
}

func (c *Config) build(from []Seat) (seats []panel.Seat, err error) {
	for _, seat := range from {
		built, err := c.seats(seat)
		if err != nil {
			return nil, err
		}
		seats = append(seats, built...)
	}
	return seats, nil
}

// Hidden returns the costs that CostVisibility does not want shown.
func (c *Config) Hidden() render.Hide {
	v := c.CostVisibility
	return render.Hide{Tokens: !on(v.ShowTokens), Time: !on(v.ShowTime), Cost: !on(v.EstimateCost)}
}

// terms returns a verifier with no seats, from settings that are valid.
func (c *Config) terms() verify.Verifier {
	l := c.Limits
	v := verify.Verifier{
		Panel: panel.Panel{
			Parallel: l.Parallel, Timeout: l.Timeout, Attempts: l.Attempts,
			MaxParts: l.Parts, MaxTokens: l.Tokens, MaxCost: l.Cost,
		},
		Terms: verify.Terms{
			FailOn: c.FailOn, CrossExamine: c.CrossExamine, Actions: lowered(c.Actions),
			FailOnByOrigin: c.FailOnByOrigin, PathRules: slice.Map(c.PathRules, PathRule.terms),
			HighStakes: slices.Clone(c.HighStakes), MaxFindings: l.Findings,
		},
		EarlyStop: c.EarlyStop, Deadline: l.Deadline, MaxReproductions: l.Reproductions, MaxReferrals: l.Referrals,
	}
	v.Policy, _ = quorum.Parse(cmp.Or(c.Policy, "majority"))
	v.Terms.Consensus, _ = quorum.Parse(cmp.Or(c.Consensus, "unanimous"))
	if c.Reproduce {
		v.Reproducer = c.Reproducer()
	}
	return v
}
