package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify/loop"
)

// ApplyLoop gives l its verifier, budget, ending, protected paths and request
// settings, and a planner unless it has one. Call it from l.Configure, with the
// settings that [Load] reads from the trusted files.
//
// The critics preset gets [Config.CriticsVerifier]. AutoVerify has no effect in a loop.
func (c *Config) ApplyLoop(l *loop.Loop) (err error) {
	if l.Preset.Name == loop.Critics().Name {
		l.Verifier, err = c.CriticsVerifier()
	} else {
		l.Verifier, err = c.Verifier(nil)
	}
	if err != nil {
		return err
	}
	c.Apply(&l.Request)
	l.Preset.Tries = cmp.Or(c.RetryBudget, l.Preset.Tries)
	l.Preset.Ending = cmp.Or(loop.Ending(c.Escalation), l.Preset.Ending)
	l.Protected = slices.Concat(l.Protected, c.Protected)
	if l.Planner == nil {
		l.Planner, err = c.planner()
	}
	return err
}

// planner returns the configured planner, or else the first seat or critic that can be one, or nil.
func (c *Config) planner() (loop.Planner, error) {
	uses := []string{c.Planner}
	if c.Planner == "" {
		for _, seat := range c.Seats {
			uses = append(uses, seat.Use)
		}
		uses = append(uses, c.Critics.Code.Model, c.Critics.Security.Model, c.Critics.Domain.Model)
	}
	for _, use := range uses {
		switch s, err := c.parse(use); {
		case err != nil && c.Planner != "":
			return nil, problem{"planner", err}
		case err == nil && s.kind == "cmd":
			return loop.CommandPlanner(s.arg), nil
		case err == nil && isVendor(s.kind):
			return loop.ModelPlanner(s.vendorModel(), s.roleOptions()), nil
		case c.Planner != "":
			return nil, fmt.Errorf("planner: %s cannot plan: name a vendor's model, or cmd:COMMAND", s.kind)
		}
	}
	return nil, nil
}

// ModelAuthor returns the model that use names, by alias or as VENDOR:MODEL, as a loop's author.
func (c *Config) ModelAuthor(use string) (loop.Author, error) {
	s, err := c.parse(use)
	if err != nil {
		return nil, err
	} else if !isVendor(s.kind) {
		return nil, fmt.Errorf("%s is no vendor's model: give the author as a command", s.kind)
	}
	return loop.ModelAuthor(s.vendorModel(), s.roleOptions()), nil
}

func (s spec) roleOptions() *loop.ModelOptions {
	return &loop.ModelOptions{MaxTokens: s.model.MaxTokens, Price: (*providers.Price)(s.model.Price)}
}
