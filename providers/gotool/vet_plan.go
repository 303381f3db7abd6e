package gotool

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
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

// otherVettings plans builds that include the files, one for each directory and target.
func (r *review) otherVettings(ctx context.Context, head *scope.Tree, m *scope.Module, files []string) ([]*vetting, error) {
	var planned []*vetting
	for _, name := range files {
		dir := path.Dir(name)
		takesIt := func(v *vetting) bool { return v.names[0] == dir && v.target.Takes(head.FS, name) }
		if i := slices.IndexFunc(planned, takesIt); i >= 0 {
			planned[i].files = append(planned[i].files, name)
			continue
		}
		target, found, err := head.TargetFor(ctx, m, name, r.flags.Tags)
		if err != nil {
			return nil, err
		} else if !found {
			r.Gap(name, "no platform or build tag that can be checked here includes it")
			continue
		}
		v := &vetting{module: m, target: target, names: []string{dir}, files: []string{name}}
		ignored := slices.Contains(strings.Split(target.Tags, ","), "ignore")
		inLibrary := m.Package(dir) != nil && !m.Package(dir).Command
		if ignored || inLibrary && syntax.Read(head.FS, name).Name.Name == "main" {
			v.alone = true
			v.names = []string{name} // the go command builds a named file whatever its tags
			v.target.Tags = strings.Join(r.flags.Tags, ",")
		}
		planned = append(planned, v)
	}
	return planned, nil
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
