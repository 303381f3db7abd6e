package probe

import (
	"context"
	"path"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/api"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
)

// publicAPIUnchanged compares types, not text. What a declaration exposes
// belongs to it, and may grow wherever that breaks no importer.
func (p *prober) publicAPIUnchanged(ctx context.Context) Check {
	base, err := p.baseTree(ctx)
	if err != nil {
		return fromError(err)
	}
	changed, err := p.changedFiles(base.FS)
	if err != nil {
		return fromError(err)
	}
	ctx, cancel := limit(ctx, p.opts.Timeout)
	defer cancel()
	builds, err := api.Load(ctx, base.withModules(), p.head.withModules(), changed)
	if err != nil {
		return unknown("%v", err)
	}
	return all(slice.Map(p.contract.Invariants.PublicAPIUnchanged, func(wanted string) Check {
		return compatible(wanted, builds.Compare(symbol(wanted).selectAPI))
	})...)
}

func compatible(wanted string, compared []api.Comparison) Check {
	if len(compared) == 0 {
		return unknown("no Go module of the base declares %s; check its spelling", wanted)
	}
	checks := []Check{pass("%s is unchanged (%d compared)", wanted, len(compared))}
	for _, c := range compared {
		switch {
		case c.BaseErr != nil:
			checks = append(checks, unknown("%s does not build in the base: %v", c.Package.Path, c.BaseErr))
		case c.HeadErr != nil:
			checks = append(checks, fail("%s does not build for %s:\n%v", c.Package.Path, c.Target, c.HeadErr))
		default:
			for _, text := range c.Lines() {
				checks = append(checks, fail("in %s, %s", c.Package.Path, text))
			}
		}
	}
	return all(checks...)
}

// selectAPI returns the declarations of pkg, or the members of them, that s names.
func (s symbol) selectAPI(pkg *graph.Package) (names []string) {
	if s == "*" {
		return api.Importable(pkg)
	}
	member := strings.TrimSpace(path.Ext(string(s)))
	for _, name := range pkg.Types.Scope().Names() {
		for _, name := range unique.Of([]string{name, name + member}) {
			if s.names(pkg.Name, pkg.Path, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (t *tree) withModules() api.Tree {
	side := api.Tree{FS: t.FS, Dir: t.dir}
	for _, module := range t.modules(".") {
		side.Modules = append(side.Modules, t.goIn(t.dir, module))
	}
	return side
}
