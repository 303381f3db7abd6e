package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify/loop"
)

// ApplyLoop gives l its verifier, budget, ending, protected paths and request
// settings, and a planner unless it has one. Call it from l.Configure, with the
// settings that [Load] reads from the trusted files.
//
// The critics preset gets [Config.CriticsVerifier]. Under another, AutoVerify
// adds the critics to each round that changes a high-stakes path. A script that a
// seat runs by its path is protected, and so is a saved reply.
func (c *Config) ApplyLoop(l *loop.Loop) (err error) {
	critics := l.Preset.Name == loop.Critics().Name
	if critics {
		l.Verifier, err = c.CriticsVerifier()
	} else {
		l.Verifier, err = c.Verifier(nil)
	}
	if err != nil {
		return err
	}
	if l.Preset.Gate != nil {
		l.Preset.Gate = c.seating(l.Preset.Gate, critics)
	}
	c.Apply(&l.Request)
	l.Preset.Tries = cmp.Or(c.RetryBudget, l.Preset.Tries)
	l.Preset.Ending = cmp.Or(loop.Ending(strings.ToLower(c.Escalation)), l.Preset.Ending)
	l.Protected = slices.Concat(l.Protected, c.Protected, c.seatFiles())
	if l.Planner == nil {
		l.Planner, err = c.planner()
	}
	return err
}

// seating returns gate with the seats that a round calls for: the tests witness
// where a test must pass, and the critics for a high-stakes path.
func (c *Config) seating(gate loop.Gate, hasCritics bool) loop.Gate {
	hasTests := len(c.Seats) == 0 && !hasCritics || slices.ContainsFunc(c.Seats, c.runsTests)
	return func(t loop.Trial) (loop.Exam, error) {
		exam, err := gate(t)
		if len(t.MustPass) > 0 && !hasTests {
			exam.Verifier.Panel = exam.Verifier.Panel.With(gotool.Tests(c.ToolOptions()))
		}
		if err == nil && !t.Downgraded && !hasCritics {
			exam.Verifier, err = c.autoVerify(exam.Verifier, t.Snapshot)
		}
		return exam, err
	}
}

func (c *Config) runsTests(seat Seat) bool {
	s, _ := c.parse(seat)
	return s.kind == "tools" || s.kind == "tests"
}

// uses returns what each seat and critic is set to.
func (c *Config) uses() (uses []string) {
	for _, seat := range c.declaredSeats() {
		uses = append(uses, seat.Use)
	}
	return append(uses, c.Critics.Code.Model, c.Critics.Security.Model, c.Critics.Domain.Model)
}

// script finds the file in "./review.sh ARGS" or "python3 tools/review.py ARGS". The
// other words of a command may well name the files that an author has to change.
var script = regexp.MustCompile(
	`^(?:(?:sh|bash|zsh|python3?|node|ruby|perl) +([\w./][\w./-]*)|([\w.-]*/[\w./-]+))(?:\s|$)`)

// seatFiles returns the files by which an author could rewrite its judges.
func (c *Config) seatFiles() (files []string) {
	for _, use := range c.uses() {
		s, err := c.parse(Seat{Use: use})
		switch m := script.FindStringSubmatch(s.arg); {
		case err != nil:
		case s.kind == "reply":
			if file, err := filepath.Abs(c.path(s.arg)); err == nil {
				files = append(files, file)
			}
		case m != nil && (s.kind == "cmd" || s.witness()):
			files = append(files, path.Join("/", m[1]+m[2])) // from the top of the tree, or else absolute
		}
	}
	return files
}

// planner returns the configured planner, or else the first seat or critic that can be one, or nil.
func (c *Config) planner() (loop.Planner, error) {
	uses := []string{c.Planner}
	if c.Planner == "" {
		uses = c.uses()
	}
	for _, use := range uses {
		switch s, err := c.parse(Seat{Use: use}); {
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
	s, err := c.parse(Seat{Use: use})
	if err != nil {
		return nil, err
	} else if !isVendor(s.kind) {
		return nil, fmt.Errorf("%s is no vendor's model: give the author as a command", s.kind)
	}
	return loop.ModelAuthor(s.vendorModel(), s.roleOptions()), nil
}

func (s spec) roleOptions() *loop.ModelOptions {
	return &loop.ModelOptions{MaxTokens: s.model.MaxTokens, Price: s.price()}
}
