package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/verify"
)

// FromProbe returns a report that holds only the result of a probe, so that any
// renderer can show it. It fails if a check failed, and escalates if one could
// not be made, or if nothing was checked.
func FromProbe(result *probe.Result) *verify.Report {
	r := &verify.Report{Task: "probe", Probe: result, Outcome: outcomeOf(result.Status())}
	all, passed := checks(result), 0
	for _, c := range all {
		if c.Status == probe.Pass {
			passed++
		} else {
			r.Reasons = append(r.Reasons, c.reason())
		}
	}
	r.Headline = fmt.Sprintf("%d of %s green.", passed, count(len(all), "check"))
	if len(all) == 0 {
		r.Headline, r.Reasons = "Not decided: nothing was checked.", []string{"nothing was checked"}
	}
	return r
}

func outcomeOf(s probe.Status) verify.Outcome {
	switch s {
	case probe.Pass:
		return verify.Pass
	case probe.Fail:
		return verify.Fail
	}
	return verify.Escalate
}

// A check is a criterion or an invariant, with the level at which it stopped.
type check struct {
	probe.Check
	name, level string
}

func (c check) reason() string {
	if c.Status == probe.Fail {
		return fmt.Sprintf("%s fails at %s", c.name, c.level)
	}
	return fmt.Sprintf("%s could not be checked at %s", c.name, c.level)
}

func checks(result *probe.Result) (all []check) {
	if result == nil {
		return nil
	}
	for _, criterion := range result.Criteria {
		c := check{name: criterion.ID, Check: probe.Check{Status: criterion.Status()}}
		for _, level := range criterion.Levels.List() {
			if level.Check == nil || level.Check.Status != probe.Pass {
				c.level, c.Evidence = level.Name, cmp.Or(level.Check, &probe.Check{Evidence: "not run"}).Evidence
				break
			}
		}
		all = append(all, c)
	}
	for _, v := range result.Invariants {
		all = append(all, check{probe.Check{Status: v.Status, Evidence: join("\n", v.Evidence, v.Warning)}, v.Invariant, "invariant"})
	}
	return all
}

// probeSections are the grid of criteria by level, and the invariants. Each has
// the evidence of what did not pass, or with all set of everything.
func probeSections(result *probe.Result, all bool) []section {
	if result == nil {
		return nil
	}
	grid := section{Title: "Contract", Grid: true, Head: []string{"criterion"}}
	for _, level := range (probe.Levels{}).List() {
		grid.Head = append(grid.Head, level.Name)
	}
	for _, c := range result.Criteria {
		row := []cell{{Text: c.ID}}
		for _, level := range c.Levels.List() {
			if level.Check == nil {
				row = append(row, cell{"– not run", faint})
				continue
			}
			row = append(row, statusCell(level.Check.Status))
			if all || level.Check.Status != probe.Pass {
				grid.Fields = appendField(grid.Fields, field{c.ID + ", " + level.Name, level.Check.Evidence, true})
			}
		}
		grid.Rows = append(grid.Rows, row)
	}
	held := section{Title: "Invariants", Head: []string{"invariant", "status"}}
	for _, v := range result.Invariants {
		held.Rows = append(held.Rows, []cell{{Text: v.Invariant}, statusCell(v.Status)})
		if all || v.Status != probe.Pass {
			held.Fields = appendField(held.Fields, field{v.Invariant, strings.TrimSpace(v.Evidence + "\n" + v.Warning), true})
		}
	}
	return []section{grid, held}
}

func statusCell(s probe.Status) cell { return outcomeCell(outcomeOf(s), "pass", "fail", "unknown") }
