package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/peek"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/command"
	"github.com/crossexam/crossexam/providers/gotool"
)

// A Seat describes a place on the panel. In a file, a seat that has only Use can
// be written as that text.
type Seat struct {
	// Use is [LENS=]KIND[:ARGUMENT], where an alias can stand for KIND:ARGUMENT.
	//
	//	tools                                    the toolchain witnesses
	//	tests, vet, stubs, differential          one of them
	//	openai:MODEL, anthropic:MODEL, gemini:MODEL
	//	claude, codex, gemini-cli                a coding agent, with :MODEL or without
	//	cmd:COMMAND                              a program that reads a prompt and prints a reply
	//	sarif:COMMAND, test:COMMAND              a linter or a test command, as a witness
	//	reply:FILE                               a saved reply
	//
	// LENS is a built-in lens, or the path of a Markdown file that holds one.
	// A [Registry] adds other kinds and lenses.
	Use string `json:"use"`

	// Name is for reports. Empty means a reply's file name, or else the lens, the
	// model or the kind, and never any part of a command.
	Name string `json:"name"`

	Focus  string   `json:"focus"`         // instructions that are added to the lens's
	Weight float64  `json:"weight"`        // zero means 1
	Veto   string   `json:"vetoThreshold"` // if set, the seat is a critic; see [Critic]
	Paths  []string `json:"paths"`         // globs for the files that it covers; none means all
	Budget int      `json:"budget"`        // bytes of diff in one call; zero means 200,000
	Report string   `json:"report"`        // the file that a sarif or test command writes; empty means its output

	reply, lensText []byte // the files that it names, where the settings named them
}

// SetSeats replaces all seats with those that specs describe, each as in
// [Seat].Use. If any of them can vote, they replace the critics' models too.
// With no specs it changes nothing.
func (c *Config) SetSeats(specs ...string) error {
	var seats []Seat
	for i, use := range specs {
		if _, err := c.parse(Seat{Use: use}); err != nil {
			return fmt.Errorf("seat %d: %w", i+1, err)
		}
		seats = append(seats, Seat{Use: use})
	}
	if len(seats) > 0 {
		c.Seats = seats
		c.PathRules = slices.Clone(c.PathRules)
		for i := range c.PathRules {
			c.PathRules[i].Seats = nil
		}
	}
	if slices.ContainsFunc(seats, c.canVote) {
		c.Critics.Code.Model, c.Critics.Security.Model, c.Critics.Domain.Model = "", "", ""
	}
	return nil
}

// A spec is a seat with its Use taken apart, and any alias resolved.
type spec struct {
	Seat
	seatKind
	kind, arg string
	lens      panel.Lens
	lensName  string // empty where Use names no lens
	lensFile  string // where it names a file, which is read once the seat is built
	alias     string
	model     Model
}

func (s spec) witness() bool { return s.witnesses != nil }

// parse never quotes the argument in an error, since a command can hold a key.
func (c *Config) parse(seat Seat) (s spec, err error) {
	head, arg, hasArg := strings.Cut(strings.TrimSpace(seat.Use), ":")
	if strings.ContainsAny(head, " \t\n") || head == "" {
		return s, errors.New("a seat is [LENS=]KIND[:ARGUMENT], such as tools or security=cmd:./review.sh")
	}
	s = spec{Seat: seat, kind: head, arg: strings.TrimSpace(arg), lens: panel.General}
	if lens, kind, ok := strings.Cut(head, "="); ok {
		s.kind = kind
		if isLensFile(lens) && c.Registry.Lenses[lens] == nil {
			s.lensFile, s.lensName = lens, lensFileName(lens)
		} else if s.lens, s.lensName, err = c.Registry.lens(lens); err != nil {
			return s, err
		}
	}
	if m, ok := c.Models[s.kind]; ok && !hasArg {
		s.alias = s.kind
		s.kind, s.arg, _ = strings.Cut(m.Use, ":")
	}
	s.model = c.modelOf(s)
	s.seatKind = c.Registry.kinds()[s.kind]

	switch {
	case s.voter == nil && !s.witness():
		kinds := c.Registry.kindNames()
		nearest, _ := strictyaml.Nearest(s.kind, slices.AppendSeq(kinds, maps.Keys(c.Models)))
		return s, fmt.Errorf("%q is no kind of seat (%s) and no alias under models; the nearest is %q",
			secret.Mask(s.kind), strings.Join(kinds, ", "), nearest)
	case s.witness() && s.lensName != "":
		return s, fmt.Errorf("%s is a witness, and takes no lens", s.kind)
	case s.argument == argumentRefused && hasArg:
		return s, fmt.Errorf("%s takes no argument: set testFlags, or seat test:COMMAND", s.kind)
	case s.argument == argumentRequired && s.arg == "":
		return s, fmt.Errorf("%s needs an argument after a colon", s.kind)
	}
	return s, nil
}

