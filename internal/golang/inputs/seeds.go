package inputs

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/driver"
)

// The limits on what is read of tests.
const (
	maxRows     = 400 // of one table
	maxSeeds    = 3000
	maxSteps    = 80 // of one seed
	maxUnrolled = 8
	maxInlined  = 4 // calls of helpers, one within another
)

// readSeeds turns the tests into programs. It keeps their calls and values, and
// drops their assertions and most of their control flow: any program that
// results is input, whether or not it is just what the test does.
func (v *Vocabulary) readSeeds() {
	seen := map[string]bool{}
	for _, tests := range v.tests {
		for _, file := range tests.Files {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && isTestFunc(fn) {
					v.readTest(fn, tests.Info, seen)
				}
			}
		}
	}
	clear(v.nodes) // more types have been admitted
}

func isTestFunc(fn *ast.FuncDecl) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(fn.Name.Name, prefix) }
	isNamedSo := slices.ContainsFunc([]string{"Test", "Example", "Fuzz", "Benchmark"}, hasPrefix)
	return isNamedSo && fn.Recv == nil && fn.Body != nil && fn.Name.Name != "TestMain"
}

// readTest reads a test once for each row of its tables.
func (v *Vocabulary) readTest(fn *ast.FuncDecl, info *types.Info, seen map[string]bool) {
	for row, rows := 0, 1; row < min(rows, maxRows) && len(v.Seeds) < maxSeeds; row++ {
		r := &reader{
			v: v, info: info, row: row,
			bound: map[types.Object]binding{}, made: map[ast.Expr]*Expr{}, reading: map[ast.Expr]bool{},
		}
		r.block(fn.Body.List)
		rows = max(rows, r.rows)
		parts := v.split(r.steps)
		if len(parts) == 0 && row > 2 {
			return
		}
		for _, p := range parts {
			if key := v.describe(p); !seen[key] {
				seen[key] = true
				v.Seeds = append(v.Seeds, p)
				for _, s := range p {
					v.admit(s.Expr)
				}
			}
		}
	}
}

// split returns the parts of a test that share no variable, and call an entry point.
func (v *Vocabulary) split(p Program) (parts []Program) {
	sharing := sets{}
	for _, s := range p {
		s.each(func(e *Expr) {
			if e.Op == driver.Var {
				sharing.join(e.stepID(), s.ID)
			}
		})
	}
	done := map[int]bool{}
	for _, anchor := range p {
		last := sharing.leader(anchor.ID)
		if done[last] || !v.isEntry[anchor.Callee()] && !v.handsOver(anchor) {
			continue
		}
		done[last] = true
		part := p.neededBy(func(s Step) bool {
			return sharing.leader(s.ID) == last || s.ID < last && setsEnvironment(s)
		})
		parts = append(parts, part[:min(len(part), maxSteps)].tidy())
	}
	return parts
}

// handsOver reports whether a step gives code outside the module, such as an
// encoder, a value whose methods are entry points.
func (v *Vocabulary) handsOver(s Step) bool {
	if s.Callee() == nil || v.IsOwn(s.Callee()) {
		return false
	}
	return slices.ContainsFunc(s.Args[1:], func(arg *Expr) bool {
		named := namedOf(arg.Type)
		return named != nil && slices.ContainsFunc(slices.Collect(named.Origin().Methods()), func(fn *types.Func) bool {
			return v.isEntry[fn] && isHook(fn.Name())
		})
	})
}

// isHook reports whether the standard library looks for a method of this name.
func isHook(name string) bool {
	return strings.Contains(strings.ToLower(name), "marshal") || name == "String" || name == "Read" || name == "Write"
}

func setsEnvironment(s Step) bool {
	fn := s.Callee()
	return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "os" && fn.Name() != "Getenv"
}
