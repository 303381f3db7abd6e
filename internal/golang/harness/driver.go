package harness

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/value/unique"
)

// A driver writes the test that runs the inputs. Two things about it only the
// compiler knows: which imports the inputs use, and which calls have no result.
type driver struct {
	spec    Spec
	imports []string
	void    map[int]bool
}

func newDriver(spec Spec) *driver {
	return &driver{spec, unique.Sorted(spec.Imports), map[int]bool{}}
}

func (d *driver) source() string {
	var b strings.Builder
	b.WriteString("import _crossexam_testing \"testing\"\n")
	for _, path := range d.imports {
		fmt.Fprintf(&b, "import %q\n", path)
	}
	for i, in := range d.spec.Inputs {
		// The line comments make the compiler speak of "input-2-call:1".
		part := func(name, text string) string {
			return fmt.Sprintf("\n//line input-%d-%s:1\n%s", i+1, name, strings.TrimSpace(text))
		}
		call := "_crossexam.keep(" + part("call", in.Call) + ")"
		if d.void[i+1] {
			call = part("call", in.Call)
		}
		const opening = "func %s(t *_crossexam_testing.T) {\n_crossexam := _crossexamStart()\n{%s\n"
		fmt.Fprintf(&b, opening, testName(i), part("setup", in.Setup))
		fmt.Fprintf(&b, "_crossexam.observe(func() {%s\n})\n", call)
		if strings.TrimSpace(in.Want) != "" {
			fmt.Fprintf(&b, "_crossexam.expect(%t,%s)\n", d.returnsInterface(in.Call), part("want", in.Want))
		}
		b.WriteString("}\n_crossexam.note(\"ended\", \"\")\n}\n")
	}
	return b.String()
}

func testName(input int) string { return fmt.Sprintf("TestCrossexamInput%d", input+1) }

var (
	noValue = regexp.MustCompile(`input-(\d+)-call:.*used as value`)
	unused  = regexp.MustCompile(`crossexam_inputs_test\.go:.*"(.+)" imported (as \S+ )?and not used`)
)

// learn reads the compiler's complaints, and reports whether another try may fare better.
func (d *driver) learn(output string) (changed bool) {
	for _, m := range noValue.FindAllStringSubmatch(output, -1) {
		n, _ := strconv.Atoi(m[1])
		changed = changed || !d.void[n]
		d.void[n] = true
	}
	for _, m := range unused.FindAllStringSubmatch(output, -1) {
		if i := slices.Index(d.imports, m[1]); i >= 0 {
			d.imports, changed = slices.Delete(d.imports, i, i+1), true
		}
	}
	return changed
}

// returnsInterface reports whether a function of the package that has the
// called name declares its first result as an interface.
func (d *driver) returnsInterface(call string) bool {
	name := CalledName(call)
	for _, f := range d.spec.Package.Funcs {
		if f.Obj == nil || f.Obj.Name() != name || f.Obj.Signature().Results().Len() == 0 {
			continue
		}
		first := f.Obj.Signature().Results().At(0).Type()
		if _, generic := first.(*types.TypeParam); !generic && types.IsInterface(first) {
			return true
		}
	}
	return false
}

// CalledName returns the name of the function or method that an expression
// calls last, or "".
func CalledName(expr string) string {
	e, _ := parser.ParseExpr(expr)
	if call, ok := e.(*ast.CallExpr); ok {
		switch fun := call.Fun.(type) {
		case *ast.Ident:
			return fun.Name
		case *ast.SelectorExpr:
			return fun.Sel.Name
		}
	}
	return ""
}
