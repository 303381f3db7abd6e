package differ

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/entry"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// describe turns a sighting into a difference with its test, or returns nil.
func (u *unit) describe(s *sighting) *Difference {
	p := s.upToSymptom()
	point := u.accused(p)
	if s.was != nil && tellsTheDate(s.was.Value) {
		return nil
	}
	d := &Difference{Kind: s.kind, Doubt: u.doubt(s), Entry: point.Name, Ran: map[ast.Node]bool{}}
	recursed := s.head.Message == driver.Recursion || s.kind == Exits
	if isMisuse := d.Doubt == CircularInput && recursed; isMisuse || d.Kind == NewCrashes && d.Doubt != NoDoubt {
		return nil
	}
	check := inputs.Check{Fact: s.was, Timed: s.kind == Hangs || s.kind == Exits, Name: testName(point.Name)}
	check.Comment = "This holds before the change, and not after it."
	if s.kind == NewCrashes {
		check.Comment = "This panics."
	}
	home, pkg := point.Pkg, "main"
	if !u.isCommand() {
		if !inputs.CanImport(home.Path, u.packages[0].Path) {
			home = u.packages[0]
		}
		pkg = home.Name + "_test"
	}
	example, err := u.vocabulary.Example(p, check, pkg)
	if err != nil {
		return nil
	}
	d.TestName, d.Test = example.Test, example.File
	stem := strings.ToLower(strings.TrimPrefix(example.Test, "Test"))
	d.TestPath = path.Join(u.dirOf(home), "crossexam_"+stem+"_test.go")
	d.formats = slices.ContainsFunc(p, isLikePrintf)
	d.Setup, d.Subject = example.Lines, example.Subject
	d.Base, d.Head = s.sides()
	d.Base, d.Head = example.Rename(d.Base), example.Rename(d.Head)
	u.locate(d, s)
	return d
}

func isLikePrintf(s inputs.Step) bool {
	fn := s.Callee()
	if fn == nil || !fn.Signature().Variadic() {
		return false
	}
	params := fn.Signature().Params()
	list, ok := params.At(params.Len() - 1).Type().(*types.Slice)
	return ok && types.IsInterface(list.Elem())
}

func testName(function string) string {
	letters := []rune(strings.ReplaceAll(function, ".", ""))
	return strings.ToUpper(string(letters[0])) + string(letters[1:])
}

// tellsTheDate reports whether a value holds today's date, so that its test would fail tomorrow.
func tellsTheDate(value string) bool {
	today := time.Now().UTC()
	layouts := []string{"2006-01-02", "2006/01/02", "20060102", "02 Jan 2006", "Jan _2"}
	dates := slice.Map(layouts, today.Format)
	return slices.ContainsFunc(dates, func(date string) bool { return strings.Contains(value, date) })
}

// accused returns the last entry point that a program calls by name, or else the nearest to the change.
func (u *unit) accused(p inputs.Program) entry.Point {
	for _, step := range slices.Backward(p) {
		if i := slices.IndexFunc(u.points, func(point entry.Point) bool { return point.Obj == step.Callee() }); i >= 0 {
			return u.points[i]
		}
	}
	return u.points[0]
}

// sides words what the base and the head gave.
func (s *sighting) sides() (base, head string) {
	if s.was != nil && s.now != nil {
		return wording(s.was), wording(s.now)
	} else if s.was != nil {
		return "present", "missing"
	}
	head = "panic: " + strings.TrimPrefix(s.head.Message, "runtime error: ")
	switch s.kind {
	case Exits:
		head = "ends the process"
	case NewCrashes:
		return "", head
	}
	results := slice.Filter(s.base.Facts, func(f driver.Fact) bool { return f.Step == s.step && f.Path == "" })
	if len(results) == 1 || len(results) > 1 && results[0].Form == driver.Failed && results[0].Value == "true" {
		return wording(&results[0]), head
	}
	return "returns", head
}

func wording(f *driver.Fact) string {
	holds := f.Value == "true"
	switch {
	case f.Form == driver.Failed && holds:
		return "error " + strconv.Quote(f.Remark)
	case f.Form == driver.Failed:
		return "no error"
	case f.Form == driver.IsNil && holds:
		return "nil"
	case f.Form == driver.IsNil:
		return "not nil"
	case f.Form == driver.Length:
		return "length " + f.Value
	}
	return strings.ReplaceAll(f.Value, "interface {}", "any")
}

// locate points a difference at its panic, or else at the first edited code that ran.
func (u *unit) locate(d *Difference, s *sighting) {
	first := u.own()[0]
	d.File, d.Line = first.File.Path, first.Line()
	isExact := false
	for _, hit := range slices.Backward(s.head.Hits) {
		c := u.head.counters[hit/driver.Buckets]
		if c.function == nil {
			continue
		}
		d.Ran[c.node] = true
		if c.edited || !isExact {
			d.File, d.Line = c.function.File.Path, c.function.File.Line(c.node.Pos())
			isExact = c.edited
		}
	}
	if at := u.changedAt(s.site); at != nil {
		d.File, d.Line = at.File, at.Line
	}
}

// changedAt reads the site of a panic, and returns it if it is within a changed function.
func (u *unit) changedAt(site string) *scope.Place {
	i := strings.LastIndexByte(site, ':')
	line, _ := strconv.Atoi(site[i+1:])
	for _, f := range u.Funcs {
		// The path is the checkout's, or with -trimpath the module's.
		inModule := strings.TrimPrefix(u.Module.Pattern(f.File.Path), ".")
		if i > 0 && strings.HasSuffix(site[:i], inModule) && f.Line() <= line && line <= f.EndLine() {
			return &scope.Place{File: f.File.Path, Line: line}
		}
	}
	return nil
}
