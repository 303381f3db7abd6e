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
func (t *trial) effect(r *run, d demand) Check {
	seen, err := t.sighting(r, d)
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
func (t *trial) sighting(r *run, d demand) (string, error) {
	if d.Kind == effect.Calls {
		return t.called(r, symbol(d.Arg))
	}
	for i, o := range r.inputs {
		if what := occurred(o, d); what != "" {
			return t.criterion.Substantive.Inputs[i].Call + " " + what, nil
		}
	}
	if len(r.inputs) > 0 {
		return "", nil
	}
	if d.Kind != effect.Error && d.Kind != effect.Panic {
		return "", errors.New("files and output cannot be told from those of the tests; give inputs")
	}
	for _, f := range t.funcs() {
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
		return doublestar.MatchUnvalidated(glob, name) || !strings.Contains(d.Arg, "/") && doublestar.MatchUnvalidated(glob, path.Base(name))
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
func (t *trial) called(r *run, target symbol) (string, error) {
	reach := t.prog.From(t.funcs()...)
	var asValue string
	for _, f := range t.prog.Funcs() {
		if reach.Of(f) == graph.Unreachable || !r.trace.Entered(f) {
			continue
		}
		if target.isFunc(f) && t.calledFromLiveSite(r, reach, f) {
			return f.String() + " was called", nil
		}
		direct := map[types.Object]int{}
		for n := range ast.Preorder(f.Decl) {
			switch n := n.(type) {
			case *ast.CallExpr:
				callee := f.Pkg.Callee(n)
				if direct[callee]++; target.isObject(callee) && r.trace.Ran(n.Pos()) {
					return fmt.Sprintf("it was called at %s:%d", f.File, t.prog.Position(n.Pos()).Line), nil
				}
			case *ast.Ident:
				obj := f.Pkg.Info.Uses[n]
				if fn, ok := obj.(*types.Func); ok && t.prog.FuncOf(fn) == nil && target.isObject(fn) {
					if direct[obj]--; direct[obj] < 0 && r.trace.Ran(n.Pos()) {
						asValue = fmt.Sprintf("%s:%d", f.File, t.prog.Position(n.Pos()).Line)
					}
				}
			}
		}
	}
	if asValue == "" {
		asValue = t.heldInVariable(target)
	}
	if asValue != "" {
		return "", fmt.Errorf("it is used as a value at %s, and calls of a dependency's function through a value cannot be observed", asValue)
	}
	return "", nil
}

// calledFromLiveSite reports whether one of the places that can call f ran.
func (t *trial) calledFromLiveSite(r *run, reach *graph.Reach, f *graph.Func) bool {
	if reach.Of(f) == graph.Possible {
		return true
	}
	for file := range t.prog.Fset.Iterate {
		for _, at := range reach.Sites(f) {
			if at.Filename == file.Name() && r.trace.Ran(file.Pos(at.Offset)) {
				return true
			}
		}
	}
	return false
}

// heldInVariable returns where a package-level variable is given the dependency's
// function target, as in "var remove = os.Remove", or "".
func (t *trial) heldInVariable(target symbol) string {
	for _, pkg := range packagesOf(t.funcs()) {
		for _, init := range pkg.Info.InitOrder {
			selector, ok := init.Rhs.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			if fn, ok := pkg.Info.Uses[selector.Sel].(*types.Func); ok && t.prog.FuncOf(fn) == nil && target.isObject(fn) {
				at := t.prog.Position(selector.Pos())
				return fmt.Sprintf("%s:%d", at.Filename, at.Line)
			}
		}
	}
	return ""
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
