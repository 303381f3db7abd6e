package gotool

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/providers/witness"
)

// ordinaryVetting plans the vetting of packages in the build that the tests use.
func ordinaryVetting(m *scope.Module, pkgs ...*scope.Package) []*vetting {
	v := &vetting{module: m}
	for _, p := range pkgs {
		if p.Rebuilt || p.Retested {
			v.names = append(v.names, p.Dir)
			v.files = append(v.files, slices.DeleteFunc(slices.Clone(p.Own), notGo)...)
		}
	}
	if len(v.names) == 0 {
		return nil
	}
	return []*vetting{v}
}

func notGo(name string) bool { return !syntax.IsGo(name) }

// leftOut returns the changed Go files of m that the ordinary build leaves out.
func (r *review) leftOut(m *scope.Module) (names []string) {
	for _, f := range r.Files {
		dir := path.Dir(f.Path)
		owner, _ := scope.ModuleDir(r.Head.FS, dir)
		isSource := syntax.IsGo(f.Path) && !f.Deleted && f.Exempt == ""
		isOwn := owner == m.Dir && !strings.HasPrefix(m.Pattern(dir), "./vendor/")
		isBuilt := m.Package(dir) != nil && slices.Contains(m.Package(dir).Own, f.Path)
		if isSource && isOwn && !isBuilt {
			names = append(names, f.Path)
		}
	}
	return names
}

// otherVettings plans the builds for other platforms and tags that the change bears on.
func (r *review) otherVettings(ctx context.Context, head *scope.Tree, m *scope.Module) ([]*vetting, error) {
	plan := &vetPlan{review: r, module: m, head: head}
	for _, name := range r.leftOut(m) {
		if !plan.add(ctx, r.Head, name) {
			r.Gap(name, "no platform or build tag that can be checked here includes it")
		}
	}
	plan.addBystanders(ctx)
	return plan.vettings, plan.err
}

// A vetPlan gathers the other builds of one module, one for each directory and target.
type vetPlan struct {
	*review
	module   *scope.Module
	head     *scope.Tree
	vettings []*vetting
	err      error
}

// add plans a build that includes a file of one side, and reports whether there is one.
func (p *vetPlan) add(ctx context.Context, side *witness.Side, name string) bool {
	dir := path.Dir(name)
	for _, v := range p.vettings {
		if v.names[0] == name || v.names[0] == dir && v.target.Takes(side.FS, name) {
			v.files = append(v.files, p.present(side, name)...)
			return true
		}
	}
	platforms, err := p.head.Platforms(ctx, p.module)
	if err != nil {
		p.err = fmt.Errorf("listing the toolchain's platforms: %w", err)
	}
	target, found := scope.TargetFor(side.FS, name, platforms, p.flags.Tags)
	v := &vetting{module: p.module, target: target, names: []string{dir}, files: p.present(side, name)}
	ignored := slices.Contains(strings.Split(target.Tags, ","), "ignore")
	inLibrary := p.module.Package(dir) != nil && !p.module.Package(dir).Command
	taken := func(name string) bool { return target.Takes(p.Head.FS, name) }
	if ignored || inLibrary && syntax.Read(side.FS, name).Name.Name == "main" {
		v.alone = true
		v.names = []string{name} // the go command builds a named file whatever its tags
		v.target.Tags = strings.Join(p.flags.Tags, ",")
		found = found && side == p.Head
	}
	if found = found && slices.ContainsFunc(syntax.FilesIn(p.Head.FS, dir, syntax.IsGo), taken); found {
		p.vettings = append(p.vettings, v)
	}
	return found
}

// present returns the name, if it is that of a file of the head.
func (p *vetPlan) present(side *witness.Side, name string) []string {
	if side != p.Head {
		return nil
	}
	return []string{name}
}

// baseNames returns what stands for v's packages in the base's module m.
func (r *review) baseNames(v *vetting, m *scope.Module) (names []string) {
	switch {
	case m == nil:
	case v.target.Ordinary():
		for _, p := range m.Packages { // code may have moved here from any package that changed
			if r.edited(p) || slices.Contains(v.names, p.Dir) {
				names = append(names, p.Dir)
			}
		}
	case v.alone:
		if scope.Exists(r.Base.FS, v.names[0]) {
			return v.names
		}
	default:
		dir := r.baseDir(v.names[0])
		taken := func(name string) bool { return v.target.Takes(r.Base.FS, name) }
		if slices.ContainsFunc(syntax.FilesIn(r.Base.FS, dir, syntax.IsGo), taken) {
			return []string{dir}
		}
	}
	return names
}
