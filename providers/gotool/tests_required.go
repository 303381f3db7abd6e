package gotool

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// judgeRequired rules on the tests that the request says must pass.
func (r *review) judgeRequired(ctx context.Context, h *headRun, runs []*packageRun) error {
	for _, name := range r.MustPass {
		// A namesake elsewhere cannot stand in for the base's test.
		dirs := r.dirsDeclaring(r.Base, name)
		for _, t := range runs {
			if i := slices.Index(dirs, t.baseDir); i >= 0 {
				dirs[i] = t.pkg.Dir
			}
		}
		if len(dirs) == 0 {
			dirs = r.dirsDeclaring(r.Head, name)
		}
		if len(dirs) == 0 {
			r.Report(requiredFinding(name, "is not declared", "No test file of either side declares it."))
		}
		for _, dir := range dirs {
			if err := r.judgeRequiredIn(ctx, h, dir, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *review) dirsDeclaring(side *witness.Side, test string) (dirs []string) {
	_ = fs.WalkDir(side.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "vendor") {
			return fs.SkipDir
		}
		if !syntax.IsTest(name) || slices.Contains(dirs, path.Dir(name)) {
			return nil
		}
		if text, _ := fs.ReadFile(side.FS, name); bytes.Contains(text, []byte(gotest.Top(test))) {
			if _, declared := r.declared(side, path.Dir(name)).Find(test); declared {
				dirs = append(dirs, path.Dir(name))
			}
		}
		return nil
	})
	return dirs
}

func (r *review) judgeRequiredIn(ctx context.Context, h *headRun, dir, name string) error {
	d, declared := r.declared(r.Head, dir).Find(name)
	if !declared {
		r.Report(requiredFinding(name, "is gone", "The base declares it in "+dir+", and the head's build does not."))
		return nil
	}
	result, err := r.runHolding(ctx, h, dir, name)
	if err != nil {
		return err
	}
	var f panel.Finding
	switch {
	case result.Broken != nil:
		f = requiredFinding(name, "does not build", result.Broken.Output)
	case result.Fails(name):
		f = requiredFinding(name, "fails", result.Evidence(name))
	case result.Skips(name):
		f = requiredFinding(name, "is skipped", result.OutputOf(name))
	case !result.Passes(name), result.Source.Idle():
		f = requiredFinding(name, "does not run", cmp.Or(result.Output, "It never started."))
	case gotest.ChecksNothing(d):
		f = requiredFinding(name, "checks nothing", d.Text())
	default:
		return nil
	}
	f.File, f.Line = d.File.Path, d.Line()
	r.Report(f)
	return nil
}

// runHolding returns a run on the head that holds a test, though the change may not affect it.
func (r *review) runHolding(ctx context.Context, h *headRun, dir, test string) (*suite.Result, error) {
	m, err := h.runner.Tree.Module(ctx, dir)
	if err != nil || m == nil {
		return &suite.Result{}, err
	}
	p := cmp.Or(m.Package(dir), &scope.Package{Module: m, Path: dir, Dir: dir})
	if first := h.first(p); first.Passes(test) {
		return first, nil
	}
	return h.uncounted().Some(ctx, p, []string{gotest.Top(test)})
}

func requiredFinding(test, what, evidence string) panel.Finding {
	return panel.Finding{
		ID: test, Rule: RuleMustPass, Severity: panel.High,
		Title: test + " must pass, and " + what, Location: test, Evidence: evidence,
	}
}

// judgeFix looks for a test that fails on the base and passes now, if the
// request says that the change fixes something.
func (r *review) judgeFix(ctx context.Context, runs []*packageRun, pins []pin) error {
	if !r.Fixes || slices.ContainsFunc(pins, func(p pin) bool { return p.fails }) {
		return nil
	}
	// The proof may be an old test that the change mends.
	unrun := slices.DeleteFunc(slices.Clone(runs), func(t *packageRun) bool {
		return t.base != nil || len(t.before.Tests) == 0
	})
	if err := r.runBase(ctx, unrun); err != nil {
		return err
	}
	for _, t := range runs {
		if slices.ContainsFunc(t.before.Tests, func(d syntax.Decl) bool { return t.mends(d.Name) }) {
			return nil
		}
	}
	evidence := "No test fails on the base and passes now."
	if len(pins) > 0 {
		evidence += " " + pins[0].test + " does not build on the base, which proves nothing."
	}
	r.Report(panel.Finding{
		Rule: RuleFixUnproven, Severity: panel.Medium, Title: "The change is said to fix something, and no test shows it",
		Attack: "Ran the change's new and edited tests on the base.", Evidence: evidence,
		Fix: "Add a test that builds on the base, fails there, and passes now.",
	})
	return nil
}

// mends reports whether an unedited test fails on the base, and passes now.
func (t *packageRun) mends(test string) bool {
	return t.base.Stopped(test) && t.first.Passes(test) && !slices.Contains(t.touched, test)
}
