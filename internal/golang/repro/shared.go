package repro

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/panel"
)

// A Test is a reproduction, and what it is to be tried for.
type Test struct {
	panel.Reproduction
	Accused []string // the files in which the defect is said to lie
	NoRace  bool     // a test that keeps passing is not tried under the race detector
}

// RunShared tries the Go tests of each package with one build, and each in a
// process of its own. It returns the results by the tests' places. One that it
// leaves out could not share, or needs more, and is for [Runner.Run].
func (r Runner) RunShared(ctx context.Context, tree fs.FS, tests []Test) map[int]Result {
	builds := map[string]map[int]Test{}
	for i, test := range tests {
		test.Path = source.CleanPath(test.Path)
		file := syntax.Parse(test.Path, []byte(test.Content))
		if _, err := fs.Lstat(tree, test.Path); err == nil || !keepsToItself(file) {
			continue
		}
		// Types keep their names, which a test can see. Where two clash, the compiler names one to leave out.
		names := ownNames(file, func(d syntax.Decl) bool { return d.Kind != token.TYPE })
		test.Reproduction = tagged(test.Reproduction, file, names, i+1)
		key := fmt.Sprintf("%q %q", path.Dir(test.Path), test.accusedPackages())
		if builds[key] == nil {
			builds[key] = map[int]Test{}
		}
		builds[key][i] = test
	}
	results := map[int]Result{}
	for _, key := range slices.Sorted(maps.Keys(builds)) {
		if len(builds[key]) > 1 {
			maps.Copy(results, r.runTogether(ctx, tree, builds[key]))
		}
	}
	return results
}

// keepsToItself reports whether a file is a Go test that does nothing unless its own tests are run.
func keepsToItself(file *syntax.File) bool {
	if !syntax.IsTest(file.Path) || file.Err != nil {
		return false
	}
	types := ownNames(file, func(d syntax.Decl) bool { return d.Kind == token.TYPE })
	return !slices.ContainsFunc(file.Decls(), func(d syntax.Decl) bool {
		switch node := d.Node.(type) {
		case *ast.ImportSpec:
			return node.Name != nil && node.Name.Name == "_"
		case *ast.FuncDecl:
			receiver, _, isMethod := strings.Cut(d.Name, ".")
			return d.Name == "init" || d.Name == "TestMain" || isMethod && !types[receiver]
		case *ast.ValueSpec:
			return d.Kind == token.VAR && hasCall(node)
		}
		return false
	})
}

func hasCall(root ast.Node) bool {
	for node := range ast.Preorder(root) {
		if _, ok := node.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

func (r Runner) runTogether(ctx context.Context, tree fs.FS, tests map[int]Test) map[int]Result {
	shared, release, err := r.checkout(ctx, tree)
	if err != nil {
		return nil
	}
	defer release()
	members := map[int]testCopy{}
	for i, test := range tests {
		t := shared
		t.Test = test
		if t.addFile() == nil {
			members[i] = t
		}
	}
	if !buildTogether(ctx, members) {
		return nil
	}
	results, built := map[int]Result{}, shared.state()
	for _, i := range slices.Sorted(maps.Keys(members)) {
		t := members[i]
		if _, ok := t.chooseTest(); !ok {
			continue
		}
		result, err := t.repeat(ctx, plainRuns, true)
		if err == nil && !t.needsRace(result) {
			results[i] = result.Result
		}
		if err != nil || shared.state() != built {
			break // no test may run in what another has left behind
		}
	}
	return results
}

// buildTogether builds one binary, and removes from members those that the compiler objects to.
func buildTogether(ctx context.Context, members map[int]testCopy) bool {
	for len(members) > 0 {
		first := members[slices.Min(slices.Collect(maps.Keys(members)))]
		var refused *toolchain.Refusal
		if err := first.buildTest(ctx, first.coverFlags()); !errors.As(err, &refused) {
			return err == nil
		}
		before := len(members)
		maps.DeleteFunc(members, func(_ int, t testCopy) bool {
			return strings.Contains(refused.Output, path.Base(t.Path)) && t.root.Remove(t.Path) == nil
		})
		if len(members) == before {
			break
		}
	}
	return false
}

// state is a digest that changes when a test writes to the copy.
func (t testCopy) state() string {
	sum := sha256.New()
	_ = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == profile {
			return nil //nolint:nilerr // what cannot be read is missing from the digest, which changes it
		}
		fmt.Fprintln(sum, name, entry.Type())
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		if name == binary && entry.Type().IsRegular() {
			if file, err := t.root.Open(name); err == nil {
				_, _ = io.Copy(sum, io.LimitReader(file, 1<<30))
				file.Close()
			}
		}
		return nil
	})
	return string(sum.Sum(nil))
}
