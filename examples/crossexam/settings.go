package main

import (
	"cmp"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/render"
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

// settings are the flags that override the project's configuration.
type settings struct {
	given config.Config
	seats []string
}

// countFlags defines the flags for how votes are counted.
func (s *settings) countFlags(inv *invocation) {
	inv.StringVar(&s.given.Policy, "policy", "", "count by `NAME`: majority (the default), K-of-N, weighted, any-one, unanimous or refutation-outranks")
	inv.TextVar(&s.given.FailOn, "fail-on", panel.Level(0), "the least `SEVERITY` that fails: low (the default), medium, high or critical")
}

// panelFlags defines the flags for who sits, and within what limits.
func (s *settings) panelFlags(inv *invocation) {
	c := &s.given
	inv.list(&s.seats, "seat", "seat `[LENS=]KIND[:ARGUMENT]` in place of the default, tools; the kinds are tools, openai:MODEL,\n"+
		"anthropic:MODEL, gemini:MODEL, claude, codex, gemini-cli, cmd:COMMAND, sarif:COMMAND, test:COMMAND and reply:FILE")
	inv.BoolVar(&c.Reproduce, "reproduce", false, "run the seats' failing tests in the sandbox before they count")
	inv.BoolVar(&c.CrossExamine, "cross-examine", false, "put findings that are short of quorum to fresh seats")
	inv.BoolVar(&c.EarlyStop, "early-stop", false, "skip seats that can no longer change the result")
	inv.BoolVar(&c.Sandbox, "sandbox", false, "run the witnesses in the sandbox")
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
	g := s.given
	c.Policy, c.FailOn = cmp.Or(g.Policy, c.Policy), cmp.Or(g.FailOn, c.FailOn)
	c.Reproduce, c.CrossExamine = g.Reproduce || c.Reproduce, g.CrossExamine || c.CrossExamine
	c.EarlyStop, c.Sandbox, c.Cache = g.EarlyStop || c.EarlyStop, g.Sandbox || c.Sandbox, g.Cache || c.Cache
	c.TestFlags, c.Exclude = append(c.TestFlags, g.TestFlags...), append(c.Exclude, g.Exclude...)

	l := &c.Limits
	l.Timeout, l.Deadline = cmp.Or(g.Limits.Timeout, l.Timeout), cmp.Or(g.Limits.Deadline, l.Deadline)
	l.Parallel, l.Tokens, l.Cost = cmp.Or(g.Limits.Parallel, l.Parallel), cmp.Or(g.Limits.Tokens, l.Tokens), cmp.Or(g.Limits.Cost, l.Cost)
	l.Reproduction = cmp.Or(g.Limits.Timeout, l.Reproduction) // a reproduction is a call too
	return c.SetSeats(s.seats...)
}

// hidden returns the costs that the configuration does not want shown.
func hidden(c *config.Config) render.Hide {
	off := func(shown *bool) bool { return shown != nil && !*shown }
	v := c.CostVisibility
	return render.Hide{Tokens: off(v.ShowTokens), Time: off(v.ShowTime), Cost: off(v.EstimateCost)}
}
