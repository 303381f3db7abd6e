package contract

import (
	"cmp"
	"fmt"
	"go/parser"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/contract/internal/effect"
	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// Validate returns an [*Error] if c has no criteria, a criterion with no name
// or a repeated one, a threshold outside 7 to 10, some slots but not all four, a
// slot that checks nothing, a path outside the tree, or a bad pattern.
func (c *Contract) Validate() error {
	var v validator
	v.contract(c)
	return v.err()
}

type validator struct {
	lines    strictyaml.Lines
	problems []Problem
	native   bool // the contract's inputs are Go
}

func (v *validator) err() error {
	if len(v.problems) == 0 {
		return nil
	}
	return &Error{Problems: v.problems}
}

// require records a problem with the value at a path unless ok.
func (v *validator) require(ok bool, at, format string, args ...any) {
	if !ok {
		v.problems = append(v.problems, Problem{v.lines.Of(at), at + ": " + fmt.Sprintf(format, args...)})
	}
}

func index(at string, i int) string { return fmt.Sprintf("%s[%d]", at, i) }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// IsGo reports whether the contract is about Go code.
func (c *Contract) IsGo() bool {
	return c.Language == "" || strings.EqualFold(c.Language, "go") || strings.EqualFold(c.Language, "golang")
}

func (v *validator) contract(c *Contract) {
	c = cmp.Or(c, &Contract{})
	v.native = c.IsGo()
	v.require(len(c.Criteria) > 0, "criteria", "the contract is empty; it needs at least one criterion")
	seen := map[string]bool{}
	for i, cr := range c.Criteria {
		at := index("criteria", i)
		v.require(!blank(cr.Name), at, "a criterion needs a name")
		v.require(blank(cr.Name) || !seen[cr.Name], at+".name",
			"duplicate name %q; each criterion needs its own", cr.Name)
		seen[cr.Name] = true
		v.require(cr.Threshold == 0 || cr.Threshold >= MinThreshold && cr.Threshold <= 10, at+".threshold",
			"%d is not from %d to 10", cr.Threshold, MinThreshold)
		if cr.HasSlots() {
			v.slots(cr, at)
		} else {
			v.require(!blank(cr.Description), at, "%q needs a description, or the four slots", cr.Name)
		}
	}
	v.share(c.Invariants.NewCodeCoverage, "invariants.coverage.new_code_minimum")
	v.names(c.Invariants.PublicAPIUnchanged, "invariants.public_api_unchanged")
	for i, pattern := range c.Invariants.NoSecretPatterns {
		if at := index("invariants.no_secret_patterns", i); pattern != "*" {
			re, err := regexp.Compile(pattern)
			v.require(err == nil, at, "bad pattern %q: %v", pattern, err)
			v.require(err != nil || !re.MatchString(""), at, "bad pattern %q: it matches every line", pattern)
		}
	}
}

func (v *validator) slots(c Criterion, at string) {
	present := func(ok bool, slot string) bool {
		const rule = "a probed criterion has all of exists, substantive, wired and functional"
		v.require(ok, at, "%q lacks the slot %q; %s", c.Name, slot, rule)
		return ok
	}
	if present(c.Exists != nil, "exists") {
		v.exists(c.Exists, at+".exists")
	}
	if present(c.Substantive != nil, "substantive") {
		v.substantive(c.Substantive, at+".substantive")
	}
	if present(c.Wired != nil, "wired") {
		v.wired(c.Wired, at+".wired")
	}
	if present(c.Functional != nil, "functional") {
		f := c.Functional
		runsTests := f.Runner+f.Target+f.Report != "" || len(f.MustPass) > 0 || f.ExitCode != 0
		v.command(f.Command, runsTests, at+".functional")
		v.require(f.ExitCode >= 0, at+".functional.exit_code", "%d is no exit code", f.ExitCode)
		v.names(f.MustPass, at+".functional.must_pass")
		if f.Report != "" {
			v.path(f.Report, at+".functional.report")
		}
	}
}

// command refuses keys beside a command, which would otherwise go unchecked.
func (v *validator) command(line string, others bool, at string) {
	v.require(line == "" || !blank(line), at+".command", "the command is empty")
	v.require(line == "" || !others, at+".command", "a command decides its slot alone; remove it or the other keys")
}

func (v *validator) exists(e *Exists, at string) {
	named := len(e.Files)+len(e.Symbols) > 0
	v.command(e.Command, named || e.Signature != "", at)
	v.require(named || e.Command != "" || len(e.Unchecked) > 0, at, "name a file, a symbol or a command")
	v.require(e.Signature == "" || len(e.Symbols) == 1, at+".signature", "a signature needs exactly one symbol")
	v.names(e.Symbols, at+".symbols")
	for i, file := range e.Files {
		v.path(file, index(at+".paths", i))
	}
}

func (v *validator) substantive(s *Substantive, at string) {
	demands := len(s.Imports) + len(s.Inputs) + len(s.MustImplement) + len(s.MustNot) + len(s.Branches)
	v.command(s.Command, demands > 0 || s.CoverageMin != 0, at)
	v.share(s.CoverageMin, at+".coverage_min")
	v.names(s.Imports, at+".imports")
	v.names(s.Branches, at+".branches")
	v.effects(s.MustImplement, at+".must_implement")
	v.effects(s.MustNot, at+".must_not")
	for i, in := range s.Inputs {
		at := index(at+".inputs", i)
		v.require(!blank(in.Call), at, "an input needs a call")
		v.require(!blank(in.Want) || v.lines[at+".want"] == 0, at+".want",
			`it is empty; the empty string is '""', and nil is nil`)
		if !v.native {
			continue
		}
		v.expression(in.Call, at+".call")
		v.expression(in.Want, at+".want")
		err := syntax.Parse("", []byte("package p; func _() { "+in.Setup+"\n}")).Err
		v.require(err == nil, at+".setup", "not Go statements: %v", err)
	}
}

func (v *validator) effects(list []string, at string) {
	for i, text := range list {
		_, err := effect.Parse(text)
		v.require(err == nil, index(at, i), "%v", err)
	}
}

func (v *validator) expression(text, at string) {
	if !blank(text) {
		_, err := parser.ParseExpr(text)
		v.require(err == nil, at, "%q is not a Go expression: %v", text, err)
	}
}

func (v *validator) wired(w *Wired, at string) {
	v.command(w.Command, w.EntryPoint != "" || len(w.Symbols) > 0 || w.CallSite != nil, at)
	v.require(w.EntryPoint != "" || w.Command != "" || len(w.Unchecked) > 0, at, "name an entry_point or a command")
	v.names(w.Symbols, at+".symbols")
	if w.EntryPoint != "" {
		v.path(w.EntryPoint, at+".entry_point")
	}
	if site := w.CallSite; site != nil {
		v.path(site.File, at+".call_site.file")
		isRange := 1 <= site.Lines[0] && site.Lines[0] <= site.Lines[1]
		v.require(isRange || site.Lines == [2]int{}, at+".call_site.line_range",
			"%v is no range; give the first line and the last, counted from 1", site.Lines)
	}
}

func (v *validator) path(name, at string) {
	v.require(!blank(name) && fs.ValidPath(path.Clean(strings.ReplaceAll(name, `\`, "/"))), at,
		"%q is not a path inside the tree; give one relative to its root", name)
}

func (v *validator) share(x float64, at string) {
	v.require(x >= 0 && x <= 1, at, "%v is not a share from 0 to 1; write 80%% as 0.8", x)
}

func (v *validator) names(list []string, at string) {
	for i, name := range list {
		v.require(!blank(name), index(at, i), "the entry is empty")
	}
}
