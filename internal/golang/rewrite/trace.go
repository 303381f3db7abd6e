package rewrite

import (
	_ "embed"
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"
)

// TraceVar is the environment variable that names the file to which
// instrumented code appends what ran, in the place of [Instrumenter.Trace].
// Nothing is noted while both are empty.
const TraceVar = "CROSSEXAM_TRACE"

// RuntimeFile is the name for the file that [Instrumenter.Runtime] returns.
const RuntimeFile = "crossexam_trace.go"

var (
	//go:embed runtime.go.txt
	runtimeSource string
	//go:embed label.go.txt
	labelSource string
)

// The two ways for the runtime to tell which test is running. The runtime
// promises to keep the name that the first links to.
const (
	byLabel = `//go:linkname _crossexamLabel runtime/pprof.runtime_getProfLabel
func _crossexamLabel() _crossexam_unsafe.Pointer`
	notAtAll = `func _crossexamLabel() _crossexam_unsafe.Pointer { return nil }`
)

// Runtime returns the file that each package with an instrumented file needs.
// Call it once all files are done.
func (in *Instrumenter) Runtime(pkg string) []byte {
	label := notAtAll
	if in.ByTest {
		label = byLabel
	}
	const layout = "package %s\n%s\n%s\nconst _crossexamCounters, _crossexamTrace = %d, %q\n"
	return fmt.Appendf(nil, layout, pkg, runtimeSource, label, len(in.Counters)+1, in.Trace)
}

// RuntimeCalling takes the place of [Instrumenter.Runtime] where only statements
// and regions are counted, in memory. Each counter's number goes to the function
// Hit of the package at importPath, which must return true.
func RuntimeCalling(pkg, importPath string) []byte {
	const layout = "package %s\nimport _crossexam %q\nfunc _crossexamHit(n int) bool { return _crossexam.Hit(n) }\n"
	return fmt.Appendf(nil, layout, pkg, importPath)
}

// Emptying returns the setting of the environment that makes fn, which was
// among the Emptiable, return zero values at once.
func (in *Instrumenter) Emptying(fn *ast.FuncDecl) string {
	return "CROSSEXAM_EMPTY=" + strconv.Itoa(slices.Index(in.emptiable, fn)+1)
}

// Label returns a test file in which each of the tests makes itself known to
// the counters. Its package also needs [Instrumenter.LabelRuntime].
func Label(file *ast.File, src []byte, tests []*ast.FuncDecl) []byte {
	var e edits
	for _, test := range tests {
		e.insert(test.Body.Lbrace+1, fmt.Sprintf("defer _crossexamEnter(%q)();", test.Name.Name))
	}
	return e.apply(file, src)
}

// LabelRuntime returns the test file that a package with labelled tests needs.
// Suite is the name that its hits will bear.
func (in *Instrumenter) LabelRuntime(pkg, suite string) []byte {
	const layout = "package %s\n%s\nconst _crossexamSuite, _crossexamTestTrace = %q, %q\n"
	return fmt.Appendf(nil, layout, pkg, labelSource, suite, in.Trace)
}

// A Hit says that a counter's code ran.
type Hit struct {
	Counter
	Suite string // empty where no labelled test was linked in
	Test  string // empty outside any test, as in an init function
}

// Hits reads a trace. The code that wrote it is not trusted, and lines that
// make no sense are passed over.
func (in *Instrumenter) Hits(trace []byte) (hits []Hit) {
	type origin struct{ process, label uint64 }
	type counted struct {
		origin
		counter int
	}
	var all []counted
	tests := map[origin]Hit{}
	for line := range strings.Lines(string(trace)) {
		var c counted
		var test Hit
		if _, err := fmt.Sscanf(line, "hit %d %d %d", &c.process, &c.label, &c.counter); err == nil {
			all = append(all, c)
		} else if _, err := fmt.Sscanf(line, "test %d %d %q %q", &c.process, &c.label, &test.Suite, &test.Test); err == nil {
			tests[c.origin] = test
		}
	}
	for _, c := range all {
		hit, labelled := tests[c.origin]
		if !labelled { // the code set labels of its own
			hit = tests[origin{process: c.process}]
		}
		if 0 <= c.counter && c.counter < len(in.Counters) {
			hit.Counter = in.Counters[c.counter]
			hits = append(hits, hit)
		}
	}
	return hits
}
