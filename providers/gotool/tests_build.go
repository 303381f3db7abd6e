package gotool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/providers/witness"
)

// buildWithoutTests finds the builds that go test does not see break: it links
// a main of its own, and lets code lean on what a test file declares.
func (r *review) buildWithoutTests(ctx context.Context, h *headRun, runs []*packageRun) error {
	var pkgs []*scope.Package
	for _, t := range runs {
		hasItsCode := slices.Contains(h.packages, t.pkg) && hasCode(r.Head, t.pkg.Dir) && !r.isToolInput(t)
		if hasItsCode && (t.first.Broken != nil || r.mayBuildOnlyWithTests(t.pkg)) {
			pkgs = append(pkgs, t.pkg)
		}
	}
	broken, err := h.runner.Tree.Build(ctx, pkgs)
	for _, t := range runs {
		if b := broken[t.pkg.Dir]; b != nil {
			t.first = &suite.Result{Broken: b}
			t.codeBroken = true
		}
	}
	return err
}

// isToolInput reports whether the package is a main with no main function, on
// the base too, as are the files that mage runs.
func (r *review) isToolInput(t *packageRun) bool {
	if !t.pkg.Command {
		return false
	}
	wasCommand, hadMain := r.command(r.Base, t.baseDir)
	return wasCommand && !hadMain
}

// command reports whether the ordinary build of a directory is a package main, and has a main function.
func (r *review) command(side *witness.Side, dir string) (isCommand, hasMain bool) {
	for _, name := range syntax.FilesIn(side.FS, dir, syntax.IsCode) {
		if file := syntax.Read(side.FS, name); file.Name.Name == "main" && scope.Host(r.flags).Takes(side.FS, name) {
			isCommand = true
			hasMain = hasMain || slices.ContainsFunc(file.Funcs(), func(d syntax.Decl) bool { return d.Name == "main" })
		}
	}
	return isCommand, hasMain
}

var linksByHand = regexp.MustCompile(`go:linkname|"C"`)

// mayNotLink reports whether a command has no main function, or the change has code that only the linker checks.
func (r *review) mayNotLink(p *scope.Package) bool {
	_, hasMain := r.command(r.Head, p.Dir)
	return !hasMain || slices.ContainsFunc(r.changed, func(name string) bool {
		text, _ := fs.ReadFile(r.Head.FS, name)
		return scope.IsSource(name) && (notGo(name) || linksByHand.Match(text))
	})
}

func (r *review) mayBuildOnlyWithTests(p *scope.Package) bool {
	switch {
	case !p.Rebuilt:
		return false
	case p.Command && r.mayNotLink(p):
		return true
	case !p.WhiteBox || !r.edited(p):
		return false
	}
	// Only a name that both the code and a test file have can make the difference.
	inTests := syntax.Index{}
	for _, name := range p.TestFiles {
		inTests.Add(syntax.Read(r.Head.FS, path.Join(p.Dir, name)))
	}
	return slices.ContainsFunc(syntax.FilesIn(r.Head.FS, p.Dir, syntax.IsCode), func(name string) bool {
		for mentioned := range syntax.Mentions(syntax.Read(r.Head.FS, name).File) {
			if mentioned != "_" && len(inTests[mentioned]) > 0 {
				return true
			}
		}
		return false
	})
}

// judgeBuilds vouches for what was built, and rules on what was not.
func (r *review) judgeBuilds(runs []*packageRun) error {
	var problems []error
	noneBuilds := !slices.ContainsFunc(runs, func(t *packageRun) bool { return t.first.Broken == nil })
	var stale []brokenBuild   // broken on both sides, and beside the change
	seen := map[string]bool{} // one package that does not build breaks all that import it
	for _, t := range runs {
		if t.first.Broken == nil {
			r.Vouch(t.pkg.Inputs...)
			continue
		}
		b := brokenBuild{Breakage: t.first.Broken, file: r.anyFile(t.pkg), needed: noneBuilds || r.edited(t.pkg)}
		b.old = t.baseBroken || t.base != nil && t.base.Broken != nil
		if key := fmt.Sprint(b.What, b.old, b.old && b.needed); !seen[key] {
			seen[key] = true
			if b.old && !b.needed {
				stale = append(stale, b)
			} else {
				problems = append(problems, r.judgeBuild(b))
			}
		}
		if !b.old {
			r.Vouch(t.pkg.Own...)
		}
	}
	if len(stale) > 0 {
		names := slice.Map(stale, func(b brokenBuild) string { return b.What })
		stale[0].Breakage = &scope.Breakage{
			What: textenc.Clip(strings.Join(names, ", "), 200), Output: firstLines(stale[0].Output, 3), Places: stale[0].Places,
		}
		problems = append(problems, r.judgeBuild(stale[0]))
	}
	return errors.Join(problems...)
}

// anyFile returns a file to point at where no line is known.
func (r *review) anyFile(p *scope.Package) string {
	if len(p.TestFiles) > 0 {
		return path.Join(p.Dir, p.TestFiles[0])
	}
	now, before := syntax.FilesIn(r.Head.FS, p.Dir, syntax.IsGo), syntax.FilesIn(r.Base.FS, p.Dir, syntax.IsGo)
	return slices.Concat(p.Own, now, before, []string{p.Dir})[0]
}

// judgeModules rules on the modules that the go command cannot load at the head.
func (r *review) judgeModules(ctx context.Context, h *headRun) error {
	var problems []error
	for _, m := range h.modules {
		if m.Broken != "" {
			problems = append(problems, r.judgeModule(ctx, h.runner.Tree, m))
		} else if affected := m.Affected(); len(affected) > 0 {
			r.Ran("Ran %s.", commandLine(m, "go test", r.opts.TestFlags, scope.Patterns(affected)))
		}
	}
	for _, name := range r.changed {
		if path.Base(name) == "go.mod" && !scope.InTestdata(name) {
			problems = append(problems, r.judgeLostModule(h.runner.Tree, name))
		}
	}
	return errors.Join(problems...)
}

func (r *review) judgeModule(ctx context.Context, head *scope.Tree, m *scope.Module) error {
	base, err := r.openBase(ctx)
	if err != nil {
		return err
	}
	before, err := base.Module(ctx, m.Dir)
	if err != nil {
		return err
	}
	b := brokenBuild{file: path.Join(m.Dir, "go.mod")}
	b.Breakage = head.Breakage(m, "the module of "+b.file, m.Broken)
	b.old = before != nil && before.Dir == m.Dir && before.Broken != ""
	b.needed = slices.ContainsFunc(r.changed, func(name string) bool {
		dir, _ := scope.ModuleDir(r.Head.FS, path.Dir(name))
		return dir == m.Dir && (scope.IsSource(name) || name == b.file)
	})
	return r.judgeBuild(b)
}

// judgeLostModule rules on a go.mod that may have been taken from its code.
func (r *review) judgeLostModule(head *scope.Tree, goMod string) error {
	if _, stillInOne := scope.ModuleDir(head.FS, path.Dir(goMod)); stillInOne {
		return nil
	}
	for _, name := range head.GoFiles(path.Dir(goMod)) {
		if scope.Host(r.flags).Takes(head.FS, name) {
			output := goMod + " is gone, and " + name + " is left in no module."
			lost := &scope.Breakage{What: "the module of " + goMod, Output: output}
			return r.judgeBuild(brokenBuild{Breakage: lost, file: goMod})
		}
	}
	return nil
}
