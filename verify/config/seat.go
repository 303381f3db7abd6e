package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/command"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/lint"
)

// A Seat describes a place on the panel. In a file, a seat that has only Use can
// be written as that text.
type Seat struct {
	// Use is [LENS=]KIND[:ARGUMENT], where an alias can stand for KIND:ARGUMENT.
	//
	//	tools                                    the toolchain witnesses
	//	openai:MODEL, anthropic:MODEL, gemini:MODEL
	//	claude, codex, gemini-cli                a coding agent, with :MODEL or without
	//	cmd:COMMAND                              a program that reads a prompt and prints a reply
	//	sarif:COMMAND, test:COMMAND              a linter or a test command, as a witness
	//	reply:FILE                               a saved reply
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

	reply []byte // of a reply seat that the settings named
}

// SetSeats replaces the seats with those that specs describe, each as in
// [Seat].Use. If any of them can vote, they replace the critics' models too.
// With no specs it changes nothing.
func (c *Config) SetSeats(specs ...string) error {
	var seats []Seat
	votes := false
	for i, text := range specs {
		s, err := c.parse(text)
		if err != nil {
			return fmt.Errorf("seat %d: %w", i+1, err)
		}
		seats, votes = append(seats, Seat{Use: text}), votes || !s.witness()
	}
	if len(seats) > 0 {
		c.Seats = seats
	}
	if votes {
		c.Critics.Code.Model, c.Critics.Security.Model, c.Critics.Domain.Model = "", "", ""
	}
	return nil
}

// A spec is a seat's Use, taken apart, with any alias resolved.
type spec struct {
	lens      panel.Angle
	kind, arg string
	alias     string
	model     Model
}

func (s spec) witness() bool { return s.kind == "tools" || s.kind == "sarif" || s.kind == "test" }

func kinds() []string {
	return slices.Concat([]string{"tools", "openai", "anthropic", "gemini", "cmd", "sarif", "test", "reply"}, slices.Sorted(maps.Keys(agents())))
}

// parse never quotes the argument in an error, since a command can hold a key.
func (c *Config) parse(text string) (s spec, err error) {
	head, arg, hasArg := strings.Cut(strings.TrimSpace(text), ":")
	if strings.ContainsAny(head, " \t\n") || head == "" {
		return s, errors.New("a seat is [LENS=]KIND[:ARGUMENT], such as tools or security=cmd:./review.sh")
	}
	if lens, kind, ok := strings.Cut(head, "="); ok {
		if err := s.lens.UnmarshalText([]byte(lens)); err != nil {
			return s, err
		}
		head = kind
	}
	s.kind, s.arg = head, strings.TrimSpace(arg)
	if m, ok := c.Models[head]; ok && !hasArg {
		s.alias = head
		s.kind, s.arg, _ = strings.Cut(m.Use, ":")
	}
	s.model = c.modelOf(s)

	_, isAgent := agents()[s.kind]
	switch {
	case !slices.Contains(kinds(), s.kind):
		nearest, _ := strictyaml.Nearest(s.kind, slices.AppendSeq(kinds(), maps.Keys(c.Models)))
		return s, fmt.Errorf("%q is no kind of seat (%s) and no alias under models; the nearest is %q", secret.Mask(s.kind), strings.Join(kinds(), ", "), nearest)
	case s.witness() && s.lens != "":
		return s, fmt.Errorf("%s is a witness, and takes no lens", s.kind)
	case s.kind == "tools" && hasArg:
		return s, errors.New("tools takes no argument: set testFlags, or seat test:COMMAND")
	case s.kind != "tools" && !isAgent && s.arg == "":
		return s, fmt.Errorf("%s needs an argument after a colon", s.kind)
	}
	return s, nil
}

// seats builds what one Seat describes: three seats for tools, and otherwise one.
func (c *Config) seats(from Seat) ([]panel.Seat, error) {
	s, err := c.parse(from.Use)
	if err != nil {
		return nil, err
	}
	var seats []panel.Seat
	switch opts := (&lint.Options{Report: from.Report, Paths: from.Paths, Sandbox: c.Sandbox}); s.kind {
	case "tools":
		seats = gotool.Panel(c.ToolOptions()).Seats
	case "sarif":
		seats = []panel.Seat{lint.SARIF(s.arg, opts)}
	case "test":
		seats = []panel.Seat{lint.Test(s.arg, opts)}
	default:
		seat, err := c.voter(from, s)
		return []panel.Seat{seat}, err
	}
	for i := range seats {
		if len(from.Paths) > 0 {
			seats[i].Paths = from.Paths
		}
		seats[i].Name = cmp.Or(from.Name, seats[i].Name)
	}
	return seats, nil
}

// ToolOptions returns the settings of the toolchain witnesses.
func (c *Config) ToolOptions() *gotool.Options {
	return &gotool.Options{TestFlags: c.TestFlags, Sandbox: c.Sandbox, EmptyingTime: c.Limits.Emptying}
}

func (c *Config) voter(from Seat, s spec) (seat panel.Seat, err error) {
	seat = panel.Seat{Weight: from.Weight, Paths: from.Paths, Budget: from.Budget, Lens: focused(cmp.Or(s.lens, panel.General), from.Focus)}
	if from.Veto != "" {
		if seat.Veto, err = threshold(from.Veto); err != nil {
			return seat, err
		}
	}
	switch s.kind {
	case "cmd":
		seat.Name = cmp.Or(from.Name, string(s.lens), s.kind)
		seat.Skeptic = command.Shell(s.arg, &command.Options{Limits: c.replyLimits()})
	case "reply":
		seat.Name = cmp.Or(from.Name, strings.TrimSuffix(filepath.Base(s.arg), filepath.Ext(s.arg)))
		seat.Skeptic, err = c.saved(from, s.arg)
	default:
		seat.Name = cmp.Or(from.Name, string(s.lens), s.alias, s.arg, s.kind)
		seat.Skeptic, err = c.modelSkeptic(s)
	}
	seat.Name = secret.Mask(seat.Name)
	return seat, err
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

func (c *Config) saved(from Seat, file string) (panel.Skeptic, error) {
	if from.reply != nil {
		return providers.Saved(from.reply), nil
	}
	f, err := os.Open(c.path(file))
	if err != nil {
		return nil, fmt.Errorf("reading a saved reply: %w", err)
	}
	defer f.Close()
	// One byte past the limit is enough for the seat to be refused for its size.
	text, err := io.ReadAll(io.LimitReader(f, 16<<20+1))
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
