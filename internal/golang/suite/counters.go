package suite

import (
	"go/ast"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/rewrite"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// Counters are the head's code with a counter at each changed function and
// statement, and a switch that empties each changed function.
type Counters struct {
	instrumenter rewrite.Instrumenter
	files        scope.Files
}

// Count returns the counters for the functions of a tree, or nil if there are none.
func Count(t *scope.Tree, funcs []*edit.Function) *Counters {
	if len(funcs) == 0 {
		return nil
	}
	counted := map[ast.Node]bool{}
	emptiable := map[*syntax.File][]*ast.FuncDecl{}
	files := unique.Of(slice.Map(funcs, func(f *edit.Function) *syntax.File { return f.File }))
	for _, f := range funcs {
		for _, stmt := range f.Statements {
			counted[stmt] = true
		}
		if fn := f.Func(); fn != nil {
			counted[fn.Body] = true
			emptiable[f.File] = append(emptiable[f.File], fn)
		}
	}
	trace := filepath.Join(t.Scratch, "trace") // runs take turns, so one file serves
	c := &Counters{instrumenter: rewrite.Instrumenter{ByTest: true, Trace: trace}, files: scope.Files{}}
	for _, file := range files {
		plan := rewrite.Plan{Counts: func(n ast.Node) bool { return counted[n] }, Emptiable: emptiable[file]}
		c.files[file.Path] = c.instrumenter.File(file.File, file.Src, plan)
	}
	for _, file := range files {
		c.files[path.Join(path.Dir(file.Path), rewrite.RuntimeFile)] = c.instrumenter.Runtime(file.Name.Name)
	}
	return c
}

// beneath returns the counted code, with files laid over it.
func (c *Counters) beneath(files scope.Files) scope.Files {
	if c == nil {
		return files
	}
	all := maps.Clone(c.files)
	maps.Copy(all, files)
	return all
}

// label adds a test file to files, in a form whose tests make themselves known.
func (c *Counters) label(file *syntax.File, files scope.Files) {
	if c == nil || file.Err != nil {
		return
	}
	var declared gotest.Source
	declared.Add(file)
	dir, pkg := path.Dir(file.Path), file.Name.Name
	files[file.Path] = rewrite.Label(file.File, file.Src, slice.Map(declared.Tests, syntax.Decl.Func))
	files[path.Join(dir, "crossexam_"+pkg+"_label_test.go")] = c.instrumenter.LabelRuntime(pkg, dir)
}

// during calls run, and returns what ran, by the directory and the name of the test that ran it.
func (c *Counters) during(run func()) map[string]map[string]edit.Ran {
	if c == nil {
		run()
		return nil
	}
	trace := c.instrumenter.Trace
	_ = os.RemoveAll(trace)
	run()
	if info, err := os.Lstat(trace); err != nil || !info.Mode().IsRegular() {
		return nil // nothing ran
	}
	data, _ := os.ReadFile(trace)
	ran := map[string]map[string]edit.Ran{}
	for _, hit := range c.instrumenter.Hits(data) {
		if ran[hit.Suite] == nil {
			ran[hit.Suite] = map[string]edit.Ran{}
		}
		if ran[hit.Suite][hit.Test] == nil {
			ran[hit.Suite][hit.Test] = edit.Ran{}
		}
		ran[hit.Suite][hit.Test][hit.Node] = true
	}
	return ran
}
