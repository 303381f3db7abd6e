package gotool

import (
	"context"
	"errors"
	"go/ast"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// tryFormer runs the base's tests against the head's code, wherever the change
// touched both. It leaves the tree on disk spoilt.
func (q *inquiry) tryFormer(ctx context.Context, r runner, modules []*scope.Module, trials []*trial) ([]*trial, error) {
	trials = append(trials, q.deletedSuites(modules, trials)...)
	for _, t := range trials {
		tests, fixtures := q.suspects(t), q.fixtures(t.pkg)
		if len(tests) == 0 {
			continue
		}
		names := slices.Concat(fixtures, filesIn(q.Head, t.pkg.Dir, scope.IsTest), filesIn(q.Base, t.pkg.Dir, scope.IsTest))
		if err := restore(q.Base, r.Dir, names); err != nil {
			return nil, err
		}
		var err error
		if t.former, err = r.runFormer(ctx, t.pkg, tests); err != nil {
			return nil, err
		}
		if t.former.broken == nil {
			q.Ran("Ran the base's tests of %s against the new code.", t.pkg.Dir)
		}
	}
	return trials, nil
}

// deletedSuites returns a trial for each package of tests alone that the
// change removed whole.
func (q *inquiry) deletedSuites(modules []*scope.Module, trials []*trial) (gone []*trial) {
	for _, name := range q.changed {
		dir := path.Dir(name)
		known := func(t *trial) bool { return t.pkg.Dir == dir }
		if !scope.IsTest(name) || !scope.Exists(q.Base, name) || hasFile(q.Base, dir, isCode) || hasFile(q.Head, dir, isCode) ||
			strings.Contains("/"+name, "/testdata/") || slices.ContainsFunc(trials, known) || slices.ContainsFunc(gone, known) {
			continue
		}
		owner, _ := scope.ModuleDir(q.Base, dir)
		for _, m := range modules {
			if m.Dir == owner && slices.ContainsFunc(m.Packages, func(p *scope.Package) bool { return p.Rebuilt }) {
				gone = append(gone, &trial{pkg: &scope.Package{Module: m, Path: dir, Dir: dir, Rebuilt: true, Retested: true}, first: &run{}})
			}
		}
	}
	return gone
}

// fixtures returns the changed files that say what a package's tests expect.
func (q *inquiry) fixtures(p *scope.Package) []string {
	return slices.DeleteFunc(slices.Clone(q.changed), func(name string) bool {
		near := slices.Contains(p.Data, name) || strings.HasPrefix(name, path.Join(p.Dir, "testdata")+"/")
		return !near || filekind.Of(name, nil) != filekind.Data
	})
}

// suspects returns the base's tests whose verdict on the new code is unknown.
// It is empty in the common case, where a change only adds tests.
func (q *inquiry) suspects(t *trial) []string {
	p, fixtures := t.pkg, q.fixtures(t.pkg)
	sameCode := !p.Rebuilt && !slices.ContainsFunc(p.Data, func(name string) bool { return !slices.Contains(fixtures, name) })
	if t.first.broken != nil || sameCode || !p.Retested && len(fixtures) == 0 {
		return nil
	}
	before, _ := gotest.Declared(q.Base, p.Dir)
	after, _ := gotest.Declared(q.Head, p.Dir)
	all := q.helpersChanged(p.Dir) || slices.ContainsFunc(fixtures, func(name string) bool { return scope.Exists(q.Base, name) })
	before.Tests = slices.DeleteFunc(before.Tests, func(d gotest.Decl) bool {
		now, _ := after.Find(d.Name)
		return !all && now.Text == d.Text && (t.first.Verified(d.Name) || !slices.Contains(q.changed, d.File))
	})
	return q.flags.wanted(before)
}

// helpersChanged reports whether the test files in dir changed in a way that
// can alter a test whose own text did not.
func (q *inquiry) helpersChanged(dir string) bool {
	before, after := map[string]bool{}, map[string]bool{}
	for _, name := range q.changed {
		if scope.IsTest(name) && path.Dir(name) == dir {
			addHelpers(before, parse(q.Base, name))
			addHelpers(after, parse(q.Head, name))
		}
	}
	for text := range before {
		if _, kept := after[text]; !kept {
			return true
		}
	}
	for text, runsUnasked := range after {
		if _, old := before[text]; !old && runsUnasked {
			return true
		}
	}
	return false
}

// addHelpers notes the text of each declaration that is no test, and whether
// it runs without being called.
func addHelpers(to map[string]bool, f *sourceFile) {
	for _, node := range f.declarations() {
		name := ""
		if fn, ok := node.(*ast.FuncDecl); ok && fn.Recv == nil {
			name = fn.Name.Name
		}
		isTest := slices.ContainsFunc([]string{"Test", "Fuzz", "Example", "Benchmark"}, func(p string) bool { return strings.HasPrefix(name, p) })
		if !isTest || runsUnasked(node) {
			to[f.text(node)] = runsUnasked(node)
		}
	}
}

func runsUnasked(node ast.Node) bool {
	fn, ok := node.(*ast.FuncDecl)
	return ok && fn.Recv == nil && (fn.Name.Name == "init" || fn.Name.Name == "TestMain")
}

// restore makes the named files below dir what they are in tree.
func restore(tree fs.FS, dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if data, unread := fs.ReadFile(tree, name); unread == nil {
			err = errors.Join(err, root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(name, data, 0o777))
		} else {
			_ = root.Remove(name) // it may be gone already
		}
	}
	return err
}

