// Package command seats a program.
//
// # Any program
//
// [New] and [Shell] run a program for each call, in the root of its own copy of
// the head. It gets [providers.Prompt] on standard input, and prints its reply
// on standard output. It is not confined: it runs as the user, with the user's
// model keys, since it may well call a model. What it changes in its copy is
// thrown away.
//
// # Coding agents
//
// [Claude], [Codex] and [Gemini] run those programs with read-only flags, read
// their envelopes and usage, and keep the reviewed tree's own agent settings
// and instructions out of the copy. They follow the programs' documentation,
// and were tested against stand-in scripts, never against the programs.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// Options adjust a [Skeptic]. Nil means the defaults.
type Options struct {
	Env    []string         // NAME=value, added to this process's environment
	Limits providers.Limits // a program that prints more than MaxBytes is ended
}

// A Skeptic runs a program for each call. It is safe for concurrent use.
type Skeptic struct {
	args []string
	opts Options

	ownKeys bool // opts.Env has all the keys that it needs
}

// New returns a skeptic that runs the program args[0] with the arguments
// args[1:]. A relative path to the program is taken from the root of the head.
func New(args []string, opts *Options) *Skeptic {
	return &Skeptic{args: slices.Clone(args), opts: deep.Copy(*cmp.Or(opts, &Options{}))}
}

// Shell returns a skeptic that runs line through the system's shell.
func Shell(line string, opts *Options) *Skeptic {
	if strings.TrimSpace(line) == "" {
		return New(nil, opts)
	}
	return New(proc.Shell(line), opts)
}

// Ready reports a program that cannot be found.
func (s *Skeptic) Ready(context.Context) error {
	if len(s.args) == 0 || s.args[0] == "" {
		return errors.New("the seat's command is empty: name a program")
	}
	program := s.args[0]
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		return nil // it is in a tree that we have yet to see
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("cannot run %s: install it, or give its full path: %w", program, err)
	}
	return nil
}

// Attack runs the program. An exit status other than zero is an error, whatever was printed.
func (s *Skeptic) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if err := s.Ready(ctx); err != nil {
		return panel.Reply{}, err
	}
	result, err := s.run(ctx, a, call{args: s.args, prompt: providers.Prompt(a)})
	if err != nil {
		return panel.Reply{}, err
	}
	if result.ExitCode != 0 {
		return panel.Reply{Raw: s.masker().Mask(string(result.Stdout))}, s.exitError(result)
	}
	return s.parse(result.Stdout, a.Task)
}

func (s *Skeptic) parse(text []byte, task panel.Task) (panel.Reply, error) {
	reply, err := s.opts.Limits.ParseReply(text, task)
	masker := s.masker()
	if err != nil && masker.Mask(err.Error()) != err.Error() {
		err = panel.ErrUnreadable // the explanation quotes a key
	}
	return reply.Masked(s.keys()...), err
}

// masker also knows the keys that were given to the program alone.
func (s *Skeptic) masker() secret.Masker { return secret.NewMasker(s.keys()...) }

func (s *Skeptic) keys() (keys []string) {
	for _, setting := range s.opts.Env {
		if name, value, _ := strings.Cut(setting, "="); secret.IsKeyVar(name) {
			keys = append(keys, value)
		}
	}
	return keys
}

// A call is one run of the program.
type call struct {
	args    []string
	prompt  string
	prepare func(ctx context.Context, dir string) error // if set, it may first change the copy
}

// run runs the program in a fresh copy.
func (s *Skeptic) run(ctx context.Context, a panel.Assignment, c call) (proc.Result, error) {
	dir, err := s.checkout(ctx, a)
	if err != nil {
		return proc.Result{}, fmt.Errorf("copying the head: %w", err)
	}
	defer dir.Close()
	if c.prepare != nil {
		if err := c.prepare(ctx, dir.Path); err != nil {
			return proc.Result{}, fmt.Errorf("preparing the copy of the head: %w", err)
		}
	}
	limit := cmp.Or(s.opts.Limits.MaxBytes, proc.DefaultMaxOutput)
	result, err := proc.Run(ctx, proc.Cmd{
		Args: c.args, Dir: dir.Path, Env: s.opts.Env, Stdin: []byte(c.prompt),
		MaxOutput: limit, KeepKeys: !s.ownKeys,
	})
	if errors.Is(err, proc.ErrFlood) {
		err = fmt.Errorf("%w: the program printed more than %d bytes", panel.ErrLimit, limit)
	}
	return result, err
}

func (s *Skeptic) checkout(ctx context.Context, a panel.Assignment) (*workspace.Dir, error) {
	if a.Trees.Head == nil {
		return workspace.New("seat")
	}
	return workspace.Checkout(ctx, a.Trees.Head, "seat")
}

func (s *Skeptic) exitError(r proc.Result) error {
	message := fmt.Sprintf("%s exited with status %d", filepath.Base(s.args[0]), r.ExitCode)
	if tail := r.Tail(); tail != "" {
		message += ": " + s.masker().Mask(tail)
	}
	return errors.New(message)
}