// seats builds what one Seat describes: several seats for tools, and otherwise one.
func (c *Config) seats(from Seat) ([]panel.Seat, error) {
	s, err := c.parse(from)
	if err != nil {
		return nil, err
	}
	if !s.witness() {
		seat, err := c.voterSeat(s)
		return []panel.Seat{seat}, err
	}
	seats, err := s.witnesses(c, s)
	for i := range seats {
		if len(from.Paths) > 0 {
			seats[i].Paths = from.Paths
		}
		seats[i].Name = cmp.Or(from.Name, seats[i].Name)
	}
	return seats, err
}

// ToolOptions returns the settings of the toolchain witnesses.
func (c *Config) ToolOptions() *gotool.Options {
	return &gotool.Options{
		TestFlags: c.TestFlags, Sandbox: c.Sandbox, Isolation: c.isolation(),
		EmptyingTime: c.Limits.Emptying, Inputs: c.Limits.Inputs, SearchTime: c.Limits.Search,
	}
}

func (c *Config) voterSeat(s spec) (seat panel.Seat, err error) {
	if s.lensFile != "" {
		if s.lens, err = c.readLens(s); err != nil {
			return seat, err
		}
	}
	seat = panel.Seat{
		Name: secret.Mask(cmp.Or(s.Name, s.defaultName())), Lens: focused(s.lens, s.Focus),
		Weight: s.Weight, Paths: s.Paths, Budget: s.Budget,
	}
	if s.Veto != "" {
		if seat.Veto, err = threshold(s.Veto); err != nil {
			return seat, err
		}
	}
	seat.Skeptic, err = s.voter(c, s)
	return seat, err
}

func (c *Config) readLens(s spec) (_ panel.Lens, err error) {
	if s.lensText == nil {
		if s.lensText, err = os.ReadFile(c.path(s.lensFile)); err != nil {
			return nil, fmt.Errorf("reading a lens: %w", err)
		}
	}
	return lensFrom(s.lensFile, s.lensText)
}

// defaultName uses the argument only where that is a model or a file, since any other can hold a key.
func (s spec) defaultName() string {
	switch {
	case s.kind == "reply":
		return strings.TrimSuffix(filepath.Base(s.arg), filepath.Ext(s.arg))
	case isVendor(s.kind), isAgent(s.kind):
		return cmp.Or(s.lensName, s.alias, s.arg, s.kind)
	}
	return cmp.Or(s.lensName, s.kind)
}

// focused returns the lens with more instructions.
func focused(lens panel.Lens, focus string) panel.Lens {
	if focus == "" {
		return lens
	}
	brief := lens.Brief(panel.Subject{})
	brief.Focus += "\n\n" + focus
	return brief
}

func (c *Config) commandSkeptic(s spec) (panel.Skeptic, error) {
	return command.Shell(s.arg, &command.Options{Limits: c.replyLimits()}), nil
}

func (c *Config) savedSkeptic(s spec) (panel.Skeptic, error) {
	if s.reply != nil {
		return providers.Saved(s.reply), nil
	}
	// One byte past the limit is enough for the seat to be refused for its size.
	text, err := peek.File(os.Open, c.path(s.arg), 16<<20+1)
	if err != nil {
		return nil, fmt.Errorf("reading a saved reply: %w", err)
	}
	return providers.Saved(text), nil
}

func (c *Config) path(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(c.Dir, file)
}

func (c *Config) replyLimits() providers.Limits {
	return providers.Limits{MaxBytes: c.Limits.ReplyBytes, MaxDepth: c.Limits.Nesting}
}
