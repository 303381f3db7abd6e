package render

import (
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/verify"
)

// FromProbe returns a report that holds only the result of a probe, so that any
// renderer can show it. It is [verify.ProbeReport].
func FromProbe(result *probe.Result) *verify.Report { return verify.ProbeReport(result) }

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
			held.Fields = appendField(held.Fields, field{v.Invariant, say.Join("\n", v.Evidence, v.Warning), true})
		}
	}
	return []section{grid, held}
}

func statusCell(s probe.Status) cell {
	outcomes := map[probe.Status]verify.Outcome{probe.Pass: verify.Pass, probe.Fail: verify.Fail}
	return outcomeCell(outcomes[s], "pass", "fail", "unknown")
}
