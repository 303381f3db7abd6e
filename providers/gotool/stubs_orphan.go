package gotool

import (
	"go/ast"
	"regexp"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

// findOrphans reports the added functions of m that nothing uses.
func (r *review) findOrphans(prog *graph.Program, m *scope.Module, added map[*graph.Func]*edit.Function) {
	if len(added) == 0 {
		return
	}
	reach := prog.FromOutside()
	isUnreached := func(g *graph.Func) bool { return reach.Of(g) == graph.Unreachable }
	isOrphan := func(g *graph.Func) bool { return added[g] != nil && isUnreached(g) }
	if slices.ContainsFunc(prog.Funcs(), isOrphan) {
		unreached := slice.Filter(prog.Funcs(), isUnreached)
		reach = prog.FromOutside(append(prog.Needed(r.Head.FS, unreached), slice.Filter(unreached, isTestDouble)...)...)
	}
	followers := calledByOthers(prog, slice.Filter(prog.Funcs(), isOrphan))
	mayHideCaller := slices.ContainsFunc(prog.Packages, func(p *graph.Package) bool { return p.Err != nil })
	commands := prog.From(slices.DeleteFunc(prog.Funcs(), func(g *graph.Func) bool {
		return !g.IsMain() || exampleDir.MatchString(g.File)
	})...)
	for _, g := range prog.Funcs() {
		switch {
		case added[g] == nil:
		case slices.Contains(followers, g): // it has the fate of its caller
			r.accused = append(r.accused, added[g])
		case isOrphan(g):
			r.accuse(added[g], panel.Finding{
				Rule: RuleOrphan, Severity: panel.Low, Suspected: mayHideCaller || ast.IsGenerated(added[g].File.File),
				Title:    "is new, and no code but tests can reach it",
				Evidence: "No path of calls leads to it from a command, or from what another module can import.",
				Fix:      "Call it, or remove it.",
			})
		case g.Pkg.Dir != m.Dir && len(reach.Sites(g)) == 0 && isAloneUncalled(g, commands):
			r.accuse(added[g], panel.Finding{
				Rule: RuleUncalled, Severity: panel.Low, Suspected: true,
				Title:    "is new, and no command calls it",
				Evidence: "The module's commands use every other exported function of its package.",
			})
		}
	}
}

var (
	exampleDir = regexp.MustCompile(`(^|/)_?(examples?|demo|demo[-_][\w-]*)/`)
	testDouble = regexp.MustCompile(`(^fake|^mock|Fake|Mock)([^a-z]|$)|ForTest`)
)

// isTestDouble reports whether the name of g says that it is there for tests.
func isTestDouble(g *graph.Func) bool { return testDouble.MatchString(g.Name) }

// calledByOthers returns the orphans that would be reached if the outermost ones were.
func calledByOthers(prog *graph.Program, orphans []*graph.Func) []*graph.Func {
	all := prog.From(orphans...)
	outermost := slice.Filter(orphans, func(g *graph.Func) bool { return len(all.Sites(g)) == 0 })
	reach := prog.From(outermost...)
	return slice.Filter(orphans, func(g *graph.Func) bool {
		return reach.Of(g) == graph.Called && !slices.Contains(outermost, g)
	})
}

// isAloneUncalled reports whether g is the one exported function of its package
// that no command reaches. Such a package is part of an application, and no library.
func isAloneUncalled(g *graph.Func, commands *graph.Reach) bool {
	exported := slice.Filter(g.Pkg.Funcs, func(f *graph.Func) bool { return f.Importable() && f.Decl.Recv == nil })
	uncalled := slice.Filter(exported, func(f *graph.Func) bool { return commands.Of(f) == graph.Unreachable })
	return len(exported) > 1 && slices.Equal(uncalled, []*graph.Func{g})
}
