package gotool

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/match/baseline"
	"github.com/crossexam/crossexam/panel"
)

// A vetting is one run of go vet on each side of the change.
type vetting struct {
	module  *scope.Module
	build   build
	targets []string // directories, or one file that is a program by itself
	files   []string // the changed files that it checks

	head, base vetResult
}

type vetResult struct {
	reports []baseline.Report
	broken  *breakage
	built   bool // false also where there was nothing to vet
}

// brokeBuild reports whether the change is to blame for the failure of a build
// that the tests witness does not see.
func (v *vetting) brokeBuild() bool {
	b := v.head.broken
	if v.build.ordinary() || v.base.broken != nil || b.blameless() != nil {
		return false
	}
	return v.base.built || slices.ContainsFunc(b.places, func(at place) bool { return slices.Contains(v.files, at.file) })
}

func examineVet(ctx context.Context, q *inquiry) error {
	head, modules, err := q.openHead(ctx)
	if err != nil {
		return err
	}
	var planned, done []*vetting
	for _, m := range modules {
		others, err := q.otherBuilds(ctx, head, m)
		if err != nil {
			return err
		}
		planned = slices.Concat(planned, vetOf(m, m.Affected()), others)
	}
	for i := 0; i < len(planned); i++ {
		v := planned[i]
		if v.head, err = q.vet(ctx, head, v.module, v.build, v.targets); err != nil {
			return err
		}
		if v.head.broken != nil && len(v.targets) > 1 { // one by one, to learn which it could check
			for _, dir := range v.targets {
				planned = append(planned, vetOf(v.module, []*scope.Package{v.module.Package(dir)})...)
			}
			continue
		}
		done = append(done, v)
	}
	if err := q.vetBase(ctx, done); err != nil {
		return err
	}
	q.judgeVet(done)
	for _, v := range done {
		if b := v.head.broken; b != nil && v.build.ordinary() && len(v.files) > 0 && len(b.places) == 0 {
			return fmt.Errorf("go vet failed: %s", textenc.Clip(q.Plain(b.output), 1000))
		}
	}
	return nil
}

// vetOf plans the vetting of packages in the ordinary build.
func vetOf(m *scope.Module, pkgs []*scope.Package) []*vetting {
	v := &vetting{module: m}
	for _, p := range pkgs {
		if p.Rebuilt || p.Retested {
			v.targets = append(v.targets, p.Dir)
			v.files = append(v.files, slices.DeleteFunc(slices.Clone(p.Own), func(name string) bool { return !isGo(name) })...)
		}
	}
	if len(v.targets) == 0 {
		return nil
	}
	return []*vetting{v}
}

// vetBase repeats on the base each vetting that has something to compare.
func (q *inquiry) vetBase(ctx context.Context, vettings []*vetting) (err error) {
	var base *scope.Tree
	for _, v := range vettings {
		if len(v.head.reports) == 0 && (v.head.broken == nil || v.build.ordinary()) {
			continue
		}
		if base == nil {
			if base, err = q.open(ctx, q.Base); err != nil {
				return err
			}
		}
		m, err := base.Module(ctx, v.module.Dir)
		if err != nil {
			return err
		}
		if targets := q.baseTargets(v, m); len(targets) > 0 {
			if v.base, err = q.vet(ctx, base, m, v.build, targets); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *inquiry) baseTargets(v *vetting, m *scope.Module) (targets []string) {
	if m == nil {
		return nil
	}
	if v.build.ordinary() {
		for _, p := range m.Packages { // code may have moved here from any package that changed
			if q.edited(p) || slices.Contains(v.targets, p.Dir) {
				targets = append(targets, p.Dir)
			}
		}
		return targets
	}
	if v.build.alone {
		return slices.DeleteFunc(slices.Clone(v.targets), func(name string) bool { return !scope.Exists(q.Base, name) })
	}
	dir := q.baseDir(v.targets[0])
	if !slices.ContainsFunc(filesIn(q.Base, dir, isGo), func(name string) bool { return v.build.takes(q.Base, name) }) {
		return nil
	}
	return []string{dir}
}

func (q *inquiry) judgeVet(vettings []*vetting) {
	seen := map[baseline.Report]bool{} // a file can be part of several builds
	for _, v := range vettings {
		command := describe(v.module, v.build.command(), nil, patternsOf(v.module, v.targets))
		if b := v.head.broken; b != nil {
			if !v.brokeBuild() {
				for _, name := range v.files {
					q.Gap(name, command+" fails: "+b.output)
				}
				continue
			}
			b.what = "the package of " + v.files[0]
			f := b.finding(v.files[0])
			f.Title, f.Attack = f.Title+" "+v.build.String(), command
			q.Find(v.files[0], f)
		}
		q.Ran("Ran %s.", command)
		q.Vouch(v.files...)
		for i, brought := range q.Brought(v.head.reports, v.base.reports) {
			r := v.head.reports[i]
			if brought && !seen[r] {
				// Where the base could not be vetted, a report on a file that did not change is most likely old.
				old := v.base.broken != nil && !slices.Contains(q.changed, r.File)
				q.Find(r.Rule+"-"+path.Base(r.File), panel.Finding{
					Rule: RuleVet, Severity: panel.Medium, Suspected: old, Title: r.Message, File: r.File, Line: r.Line,
					Attack: command, Evidence: fmt.Sprintf("%s:%d: %s (%s)", r.File, r.Line, r.Message, r.Rule),
				})
			}
			seen[r] = true
		}
	}
	if !slices.ContainsFunc(vettings, func(v *vetting) bool { return v.head.broken != nil }) {
		q.vouchForDeleted()
	}
}
