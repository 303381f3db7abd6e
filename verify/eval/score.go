package eval

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/repo/source"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Finding is one that a report listed, confirmed or not, and how it scored.
type Finding struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Confirmed bool   `json:"confirmed"`
	Located   bool   `json:"located,omitempty"` // it lies in the function that the fix mended

	Repro *panel.Reproduction `json:"repro,omitempty"` // its test, if it has one

	// What a bug's test did: it is Reproduced where it fails. OnFix is set only if it fails on the commit.
	OnCommit panel.Proof `json:"on_commit,omitempty"`
	OnFix    panel.Proof `json:"on_fix,omitempty"`
	Detail   string      `json:"detail,omitempty"` // of the last of those
}

func (f Finding) catches() bool {
	return f.OnCommit == panel.Reproduced && f.OnFix == panel.NotReproduced
}

// A scorer holds the findings on one commit against its fix. It runs each test once.
type scorer struct {
	commit     *caseCommit
	reproducer verify.Reproducer
	tried      map[string]testResult
	unfinished error // of a test that could not be run to its end
}

type testResult struct {
	onCommit, onFix panel.Proof
	detail          string
}

func newScorer(commit *caseCommit, reproducer verify.Reproducer) *scorer {
	return &scorer{commit: commit, reproducer: reproducer, tried: map[string]testResult{}}
}

// score returns the findings that a report lists.
func (s *scorer) score(ctx context.Context, report *verify.Report) (findings []Finding) {
	for i, e := range slices.Concat(report.Confirmed, report.Unconfirmed) {
		f := Finding{ID: e.ID, Title: e.Title, File: e.File, Line: e.Line, Repro: e.Repro}
		f.Confirmed = i < len(report.Confirmed)
		f.Located = !e.Guess && s.commit.mended(e.File, e.Line)
		if e.Repro != nil && s.commit.IsBug() {
			result := s.try(ctx, e.Finding)
			f.OnCommit, f.OnFix = result.onCommit, result.onFix
			f.Detail = result.detail
		}
		findings = append(findings, f)
	}
	return findings
}

// try runs a finding's test on the commit, and if it fails there, on the fix.
func (s *scorer) try(ctx context.Context, f panel.Finding) testResult {
	key := digest(f.Repro, f.File)
	result, done := s.tried[key]
	if done {
		return result
	}
	var err error
	trial := verify.Trial{Repro: *f.Repro, Accused: s.accused(f)}
	result.onCommit, result.detail, err = s.runOn(ctx, s.commit.files, trial)
	// A bad value may crash another package than the one that made it, and a crash leaves no coverage.
	wider := withEveryPackage(trial.Accused, s.commit.files)
	mayHaveCrashed := err == nil && result.onCommit == panel.Invalid && syntax.IsTest(f.Repro.Path)
	if mayHaveCrashed && len(wider) > len(trial.Accused) {
		trial.Accused = wider
		if proof, detail, _ := s.runOn(ctx, s.commit.files, trial); proof == panel.Reproduced {
			result = testResult{onCommit: proof, detail: detail}
		}
	}
	if err == nil && result.onCommit == panel.Reproduced {
		trial.Accused = nil // it has only to pass, and the files may be gone
		result.onFix, result.detail, err = s.runOn(ctx, s.commit.fixed, trial)
	}
	if err != nil {
		s.unfinished = fmt.Errorf("the test of %s did not finish: %w", f.ID, err)
		result = testResult{detail: err.Error()}
	}
	s.tried[key] = result
	return result
}

