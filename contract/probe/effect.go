package probe

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/contract/internal/effect"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/harness"
)

// effect holds a demand against what was seen.
func (l *substantiveLevel) effect(r *observations, d demand) Check {
	seen, err := l.sighting(r, d)
	switch {
	case err != nil:
		return unknown("%s: %v", d.text, err)
	case seen != "" && d.forbidden:
		return fail("%s is forbidden, but %s", d.text, seen)
	case seen != "":
		return pass("%s: %s", d.text, seen)
	case d.forbidden:
		return pass("%s never occurred", d.text)
	}
	return fail("%s is required, but never occurred", d.text)
}

// sighting describes an occurrence of the effect, or returns "" if there was none.
func (l *substantiveLevel) sighting(r *observations, d demand) (string, error) {
	if d.Kind == effect.Calls {
		return l.called(r, symbol(d.Arg))
	}
	for i, o := range r.inputs {
		if what := occurred(o, d); what != "" {
			return l.criterion.Substantive.Inputs[i].Call + " " + what, nil
		}
	}
	if len(r.inputs) > 0 {
		return "", nil
	}
	if d.Kind != effect.Error && d.Kind != effect.Panic {
		return "", errors.New("files and output cannot be told from those of the tests; give inputs")
	}
	for _, f := range l.funcs() {
		if d.Kind == effect.Error && r.trace.Erred(f) {
			return f.Name + " returned an error in a test", nil
		}
		if d.Kind == effect.Panic && r.trace.Panicked(f) {
			return f.Name + " panicked in a test", nil
		}
	}
	return "", nil
}

func occurred(o harness.Observation, d demand) string {
	matches := func(name string) bool {
		glob := strings.TrimPrefix(d.Arg, "./")
		atAnyDepth := !strings.Contains(d.Arg, "/") && doublestar.MatchUnvalidated(glob, path.Base(name))
		return atAnyDepth || doublestar.MatchUnvalidated(glob, name)
	}
	switch {
	case d.Kind == effect.Error && len(o.Errors) > 0:
		return fmt.Sprintf("returned the error %q", o.Errors[0])
	case d.Kind == effect.Panic && len(o.Panics) > 0:
		return "panicked: " + o.Panics[0]
	case d.Kind == effect.Stdout && o.Stdout != "" && d.Pattern.MatchString(o.Stdout):
		return fmt.Sprintf("printed %q", d.Pattern.FindString(o.Stdout))
	case d.Kind == effect.Stderr && o.Stderr != "" && d.Pattern.MatchString(o.Stderr):
		return fmt.Sprintf("printed %q", d.Pattern.FindString(o.Stderr))
	case d.Kind != effect.Writes:
		return ""
	}
	if i := slices.IndexFunc(o.Wrote, matches); i >= 0 {
		return "wrote " + o.Wrote[i]
	}
	// Removing a file breaks a promise to leave it alone, and keeps none to write it.
	if i := slices.IndexFunc(o.Removed, matches); i >= 0 && d.forbidden {
		return "removed " + o.Removed[i]
	}
	return ""
}

// called looks for a call of target that ran. An input or a test may call it
// too, so only code that the subjects can reach counts.
func (l *substantiveLevel) called(r *observations, target symbol) (string, error) {
	reach := l.prog.From(l.funcs()...)
	var asValue string
	for _, f := range l.prog.Funcs() {
		if reach.Of(f) == graph.Unreachable || !r.trace.Entered(f) {
			continue
		}
		if target.isFunc(f) && l.calledFromLiveSite(r, reach, f) {
			return f.String() + " was called", nil
		}
		direct := map[types.Object]int{}
		for n := range ast.Preorder(f.Decl) {
			switch n := n.(type) {
			case *ast.CallExpr:
				callee := f.Pkg.Callee(n)
				if direct[callee]++; target.isObject(callee) && r.trace.Ran(n.Pos()) {
					return fmt.Sprintf("it was called at %s:%d", f.File, l.prog.Position(n.Pos()).Line), nil
				}
			case *ast.Ident:
				if obj := f.Pkg.Info.Uses[n]; l.isForeign(target, obj) {
					if direct[obj]--; direct[obj] < 0 && r.trace.Ran(n.Pos()) {
						asValue = fmt.Sprintf("%s:%d", f.File, l.prog.Position(n.Pos()).Line)
					}
				}
			}
		}
	}
	if asValue == "" {
		asValue = l.heldInVariable(target)
	}
	if asValue != "" {
		const why = "calls of a dependency's function through a value cannot be observed"
		return "", fmt.Errorf("it is used as a value at %s, and %s", asValue, why)
	}
	return "", nil
}

// calledFromLiveSite reports whether one of the places that can call f ran.
func (l *substantiveLevel) calledFromLiveSite(r *observations, reach *graph.Reach, f *graph.Func) bool {
	return reach.Of(f) == graph.Possible || slices.ContainsFunc(reach.Calls(f), r.trace.Ran)
}

// heldInVariable returns where a package-level variable is given the dependency's
// function target, as in "var remove = os.Remove", or "".
func (l *substantiveLevel) heldInVariable(target symbol) string {
	for _, pkg := range packagesOf(l.funcs()) {
		for _, init := range pkg.Info.InitOrder {
			if selector, ok := init.Rhs.(*ast.SelectorExpr); ok && l.isForeign(target, pkg.Info.Uses[selector.Sel]) {
				at := l.prog.Position(selector.Pos())
				return fmt.Sprintf("%s:%d", at.Filename, at.Line)
			}
		}
	}
	return ""
}

// isForeign reports whether obj is a dependency's function, and target names it.
func (l *substantiveLevel) isForeign(target symbol, obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return ok && l.prog.FuncOf(fn) == nil && target.isObject(fn)
}

// isObject reports whether s names a function or method, which may be a
// dependency's or an interface's, or a variable that is called.
func (s symbol) isObject(obj types.Object) bool {
	switch obj.(type) {
	case *types.Func, *types.Var, *types.Builtin:
	default:
		return false
	}
	if obj.Pkg() == nil {
		return string(s) == obj.Name()
	}
	name := obj.Name()
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		recv := fn.Signature().Recv().Type()
		if pointer, ok := recv.(*types.Pointer); ok {
			recv = pointer.Elem()
		}
		if named, ok := types.Unalias(recv).(*types.Named); ok && string(s) != name {
			name = named.Obj().Name() + "." + name
		}
	}
	return s.names(obj.Pkg().Name(), obj.Pkg().Path(), name)
}
