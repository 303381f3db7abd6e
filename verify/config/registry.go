package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/lint"
)

// A Registry adds names of the caller's own to those that settings can use. The
// zero value adds none. A name that is also built in takes its place, so that a
// later release cannot change what the caller's settings mean.
type Registry struct {
	Kinds  map[string]Kind       // by the KIND in [Seat].Use
	Lenses map[string]panel.Lens // by the LENS in [Seat].Use
	Rules  []string              // the ids of the rules of the caller's witnesses, for Config.Actions
}

// A Kind is a kind of seat that a caller registers.
type Kind struct {
	// Witness says that its seats report facts and have no vote; see [panel.Seat].
	Witness bool

	// New returns the skeptic for one seat, given the text after the colon in
	// [Seat].Use, which may be empty. It must not change the settings. An error
	// refuses the review before any seat runs.
	New func(argument string, settings *Config) (panel.Skeptic, error)
}

// An argumentRule says whether a kind takes text after a colon.
type argumentRule int

const (
	argumentOptional argumentRule = iota
	argumentRequired
	argumentRefused
)

// A seatKind is how the seats of one kind are written and made. It has one of
// the two functions.
type seatKind struct {
	argument  argumentRule
	witnesses func(*Config, spec) ([]panel.Seat, error)
	voter     func(*Config, spec) (panel.Skeptic, error)
}

// kinds returns every kind of seat by its name. A new built-in one goes here.
func (r Registry) kinds() map[string]seatKind {
	vendor := seatKind{argument: argumentRequired, voter: (*Config).modelSkeptic}
	agent := seatKind{voter: (*Config).agentSkeptic}
	kinds := map[string]seatKind{
		"tools":        {argument: argumentRefused, witnesses: allTools},
		"tests":        oneTool(gotool.Tests),
		"vet":          oneTool(gotool.Vet),
		"stubs":        oneTool(gotool.Stubs),
		"differential": oneTool(gotool.Differential),
		"sarif":        commandWitness(lint.SARIF),
		"test":         commandWitness(lint.Test),
		"openai":       vendor,
		"anthropic":    vendor,
		"gemini":       vendor,
		"claude":       agent,
		"codex":        agent,
		"gemini-cli":   agent,
		"cmd":          {argument: argumentRequired, voter: (*Config).commandSkeptic},
		"reply":        {argument: argumentRequired, voter: (*Config).savedSkeptic},
	}
	for name, kind := range r.Kinds {
		kinds[name] = kind.seatKind()
	}
	return kinds
}

func (r Registry) kindNames() []string { return slices.Sorted(maps.Keys(r.kinds())) }

func allTools(c *Config, _ spec) ([]panel.Seat, error) {
	return gotool.Panel(c.ToolOptions()).Seats, nil
}

func oneTool(seat func(*gotool.Options) panel.Seat) seatKind {
	return seatKind{argument: argumentRefused, witnesses: func(c *Config, _ spec) ([]panel.Seat, error) {
		return []panel.Seat{seat(c.ToolOptions())}, nil
	}}
}

func commandWitness(seat func(string, *lint.Options) panel.Seat) seatKind {
	return seatKind{argument: argumentRequired, witnesses: func(c *Config, s spec) ([]panel.Seat, error) {
		return []panel.Seat{seat(s.arg, &lint.Options{Report: s.Report, Paths: s.Paths, Sandbox: c.Sandbox})}, nil
	}}
}

func (k Kind) seatKind() seatKind {
	skeptic := func(c *Config, s spec) (panel.Skeptic, error) {
		if k.New == nil {
			return nil, fmt.Errorf("the kind %s was registered with no function New", s.kind)
		}
		return k.New(s.arg, c)
	}
	if !k.Witness {
		return seatKind{voter: skeptic}
	}
	return seatKind{witnesses: func(c *Config, s spec) ([]panel.Seat, error) {
		witness, err := skeptic(c, s)
		return []panel.Seat{{Name: s.kind, Skeptic: witness, Lens: panel.Brief{Name: s.kind}, Witness: true}}, err
	}}
}

// lens returns the lens with that name, and the name as reports spell it.
func (r Registry) lens(name string) (panel.Lens, string, error) {
	if lens := r.Lenses[name]; lens != nil {
		return lens, name, nil
	}
	var angle panel.Angle
	err := angle.UnmarshalText([]byte(name))
	if err != nil && len(r.Lenses) > 0 {
		err = fmt.Errorf("%w, or %s", err, strings.Join(slices.Sorted(maps.Keys(r.Lenses)), ", "))
	}
	return angle, string(angle), err
}

func (r Registry) rules() []string { return slices.Concat(gotool.Rules(), lint.Rules(), r.Rules) }
