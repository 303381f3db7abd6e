package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/baseline"
	"github.com/crossexam/crossexam/internal/goscope"
	"github.com/crossexam/crossexam/internal/textenc"
	"github.com/crossexam/crossexam/panel"
)

// A vetting is one run of go vet on each side of the change.
type vetting struct {
	module  *goscope.Module
	build   build
	targets []string // directories, or one file that is a program by itself
	files   []string // the changed files that it checks

	head, base vetResult
}

type vetResult struct {
	reports []baseline.Report
	broken  *breakage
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
				planned = append(planned, vetOf(v.module, []*goscope.Package{v.module.Package(dir)})...)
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
func vetOf(m *goscope.Module, pkgs []*goscope.Package) []*vetting {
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
	var base *goscope.Tree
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

func (q *inquiry) baseTargets(v *vetting, m *goscope.Module) (targets []string) {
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
		return slices.DeleteFunc(slices.Clone(v.targets), func(name string) bool { return !goscope.Exists(q.Base, name) })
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
			// The tests witness speaks for the ordinary build.
			if v.build.ordinary() || v.base.broken != nil || b.blameless() != nil || !slices.ContainsFunc(b.places, func(at place) bool { return slices.Contains(v.files, at.file) }) {
				for _, name := range v.files {
					q.Gap(name, command+" fails: "+b.output)
				}
				continue
			}
			f := b.finding(v.files[0])
			f.Title, f.Attack = f.Title+" "+v.build.String(), command
			q.Find(b.what, f)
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

// ownCacheKeys returns flags that keep vet's cache from hiding reports. Go 1.26
// caches an empty result for a package that it analysed as a dependency, and
// later serves that when asked to vet the package. A harmless compiler flag
// gives the targets other keys. One with tests inside is vetted with them, and
// is a dependency without them, so it needs a key apart again.
func ownCacheKeys(m *goscope.Module, targets []string) []string {
	list := []string{"-gcflags=-e"}
	for _, dir := range targets {
		if p := m.Package(dir); p != nil && !p.WhiteBox {
			list = append(list, "-gcflags="+p.Path+"=-e -e")
		}
	}
	return list
}

func patternsOf(m *goscope.Module, targets []string) (list []string) {
	for _, target := range targets {
		list = append(list, m.Pattern(target))
	}
	return list
}

var vetPosition = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

// vet runs go vet. With -json it exits 0 whatever it reports.
func (q *inquiry) vet(ctx context.Context, t *goscope.Tree, m *goscope.Module, b build, targets []string) (vetResult, error) {
	args := slices.Concat([]string{"vet", "-json"}, b.flags(q.flags), ownCacheKeys(m, targets), patternsOf(m, targets))
	res, err := t.Go(ctx, m, b.env(), args...)
	if err != nil {
		return vetResult{}, fmt.Errorf("go vet: %w", err)
	}
	var out vetResult
	// Which stream has the reports depends on the version of Go.
	byAnalyzer, rest := splitVetOutput(slices.Concat(res.Stdout, res.Stderr))
	for _, a := range byAnalyzer {
		var diagnostics []struct{ Posn, Message string }
		if json.Unmarshal(a.result, &diagnostics) != nil { // the analyzer failed
			res.ExitCode, rest = 1, rest+a.name+": "+string(a.result)+"\n"
		}
		for _, d := range diagnostics {
			r := baseline.Report{Rule: a.name, Message: q.Plain(d.Message), File: targets[0]}
			if at := vetPosition.FindStringSubmatch(d.Posn); at != nil {
				r.File, _ = t.Rel(m, at[1])
				r.Line, _ = strconv.Atoi(at[2])
			}
			out.reports = append(out.reports, r)
		}
	}
	slices.SortFunc(out.reports, func(a, b baseline.Report) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	out.reports = slices.Compact(out.reports)
	if res.ExitCode != 0 {
		out.broken = newBreakage(t, m, m.Pattern(targets[0]), rest)
	}
	return out, nil
}

type analysis struct {
	name   string
	result json.RawMessage
}

// splitVetOutput parts the JSON objects, one a package, from the text between them.
func splitVetOutput(output []byte) (found []analysis, rest string) {
	var text strings.Builder
	for len(output) > 0 {
		var packages map[string]map[string]json.RawMessage
		if dec := json.NewDecoder(bytes.NewReader(output)); output[0] == '{' && dec.Decode(&packages) == nil {
			for _, analyzers := range packages {
				for name, result := range analyzers {
					found = append(found, analysis{name, result})
				}
			}
			output = output[dec.InputOffset():]
			continue
		}
		var line []byte
		if line, output, _ = bytes.Cut(output, []byte("\n")); len(line) > 0 && line[0] != '#' {
			text.Write(line)
			text.WriteByte('\n')
		}
	}
	return found, text.String()
}
