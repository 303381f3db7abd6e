package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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

// AgentOptions adjust an [Agent]. Nil means the defaults.
type AgentOptions struct {
	Model   string   // empty leaves the choice to the program
	Program string   // its path; empty means its usual name, on PATH
	Args    []string // added to the preset's
	Env     []string // NAME=value, added to this process's environment, of whose model keys only the vendor's are kept

	Price  *providers.Price // nil means the cost that the program reports, if any; a panel with a MaxCost needs one
	Limits providers.Limits
}

// An Agent is a coding agent's program as a skeptic. In its copy of the head
// secrets are masked and data files are reduced, as they are for a model's
// tools. It is safe for concurrent use.
type Agent struct {
	preset
	program *Skeptic
	model   string
	price   *providers.Price
}

func newAgent(opts *AgentOptions, p preset) *Agent {
	o := cmp.Or(opts, &AgentOptions{})
	args := append([]string{cmp.Or(o.Program, p.name)}, p.args...)
	if o.Model != "" {
		args = append(args, "--model", o.Model)
	}
	keys := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		isOwn := slices.ContainsFunc(p.keys, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		return !secret.IsKeyVar(name) || !isOwn
	})
	a := &Agent{preset: p, model: o.Model, price: deep.Copy(o.Price)}
	env := slices.Concat(keys, p.env, o.Env)
	a.program = New(slices.Concat(args, o.Args, p.last), &Options{Env: env, Limits: o.Limits})
	a.program.ownKeys = true
	return a
}

// Ready reports a program that cannot be found.
func (g *Agent) Ready(ctx context.Context) error { return g.program.Ready(ctx) }

// Estimate returns the cost of the prompt and one answer. An agent that reads much costs more.
func (g *Agent) Estimate(a panel.Assignment) panel.Usage {
	return providers.NewSkeptic(nil, &providers.Options{Price: g.price, MaxSteps: -1}).Estimate(a)
}

// Attack runs the program, and reads the reply out of its envelope.
func (g *Agent) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if err := g.Ready(ctx); err != nil {
		return panel.Reply{}, err
	}
	result, err := g.run(ctx, a)
	if err != nil {
		return panel.Reply{}, err
	}
	resp, err := g.open(result.Stdout)
	var reply panel.Reply
	switch {
	case result.ExitCode != 0 && (err == nil || errors.Is(err, errNoEnvelope)):
		err = g.program.exitError(result)
	case err != nil:
		err = fmt.Errorf("%s: %s", g.name, g.program.masker().Mask(err.Error()))
	default:
		reply, err = g.program.parse([]byte(resp.Text), a.Task)
	}
	neverAnswered := resp.Text == "" && resp.Usage.Tokens() == 0
	if err != nil && neverAnswered && g.login != "" {
		err = fmt.Errorf("%w (to log in, %s)", err, g.login)
	}
	reply.Model, reply.Usage = cmp.Or(resp.Model, g.model), g.price.Of(resp)
	reply.ReadOnly = true // none of them can run a test
	return reply, err
}

func (g *Agent) run(ctx context.Context, a panel.Assignment) (proc.Result, error) {
	call := call{args: g.program.args, prompt: providers.Prompt(a), prepare: sanitize}
	if g.mentions {
		call.prompt = escapeMentions(call.prompt)
	}
	if g.policy != "" {
		dir, err := workspace.New("policy") // outside the copy, where the change has no say
		if err != nil {
			return proc.Result{}, fmt.Errorf("writing the policy for %s: %w", g.name, err)
		}
		defer dir.Close()
		file := filepath.Join(dir.Path, "read-only.toml")
		if strings.Contains(file, ",") {
			// It would take that for two files, find neither, and run with no policy.
			return proc.Result{}, fmt.Errorf("%s cannot load a policy from %s: "+
				"use a temporary directory with no comma in its path", g.name, file)
		}
		if err := os.WriteFile(file, []byte(g.policy), 0o400); err != nil {
			return proc.Result{}, fmt.Errorf("writing the policy for %s: %w", g.name, err)
		}
		call.args = append(slices.Clip(call.args), "--policy", file)
	}
	return g.program.run(ctx, a, call)
}