// accused returns the files whose packages a test should run: the finding's and the fix's, or else the commit's.
func (s *scorer) accused(f panel.Finding) (files []string) {
	for _, name := range slices.Compact([]string{f.File, s.commit.File}) {
		if _, ok := s.commit.files[name]; ok {
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		return slices.DeleteFunc(slices.Clone(s.commit.changed), syntax.IsTest)
	}
	return files
}

// withEveryPackage adds to files one from each package of the tree that they leave out.
func withEveryPackage(files []string, all tree.Entries) []string {
	files = slices.Clone(files)
	present := map[string]bool{}
	for _, name := range files {
		present[path.Dir(name)] = true
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if isBuiltCode(name) && !present[path.Dir(name)] {
			present[path.Dir(name)] = true
			files = append(files, name)
		}
	}
	return files
}

// runOn runs a test on one tree, in the first of its surroundings in which it can run.
func (s *scorer) runOn(ctx context.Context, files tree.Entries, trial verify.Trial) (panel.Proof, string, error) {
	name := source.CleanPath(trial.Repro.Path)
	if syntax.IsTest(name) {
		trial.Repro.Content = port(trial.Repro.Content, name, s.commit.files, files)
		trial.Repro.Content = port(trial.Repro.Content, name, s.commit.fixed, files)
	}
	var details []string
	for _, surroundings := range s.surroundings(files, name) {
		trial.Tree = surroundings.FS()
		proof, detail, err := s.reproducer.Reproduce(ctx, trial)
		if err != nil || proof != panel.Invalid {
			return proof, detail, err
		}
		details = append(details, detail)
	}
	return panel.Invalid, strings.Join(slices.Compact(details), "; beside other tests, "), nil
}

// surroundings returns the trees in which to try the test file name. The test may
// need the helpers that the commit had, or bear a name that the fix's own test
// took. So a Go test is tried beside the tree's tests, beside the commit's, and alone.
func (s *scorer) surroundings(files tree.Entries, name string) (trees []tree.Entries) {
	if !syntax.IsTest(name) {
		return []tree.Entries{files}
	}
	isNeighbour := func(other string, _ tree.Entry) bool {
		return syntax.IsTest(other) && path.Dir(other) == path.Dir(name)
	}
	for _, donor := range []tree.Entries{files, s.commit.files, nil} {
		variant := maps.Clone(files)
		maps.DeleteFunc(variant, isNeighbour)
		for other, entry := range donor {
			if other != name && isNeighbour(other, entry) {
				variant[other] = entry
			}
		}
		if len(trees) == 0 || !maps.EqualFunc(variant, trees[len(trees)-1], sameContent) {
			trees = append(trees, variant)
		}
	}
	return trees
}

func sameContent(a, b tree.Entry) bool { return a.ID == b.ID }

// mended reports whether a line of the commit lies in the function that the fix
// mended, which may have moved to another file of its package since.
func (c *caseCommit) mended(file string, line int) bool {
	samePackage := c.File == "" || path.Dir(file) == path.Dir(c.File)
	if !c.IsBug() || !syntax.IsGo(file) || !samePackage {
		return false
	}
	d, ok := declarationAt(syntax.Read(c.files.FS(), file).Decls(), line)
	return ok && d.Name == c.Func
}

func isLocated(f Finding) bool { return f.Located }

// status scores a report, given its findings.
func (c Case) status(report *verify.Report, findings []Finding) Status {
	switch {
	case !c.IsBug() && report.Outcome == verify.Pass:
		return Passed
	case !c.IsBug():
		return Blocked
	case slices.ContainsFunc(findings, Finding.catches):
		return Caught
	case slices.ContainsFunc(findings, isLocated):
		return Located
	}
	return Missed
}

// reason words a status.
func reason(status Status, report *verify.Report, findings []Finding) string {
	switch status {
	case Passed:
		return "the review passes"
	case Blocked:
		return strings.Join(report.Reasons, "; ")
	case Caught:
		f := findings[slices.IndexFunc(findings, Finding.catches)]
		return "the test of " + f.ID + " fails on the commit and passes on the fix"
	case Located:
		f := findings[slices.IndexFunc(findings, isLocated)]
		return f.ID + " lies in the function that the fix mended, but " + f.shortfall()
	}
	if len(findings) == 0 {
		return "the report lists no finding"
	}
	f := findings[max(0, slices.IndexFunc(findings, func(f Finding) bool { return f.Repro != nil }))]
	return fmt.Sprintf("no finding of %d shows the bug; as for %s, %s", len(findings), f.ID, f.shortfall())
}

// shortfall says why a finding does not catch the bug.
func (f Finding) shortfall() string {
	switch {
	case f.Repro == nil:
		return "it has no test"
	case f.OnCommit == panel.NotReproduced:
		return "its test passes on the commit"
	case f.OnCommit != panel.Reproduced:
		return "on the commit " + f.Detail
	case f.OnFix == panel.Reproduced:
		return "its test fails on the fix too"
	}
	return "on the fix " + f.Detail
}
