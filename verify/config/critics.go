package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/panel"
)

var errNoCritic = errors.New(
	"no critic can be seated: set critics.code.model, or give a seat that is a model or a command")

// A role is one of the three critics, with its settings.
type role struct {
	Critic
	angle panel.Angle
}

func (c *Config) roles() []role {
	return []role{
		{c.Critics.Code, panel.Code}, {c.Critics.Security, panel.Security}, {c.Critics.Domain, panel.Domain},
	}
}

func (r role) key(field string) string { return "critics." + string(r.angle) + "." + field }

func domains() []string {
	return []string{string(panel.Financial), string(panel.Healthcare), string(panel.Legal)}
}

// takes reports whether a seat with that lens is this critic.
func (r role) takes(lens string) bool {
	return lens == string(r.angle) || r.angle == panel.Domain && slices.Contains(domains(), lens)
}

func (r role) lens() (panel.Lens, error) {
	field := strings.ToLower(strings.TrimSpace(r.Specialization))
	switch nearest, slip := strictyaml.Nearest(field, domains()); {
	case slices.Contains([]string{"", "general", "custom", "none"}, field):
		return r.angle, nil
	case r.takes(field):
		return panel.Angle(field), nil
	case r.angle == panel.Domain && slip:
		return nil, fmt.Errorf("unknown value %q; did you mean %q?", r.Specialization, nearest)
	}
	return focused(r.angle, "Your speciality: "+r.Specialization), nil
}

// threshold returns the least severity that draws a veto.
func threshold(name string) (level panel.Level, err error) {
	switch strings.ToLower(name) {
	case "", "strict":
		return panel.Low, nil
	case "critical-only":
		return panel.Critical, nil
	}
	if level.UnmarshalText([]byte(name)) != nil || level == 0 {
		return 0, fmt.Errorf("unknown value %q: use strict, critical-only, or a severity such as high", name)
	}
	return level, nil
}

// critics seats each enabled critic. It also returns the places in c.Seats that it drew on.
func (c *Config) critics() (seats []panel.Seat, used map[int]bool, err error) {
	used = map[int]bool{}
	for _, r := range c.roles() {
		from, at := c.sourceOf(r, used)
		if s, _ := c.parse(from); !on(r.Enabled) && s.lensName != "" {
			used[at] = true // or it would come back as a further critic
		}
		if !on(r.Enabled) || from.Use == "" {
			continue
		}
		seat, err := c.critic(r, from)
		if err != nil {
			return nil, nil, problem{r.key("model"), err}
		}
		seats = append(seats, seat)
		used[at] = true
	}
	if len(seats) == 0 && !slices.ContainsFunc(c.Seats, c.canVote) {
		return nil, nil, errNoCritic
	}
	return seats, used, nil
}

func (c *Config) canVote(seat Seat) bool {
	s, err := c.parse(seat)
	return err == nil && !s.witness()
}

// sourceOf returns what answers for a critic, and its place in c.Seats or -1: a
// seat with its lens, or its own model, or a seat with no lens, an unused one first.
func (c *Config) sourceOf(r role, used map[int]bool) (Seat, int) {
	spare := -1
	for i, seat := range c.Seats {
		s, _ := c.parse(seat)
		if r.takes(s.lensName) {
			return seat, i
		}
		better := spare < 0 || used[spare] && !used[i]
		if s.lensName == "" && !s.witness() && better {
			spare = i
		}
	}
	if r.Model != "" || spare < 0 {
		return Seat{Use: r.Model}, -1
	}
	return c.Seats[spare], spare
}

func (c *Config) critic(r role, from Seat) (panel.Seat, error) {
	s, err := c.parse(from)
	if err != nil {
		return panel.Seat{}, err
	} else if s.witness() {
		return panel.Seat{}, fmt.Errorf("%s is a witness, and cannot be a critic: name a model or a command", s.kind)
	}
	s.Name = string(r.angle)
	s.Veto = cmp.Or(s.Veto, r.Veto, "strict")
	s.Weight = cmp.Or(s.Weight, r.Weight)
	if s.lensName == "" || s.lens == panel.Lens(r.angle) {
		if s.lens, err = r.lens(); err != nil {
			return panel.Seat{}, err
		}
	}
	return c.voterSeat(s)
}
