package suite

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A Transplant names tests of the other side of a change, to be run on this side's code.
type Transplant struct {
	From    fs.FS
	FromDir string   // of their package there
	Tests   []string // the top-level tests to run
	With    []string // other files that come with them, or are absent as they are there
	Helpers []string // those of With that give way to this side's own, if they do not build here
}

// Transplanted runs another side's tests in the place of p's own. Those that do
// not build here are left out, and are not in the result's Source. A failure
// counts only if a run of all the tests repeats it, since some need others first.
func (r Runner) Transplanted(ctx context.Context, p *scope.Package, t Transplant) (*Result, error) {
	p = r.transplant(p, t)
	const maxPrunings = 12
	for round := 0; ; round++ {
		first, err := r.Some(ctx, p, t.Tests)
		switch {
		case err != nil:
			return nil, err
		case first.Broken == nil:
			return r.repeat(ctx, p, first)
		case round == 0: // the compiler stops at ten errors unless told
			r.Flags = r.Flags.Under("-gcflags=-e")
		}
		mended := r.keepOwnHelpers(t.Helpers, first.Broken.Places) || r.prune(p, first.Broken.Places)
		if round == maxPrunings || !mended {
			first.Source = gotest.Source{}
			return first, nil
		}
	}
}

// transplant puts t's files into the runner, and returns p as it is with them.
func (r *Runner) transplant(p *scope.Package, t Transplant) *scope.Package {
	r.source, r.data = scope.Files{}, scope.Files{}
	for _, name := range syntax.FilesIn(r.Tree.FS, p.Dir, syntax.IsTest) {
		r.source[name] = nil
	}
	host := *p
	host.TestFiles = nil
	for _, name := range syntax.FilesIn(t.From, t.FromDir, syntax.IsTest) {
		if scope.Host(r.Flags).Takes(t.From, name) {
			host.TestFiles = append(host.TestFiles, path.Base(name))
			r.source[path.Join(p.Dir, path.Base(name))], _ = fs.ReadFile(t.From, name)
		}
	}
	for _, name := range t.With {
		into := r.data
		if syntax.IsGo(name) && !scope.InTestdata(name) {
			into = r.source
		}
		here, there := t.namesOf(name, p.Dir)
		into[here], _ = fs.ReadFile(t.From, there)
	}
	if !scope.Exists(r.Tree.FS, p.Dir) { // tests run in their package's directory
		r.data[path.Join(p.Dir, ".crossexam")] = []byte{}
	}
	return &host
}

// namesOf returns what a file is called on this side and on the other, since
// data moves with its package, which is in dir here.
func (t Transplant) namesOf(name, dir string) (here, there string) {
	dirs := []string{dir, t.FromDir}
	slices.SortFunc(dirs, func(a, b string) int { return len(b) - len(a) }) // one may hold the other
	for _, home := range dirs {
		if rel, ok := strings.CutPrefix(name, home+"/"); (ok || home == ".") && !syntax.IsGo(name) {
			return path.Join(dir, rel), path.Join(t.FromDir, rel)
		}
	}
	return name, name
}

func (r Runner) repeat(ctx context.Context, p *scope.Package, first *Result) (*Result, error) {
	if len(first.Failures()) == 0 {
		return first, nil
	}
	r.Counters = nil // they could be what made it fail
	second, err := r.Some(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	second.Ran = first.Ran
	second.Crashed = second.Crashed && first.Crashed
	second.Tests = slice.FlatMap(second.Tests, func(t gotest.Test) []gotest.Test {
		if !second.Fails(t.Name) || first.Fails(gotest.Top(t.Name)) {
			return []gotest.Test{t}
		}
		return slice.Filter(first.Tests, func(earlier gotest.Test) bool { return earlier.Name == t.Name })
	})
	return second, nil
}
