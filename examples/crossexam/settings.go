package main

import (
	"cmp"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

// taskFlags defines the flags that choose the task. The function that it returns reads them.
func taskFlags(inv *invocation) func() (panel.Task, error) {
	var task panel.Task
	inv.list(&task.Claims, "claim", "ask the seats to refute `TEXT`")
	inv.BoolVar(&task.Separately, "separately", false, "make one call for each claim")
	candidates := inv.String("candidates", "", "ask the seats to rule on the findings in `FILE`")
	return func() (_ panel.Task, err error) {
		if *candidates != "" {
			task.Candidates, err = load(inv, *candidates, providers.ParseCandidates)
		}
		return task, err
	}
}

// runnerFlags defines the flags for who sits and how they are counted. The function that it returns reads them.
func runnerFlags(inv *invocation) func() (config.Runner, error) {
	var flags settings
	flags.countFlags(inv)
	flags.panelFlags(inv)
	runner := config.Runner{Override: flags.override, Progress: inv.progress}
	inv.BoolVar(&runner.Critics, "critics", false, "seat the code, security and domain critics, each with a veto")
	waivers := inv.String("waivers", "", "trust the waivers in `FILE`, besides those of the base")
	return func() (_ config.Runner, err error) {
		if *waivers != "" {
			runner.Waivers, err = load(inv, *waivers, verify.ParseWaivers)
		}
		return runner, err
	}
}

// settings are the flags that override the project's configuration.
type settings struct {
	given config.Config
	seats []string
}

// countFlags defines the flags for how votes are counted.
func (s *settings) countFlags(inv *invocation) {
	inv.StringVar(&s.given.Policy, "policy", "",
		"count by `NAME`: majority (the default), K-of-N, weighted, any-one, unanimous or refutation-outranks")
	inv.TextVar(&s.given.FailOn, "fail-on", panel.Level(0),
		"the least `SEVERITY` that fails: low (the default), medium, high or critical")
}

// panelFlags defines the flags for who sits, and within what limits.
func (s *settings) panelFlags(inv *invocation) {
	c := &s.given
	inv.list(&s.seats, "seat", "seat `[LENS=]KIND[:ARGUMENT]` in place of the default, tools; the kinds are\n"+
		"tools, tests, vet, stubs, differential, openai:MODEL, anthropic:MODEL, gemini:MODEL, claude, codex,\n"+
		"gemini-cli, cmd:COMMAND, sarif:COMMAND, test:COMMAND and reply:FILE")
	inv.BoolVar(&c.Reproduce, "reproduce", false, "run the seats' failing tests in the sandbox before they count")
	inv.BoolVar(&c.CrossExamine, "cross-examine", false, "put findings that are short of quorum to fresh seats")
	inv.BoolVar(&c.EarlyStop, "early-stop", false, "skip seats that can no longer change the result")
	inv.BoolVar(&c.Sandbox, "sandbox", false, "run the witnesses in the sandbox")
	inv.StringVar(&c.Isolation, "isolation", "",
		"confine the seats' tests and generated calls by `NAME`: bwrap, wasm or auto (the default)")
	inv.BoolVar(&c.Cache, "cache", false, "keep the models' replies, so that a rerun is free")
	inv.list(&c.TestFlags, "test-flag", "pass `FLAG` to go test")
	inv.list(&c.Exclude, "exclude", "need no review of files that match `GLOB`")
	inv.DurationVar(&c.Limits.Timeout, "timeout", 0, "end one call after `DURATION` (default 15m)")
	inv.DurationVar(&c.Limits.Deadline, "deadline", 0, "end the run after `DURATION`")
	inv.IntVar(&c.Limits.Parallel, "parallel", 0, "run `N` seats at once (default 3)")
	inv.Int64Var(&c.Limits.Tokens, "max-tokens", 0, "end the run after `N` tokens")
	inv.Float64Var(&c.Limits.Cost, "max-cost", 0, "end the run after `DOLLARS`")
}

// override lays the flags that were given over c.
func (s *settings) override(c *config.Config) error {
	given := s.given
	c.Policy = cmp.Or(given.Policy, c.Policy)
	if given.FailOn != 0 {
		c.FailOn = given.FailOn
		c.FailOnByOrigin = c.FailOnByOrigin.OnlyNever()
	}
	c.Reproduce = given.Reproduce || c.Reproduce
	c.CrossExamine = given.CrossExamine || c.CrossExamine
	c.EarlyStop = given.EarlyStop || c.EarlyStop
	c.Sandbox = given.Sandbox || c.Sandbox
	c.Isolation = cmp.Or(given.Isolation, c.Isolation)
	c.Cache = given.Cache || c.Cache
	c.TestFlags = append(c.TestFlags, given.TestFlags...)
	c.Exclude = append(c.Exclude, given.Exclude...)

	c.Limits.Timeout = cmp.Or(given.Limits.Timeout, c.Limits.Timeout)
	c.Limits.Reproduction = cmp.Or(given.Limits.Timeout, c.Limits.Reproduction) // a reproduction is a call too
	c.Limits.Deadline = cmp.Or(given.Limits.Deadline, c.Limits.Deadline)
	c.Limits.Parallel = cmp.Or(given.Limits.Parallel, c.Limits.Parallel)
	c.Limits.Tokens = cmp.Or(given.Limits.Tokens, c.Limits.Tokens)
	c.Limits.Cost = cmp.Or(given.Limits.Cost, c.Limits.Cost)
	return c.SetSeats(s.seats...)
}
