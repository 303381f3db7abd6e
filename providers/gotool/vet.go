package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/panel"
)

// A vetting is one run of go vet on each side of the change.
type vetting struct {
	module *scope.Module
	target scope.Target
	names  []string // directories, or else one file
	alone  bool     // that file is a program by itself, which every package ignores
	files  []string // the files for whose sake it is run

	head, base vetResult
}

type vetResult struct {
	findings []panel.Finding
	broken   *scope.Breakage
	built    bool // false also where there was nothing to vet
}

func examineVet(ctx context.Context, r *review) error {
	head, modules, err := r.openHead(ctx)
	if err != nil {
		return err
	}
	var planned, done []*vetting
	for _, m := range slices.DeleteFunc(slices.Clone(modules), func(m *scope.Module) bool { return m.Broken != "" }) {
		others, err := r.otherVettings(ctx, head, m)
		if err != nil {
			return err
		}
		planned = slices.Concat(planned, ordinaryVetting(m, m.Affected()...), others)
	}
	for ; len(planned) > 0; planned = planned[1:] {
		v := planned[0]
		if v.head, err = r.vet(ctx, head, v.module, v.target, v.names); err != nil {
			return err
		}
		v.head.excuseToolList(head, v)
		if v.head.broken != nil && len(v.names) > 1 { // one by one, to learn which it could check
			for _, dir := range v.names {
				planned = append(planned, ordinaryVetting(v.module, v.module.Package(dir))...)
			}
			continue
		}
		if err := r.vetBase(ctx, v); err != nil {
			return err
		}
		done = append(done, v)
	}
	return r.judgeVet(done)
}

// vetBase repeats a vetting on the base, if there is something to compare.
func (r *review) vetBase(ctx context.Context, v *vetting) error {
	brokenElsewhere := v.head.broken != nil && !v.target.Ordinary()
	if len(v.head.findings) == 0 && !brokenElsewhere {
		return nil
	}
	base, err := r.openBase(ctx)
	if err != nil {
		return err
	}
	m, err := base.Module(ctx, v.module.Dir)
	if names := r.baseNames(v, m); err == nil && len(names) > 0 {
		v.base, err = r.vet(ctx, base, m, v.target, names)
		v.base.excuseToolList(base, v)
	}
	return err
}

func (r *review) vet(
	ctx context.Context, t *scope.Tree, m *scope.Module, target scope.Target, names []string,
) (vetResult, error) {
	var plain []string
	for _, dir := range names {
		if p := m.Package(dir); p != nil && !p.WhiteBox {
			plain = append(plain, p.Path)
		}
	}
	diagnostics, err := target.Go(t.Go(m)).Vet(ctx, m.Patterns(names), plain)
	result := vetResult{built: err == nil}
	if refused := (*toolchain.Refusal)(nil); errors.As(err, &refused) {
		result.broken = t.Breakage(m, m.Pattern(names[0]), refused.Output)
	} else if err != nil {
		return result, err
	}
	for _, d := range diagnostics {
		f := panel.Finding{Rule: d.Analyzer, Title: r.Plain(d.Message), File: names[0], Line: d.Line}
		if d.File != "" {
			f.File, _ = t.Rel(m, d.File)
		}
		result.findings = append(result.findings, f)
	}
	slices.SortFunc(result.findings, func(a, b panel.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Title, b.Title))
	})
	result.findings = slices.Compact(result.findings)
	return result, nil
}

func (r *review) judgeVet(vettings []*vetting) (err error) {
	seen := map[panel.Finding]bool{} // a file can be part of several builds
	for _, v := range vettings {
		if b := v.head.broken; b != nil && !v.brokeBuild() {
			for _, name := range v.files {
				r.Gap(name, v.command()+" fails: "+b.Output)
			}
			if v.target.Ordinary() && len(v.files) > 0 && len(b.Places) == 0 {
				err = fmt.Errorf("go vet failed: %s", textenc.Clip(r.Plain(b.Output), 1000))
			}
			continue
		} else if b != nil {
			r.Report(v.brokenFinding())
		}
		r.Ran("Ran %s.", v.command())
		r.Vouch(v.files...)
		r.Account(v.account(r))
		for _, f := range r.Brought(v.head.findings, v.base.findings) {
			if !seen[withoutTwin(f)] {
				r.Report(panel.Finding{
					ID: f.Rule + "-" + path.Base(f.File), Rule: RuleVet, Severity: panel.Medium,
					Title: f.Title, File: f.File, Line: f.Line, Twin: f.Twin, Attack: v.command(),
					Evidence: fmt.Sprintf("%s:%d: %s (%s)", f.File, f.Line, f.Title, f.Rule),
					// Where the base could not be vetted, a report on a file that did not change is most likely old.
					Suspected: v.base.broken != nil && !slices.Contains(r.changed, f.File),
				})
			}
		}
		for _, f := range v.head.findings {
			seen[f] = true
		}
	}
	if !slices.ContainsFunc(vettings, func(v *vetting) bool { return v.head.broken != nil }) {
		r.vouchForDeleted()
	}
	return err
}

// brokeBuild reports whether the change is to blame for the failure of a build
// that the tests witness does not see.
func (v *vetting) brokeBuild() bool {
	b := v.head.broken
	if v.target.Ordinary() || v.base.broken != nil || b.MayBeTheMachines() {
		return false
	}
	inItsFiles := func(at scope.Place) bool { return slices.Contains(v.files, at.File) }
	return v.base.built || slices.ContainsFunc(b.Places, inItsFiles)
}

func (v *vetting) brokenFinding() panel.Finding {
	subject := slices.Concat(v.files, v.names)[0]
	f := brokenBuild{Breakage: v.head.broken, file: subject}.finding()
	f.ID = subject
	f.Attack = v.command()
	f.Title = fmt.Sprintf("the package of %s does not build for %s", f.File, v.target)
	if v.alone {
		f.Title = subject + " does not build by itself"
	}
	return f
}

// account lists the changed files that the build included.
func (v *vetting) account(r *review) *panel.Account {
	target := v.target
	if target.Ordinary() {
		target = scope.Host(r.flags)
	}
	account := &panel.Account{}
	for _, name := range v.files {
		if v.head.built && slices.Contains(r.changed, name) {
			account.Files = append(account.Files, panel.FileAccount{Path: name, Builds: []string{target.String()}})
		}
	}
	return account
}

func (v *vetting) command() string {
	words := append(v.target.Env(), "go vet")
	if v.target.Tags != "" {
		words = append(words, "-tags="+v.target.Tags)
	}
	return commandLine(v.module, strings.Join(words, " "), nil, v.module.Patterns(v.names))
}

// withoutTwin returns f as vet reported it.
func withoutTwin(f panel.Finding) panel.Finding {
	f.Twin = 0
	return f
}