// runFormer runs those of the named tests that still build. A failure counts
// only if a run of all the tests repeats it, since some need others first.
func (r runner) runFormer(ctx context.Context, p *scope.Package, tests []string) (*run, error) {
	const maxPrunings = 12
	for round := 0; ; round++ {
		src, err := gotest.Declared(os.DirFS(r.Dir), p.Dir)
		if err != nil {
			return nil, err
		}
		first, err := r.runSome(ctx, p, src, tests)
		if err != nil {
			return nil, err
		}
		if first.broken == nil {
			return r.repeat(ctx, p, first)
		}
		if round == maxPrunings || !prune(r.Dir, p.Dir, first.broken.places) {
			first.source = gotest.Source{}
			return first, nil
		}
		if round == 0 { // the compiler stops at ten errors unless told
			r.flags.all = append([]string{"-gcflags=-e"}, r.flags.all...)
		}
	}
}

func (r runner) repeat(ctx context.Context, p *scope.Package, first *run) (*run, error) {
	if len(first.failures()) == 0 {
		return first, nil
	}
	second, err := r.runSome(ctx, p, first.source, r.flags.wanted(first.source))
	if err != nil {
		return nil, err
	}
	second.crashed = second.crashed && first.crashed
	second.Tests = slices.DeleteFunc(second.Tests, func(t gotest.Test) bool {
		return t.Status != gotest.Pass && !first.fails(gotest.Top(t.Name))
	})
	return second, nil
}

// prune blanks out the declarations in dir's test files that have errors, so
// that one test of a deleted function does not shield its neighbours. Lines
// keep their numbers. It reports whether another build is worth trying.
func prune(root, dir string, errs []place) (pruned bool) {
	tree := os.DirFS(root)
	for _, name := range filesIn(tree, dir, scope.IsTest) {
		f := parse(tree, name)
		for _, node := range f.declarations() {
			first, last := f.position(node.Pos()), f.position(node.End())
			if !slices.ContainsFunc(errs, func(at place) bool { return at.file == name && first.Line <= at.line && at.line <= last.Line }) {
				continue
			}
			if runsUnasked(node) { // without their set-up, the tests would fail for nothing
				return false
			}
			for i := first.Offset; i < last.Offset; i++ {
				if f.src[i] != '\n' {
					f.src[i] = ' '
				}
			}
			pruned = true
		}
		if atomicfile.Write(root, name, f.src) != nil {
			return false
		}
	}
	return pruned
}
