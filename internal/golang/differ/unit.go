package differ

import (
	"cmp"
	"context"
	"errors"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/crossexam/crossexam/internal/golang/driver"
	"github.com/crossexam/crossexam/internal/golang/entry"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/inputs"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// The limits on how much of a module is called.
const (
	maxUnits     = 6
	maxImporters = 4 // the packages that are called, though they did not change
)

// A unit is what one pair of drivers calls: a command, or libraries that one package can import.
type unit struct {
	*change
	packages []*graph.Package // the first is the driver's home
	leftOut  []*graph.Package // those of them that the drivers do not import
	points   []entry.Point
	programs int
	time     time.Duration

	vocabulary *inputs.Vocabulary
	generator  *inputs.Generator
	base, head *side // base has no binary if none of the unit is there
}

// units divides the entry points among drivers, the nearest to the change first.
func (c *change) units() (units []*unit) {
	points := slice.FlatMap(c.decls, func(d *changedDecl) []entry.Point { return d.points })
	slices.SortStableFunc(points, func(a, b entry.Point) int { return cmp.Compare(a.Distance, b.Distance) })
	for _, pkg := range c.packagesToCall(points) {
		i := slices.IndexFunc(units, func(u *unit) bool { return u.takes(pkg) })
		if i >= 0 {
			units[i].packages = append(units[i].packages, pkg)
		} else if len(units) < maxUnits {
			units = append(units, &unit{change: c, packages: []*graph.Package{pkg}})
		}
	}
	for _, u := range units {
		seen := map[*graph.Func]bool{}
		for _, p := range points {
			if slices.Contains(u.packages, p.Pkg) && !seen[p.Func] {
				seen[p.Func] = true
				u.points = append(u.points, p)
			}
		}
	}
	return units
}

// packagesToCall returns the changed packages that have entry points, and a few
// libraries that import them, those with the most tests first.
func (c *change) packagesToCall(points []entry.Point) (changed []*graph.Package) {
	var importers []*graph.Package
	for _, p := range points {
		dir := c.dirOf(p.Pkg)
		switch {
		case c.Module.Package(dir) == nil, slices.Contains(changed, p.Pkg), slices.Contains(importers, p.Pkg):
		case c.isChanged(p.Pkg):
			changed = append(changed, p.Pkg)
		case p.Pkg.Name != "main":
			importers = append(importers, p.Pkg)
		}
	}
	tests := func(pkg *graph.Package) int { return len(c.Module.Package(c.dirOf(pkg)).TestFiles) }
	slices.SortStableFunc(importers, func(a, b *graph.Package) int { return cmp.Compare(tests(b), tests(a)) })
	return append(changed, importers[:min(len(importers), maxImporters)]...)
}

func (c *change) isChanged(pkg *graph.Package) bool {
	return slices.ContainsFunc(c.decls, func(d *changedDecl) bool { return path.Dir(d.File.Path) == c.dirOf(pkg) })
}

func (u *unit) isCommand() bool { return u.packages[0].Name == "main" }

func (u *unit) takes(pkg *graph.Package) bool {
	return !u.isCommand() && pkg.Name != "main" && inputs.CanImport(u.packages[0].Path, pkg.Path)
}

// own returns the changed declarations that the unit's entry points lead to.
func (u *unit) own() []*changedDecl {
	return slice.Filter(u.decls, func(d *changedDecl) bool {
		return slices.ContainsFunc(d.points, func(p entry.Point) bool { return slices.Contains(u.packages, p.Pkg) })
	})
}

// compare builds the unit's drivers, and returns what they find.
func (u *unit) compare(ctx context.Context) (*Result, error) {
	result := &Result{}
	u.readVocabulary()
	err := u.buildDrivers(ctx)
	importers := slice.Filter(u.packages, func(pkg *graph.Package) bool { return !u.isChanged(pkg) })
	if err == nil && 0 < len(importers) && len(importers) < len(u.packages) && !u.head.starts(ctx) {
		// The init function of one may need what the sandbox lacks.
		u.base.close()
		u.head.close()
		u.leftOut = importers
		err = u.buildDrivers(ctx)
	}
	defer u.base.close()
	defer u.head.close()
	if refusal := (*toolchain.Refusal)(nil); errors.As(err, &refusal) {
		for _, d := range u.own() {
			d.miss(NoBuild, refusal.Output)
		}
		return result, nil
	} else if err != nil {
		return nil, err
	}
	s := newSearch(u)
	capped, stop := context.WithTimeout(ctx, u.time)
	defer stop()
	s.run(capped)
	s.account(result)
	result.OutOfTime = capped.Err() != nil

	capped, stop = context.WithTimeout(ctx, u.time)
	defer stop()
	steady := u.repeated(ctx, s.examples(capped))
	result.OutOfTime = result.OutOfTime || capped.Err() != nil
	if result.Differences, err = u.confirm(ctx, steady); len(result.Differences) == 0 {
		u.leaveUnproven(steady)
	}
	return result, cmp.Or(context.Cause(ctx), err)
}

// leaveUnproven takes back "compared" from the code on which the sides differed, with no test to show for it.
func (u *unit) leaveUnproven(sightings []*sighting) {
	for _, s := range sightings {
		if s.kind == NewCrashes || u.doubt(s) != NoDoubt {
			continue
		}
		for _, d := range u.own() {
			ranIt := func(hit int) bool { return u.head.counters[hit/driver.Buckets].function == d.function }
			if d.function == nil || slices.ContainsFunc(s.head.Hits, ranIt) {
				d.compared = false
				d.miss(Unproven, "")
			}
		}
	}
}

func (u *unit) readVocabulary() {
	target := inputs.Target{
		Program: u.prog, Packages: u.packages, Standard: u.standard, From: u.packages[0].Path,
		Entries: slice.Map(u.points, func(p entry.Point) *types.Func { return p.Obj }),
	}
	for _, d := range u.own() {
		target.Changed = append(target.Changed, d.node)
	}
	for _, f := range u.baseFuncs {
		target.Changed = append(target.Changed, f.Node)
	}
	for _, dir := range slice.Map(u.packages, u.dirOf) {
		target.Texts = append(target.Texts, samples(u.Head.FS, dir)...)
	}
	u.vocabulary = inputs.NewVocabulary(target)
	u.generator = inputs.NewGenerator(u.vocabulary)
	u.generator.Optional = u.optional(slice.Map(u.packages, u.dirOf))
}

// samples returns the values of a package's fuzz corpora, and its other small test data.
func samples(tree fs.FS, dir string) (texts []string) {
	const most, largest = 200, 2 << 10
	_ = fs.WalkDir(tree, path.Join(dir, "testdata"), func(name string, file fs.DirEntry, err error) error {
		if err != nil || len(texts) >= most {
			return fs.SkipAll
		}
		if info, err := file.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			return nil
		}
		data, _ := fs.ReadFile(tree, name)
		values, isCorpus := strings.CutPrefix(string(data), "go test fuzz v1\n")
		if !isCorpus {
			texts = append(texts, values)
			return nil
		}
		for line := range strings.Lines(values) {
			_, quoted, _ := strings.Cut(line, "(")
			if text, err := strconv.Unquote(strings.TrimRight(quoted, ")\r\n")); err == nil {
				texts = append(texts, text)
			}
		}
		return nil
	})
	return texts
}

func (u *unit) buildDrivers(ctx context.Context) error {
	u.base = &side{unit: u, tree: u.Base, funcs: u.baseFuncs}
	u.head = &side{unit: u, tree: u.Head, funcs: u.Funcs, module: u.Module}
	var err error
	if u.base.module, err = u.Base.Module(ctx, u.Module.Dir); err != nil {
		return err
	}
	var builds errgroup.Group
	for _, s := range []*side{u.base, u.head} {
		if s.exists() {
			registry := u.vocabulary.Registry()
			builds.Go(func() error { return s.build(ctx, registry) })
		}
	}
	return builds.Wait()
}
