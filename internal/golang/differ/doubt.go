package differ

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// doubt examines a sighting. An odd value is still input, unless the head does not return for it.
func (u *unit) doubt(s *sighting) Doubt {
	p := s.upToSymptom()
	point := u.accused(p)
	isPanic := s.kind == Crashes || s.kind == NewCrashes
	var odd inputs.Oddities
	if isPanic || s.kind == Hangs || s.kind == Exits {
		odd = u.generator.Oddities(p)
	}
	switch {
	case odd.Circular && !isPanic:
		return CircularInput
	case odd.Huge:
		return HugeInput
	case odd.Negative && !u.providesForSign(s, p):
		return NegativeInput
	case odd.Unset && (!isPanic || strings.Contains(s.head.Message, "nil")):
		return UnsetInput
	case s.head.Ending == driver.Blocked && u.waits(s):
		return MayWait
	case !point.Importable() && u.index.Guarded(point.Obj):
		return GuardedInput
	}
	return NoDoubt
}

var waiting = regexp.MustCompile(`\b(Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|WithTimeout|WithDeadline)\(`)

// waits reports whether a changed function that ran may be waiting for a time.
func (u *unit) waits(s *sighting) bool {
	return slices.ContainsFunc(s.head.Hits, func(hit int) bool {
		f := u.head.counters[hit/driver.Buckets].function
		return f != nil && waiting.MatchString(f.Text())
	})
}

// providesForSign reports whether the base tests the sign of a number, in a
// function that the program calls, or in a changed one that it ran.
func (u *unit) providesForSign(s *sighting, p inputs.Program) bool {
	names := map[string]bool{}
	for _, fn := range slice.Filter(slice.Map(p, inputs.Step.Callee), func(fn *types.Func) bool { return fn != nil }) {
		names[nameOf(fn)] = true
	}
	for _, hit := range s.base.Hits {
		if f := u.base.counters[hit/driver.Buckets].function; f != nil {
			names[f.Name] = true
		}
	}
	funcs := u.functionsOfBase(slice.Map(u.packages, u.dirOf))
	return slices.ContainsFunc(funcs, func(d syntax.Decl) bool { return names[d.Name] && testsSign(d.Node) })
}

// optional returns what the base's code in some directories compares with nil:
// the names of fields, and those of parameters after their function's and a space.
func (c *change) optional(dirs []string) map[string]bool {
	names := map[string]bool{}
	for _, fn := range c.functionsOfBase(dirs) {
		for n := range ast.Preorder(fn.Node) {
			comparison, ok := n.(*ast.BinaryExpr)
			if !ok || types.ExprString(comparison.Y) != "nil" {
				continue
			}
			switch operand := comparison.X.(type) {
			case *ast.SelectorExpr:
				names[operand.Sel.Name] = true
			case *ast.Ident:
				names[fn.Func().Name.Name+" "+operand.Name] = true
			}
		}
	}
	return names
}

func (c *change) functionsOfBase(dirs []string) (funcs []syntax.Decl) {
	for _, dir := range dirs {
		for _, name := range syntax.FilesIn(c.Base.FS, dir, syntax.IsCode) {
			funcs = append(funcs, syntax.Read(c.Base.FS, name).Funcs()...)
		}
	}
	return funcs
}

// testsSign reports whether code provides for a number below zero.
func testsSign(node ast.Node) bool {
	isLow := func(e ast.Expr) bool { return slices.Contains([]string{"0", "1", "-1"}, types.ExprString(e)) }
	for n := range ast.Preorder(node) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			isOrder := slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, n.Op)
			_, ofCall := n.X.(*ast.CallExpr) // such as len
			if isOrder && !ofCall && (isLow(n.X) || isLow(n.Y)) {
				return true
			}
		case *ast.CallExpr:
			if types.ExprString(n.Fun) == "max" && slices.ContainsFunc(n.Args, isLow) {
				return true
			}
		}
	}
	return false
}
