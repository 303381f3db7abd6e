package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

// A preset is what we know of one program.
type preset struct {
	name       string
	args, last []string // before and after the user's
	keys       []string // the prefixes of the variables with its keys
	readOnly   bool     // it can run nothing

	// open returns the final message, and with it or an error, the usage.
	open func(stdout []byte) (providers.Response, error)
}

// Claude returns a skeptic that runs Claude Code, with only its tools to read and search.
func Claude(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "claude", open: openClaude, readOnly: true, keys: []string{"ANTHROPIC_", "CLAUDE_", "AWS_"},
		args: []string{
			"-p", "--output-format", "json", "--tools", "Read,Grep,Glob",
			"--strict-mcp-config", "--no-session-persistence",
		},
	})
}

// Codex returns a skeptic that runs Codex, which may run commands in its own read-only sandbox.
func Codex(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "codex", open: openCodex, keys: []string{"OPENAI_API_", "CODEX_"},
		args: []string{"exec", "--sandbox", "read-only", "--json", "--ephemeral", "--skip-git-repo-check"},
		last: []string{"-"},
	})
}

// Gemini returns a skeptic that runs Gemini CLI in its default mode of approval.
// With nobody to ask, that denies each edit and command, which its plan mode does not.
func Gemini(opts *AgentOptions) *Agent {
	return newAgent(opts, preset{
		name: "gemini", open: openGemini, readOnly: true, keys: []string{"GEMINI_", "GOOGLE_"},
		args: []string{"--output-format", "json", "--approval-mode", "default", "--extensions", "none"},
	})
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
	a.program = New(slices.Concat(args, o.Args, p.last), &Options{Env: append(keys, o.Env...), Limits: o.Limits})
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
	result, err := g.program.run(ctx, a, sanitize)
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
	reply.Model, reply.Usage = cmp.Or(resp.Model, g.model), g.price.Of(resp)
	reply.ReadOnly = g.readOnly
	return reply, err
}
