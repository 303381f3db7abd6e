package probe

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// otherManifests declare dependencies in a form that the probe does not read.
var otherManifests = []string{
	"requirements*.txt", "pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "Cargo.toml", "Gemfile",
	"*.gemspec", "pom.xml", "build.gradle*", "composer.json", "*.csproj", "mix.exs", "Package.swift", "pubspec.yaml",
}

func (p *prober) noNewDependencies(ctx context.Context) Check {
	base, err := p.baseTree(ctx)
	if err != nil {
		return fromError(err)
	}
	before, err := dependencies(base)
	if err != nil {
		return unknown("in the base: %v", err)
	}
	after, err := dependencies(p.head)
	if err != nil {
		return unknown("%v", err)
	}
	var checks []Check
	anywhere := slices.Concat(slices.Collect(maps.Values(before))...)
	for _, file := range slices.Sorted(maps.Keys(after)) {
		had, existed := before[file]
		if !existed { // it was moved, or split off
			had = anywhere
		}
		checks = append(checks, pass("%s adds no dependency", file))
		for _, name := range slices.Sorted(slices.Values(after[file])) {
			if !slices.Contains(had, name) && !slices.Contains(had, strings.TrimSuffix(name, forDevelopment)) {
				checks = append(checks, fail("%s adds %s", file, name))
			}
		}
	}
	for _, file := range syntax.Walk(p.head.FS, ".") {
		isOther := func(pattern string) bool {
			matched, _ := path.Match(pattern, path.Base(file))
			return matched
		}
		if slices.ContainsFunc(otherManifests, isOther) {
			checks = append(checks, unchanged(base.FS, p.head.FS, file))
		}
	}
	if len(checks) == 0 {
		return unknown("the tree has no go.mod, and no other manifest that the probe knows")
	}
	return all(checks...)
}

func unchanged(base, head fs.FS, file string) Check {
	if !sameIn(base, head, file) {
		const why = "the probe reads only go.mod and package.json; supply a check of your own"
		return unknown("%s changed, and %s", file, why)
	}
	return pass("%s is unchanged", file)
}

// dependencies returns what each manifest of t depends on. Versions are left
// out: an upgrade is no new dependency.
func dependencies(t *tree) (map[string][]string, error) {
	found := map[string][]string{}
	for _, file := range syntax.Walk(t.FS, ".") {
		read := manifestReaders[path.Base(file)]
		if read == nil {
			continue
		}
		var err error
		if found[file], err = read([]byte(textOf(t.FS, file))); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return found, nil
}

var manifestReaders = map[string]func(data []byte) ([]string, error){
	"go.mod": goDependencies, "go.work": workDependencies, "package.json": npmDependencies,
}

// goDependencies returns the modules that a go.mod requires, or puts in the place of another.
func goDependencies(data []byte) ([]string, error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	names := substitutes(file.Replace)
	for _, required := range file.Require {
		names = append(names, required.Mod.Path)
	}
	return names, nil
}

func workDependencies(data []byte) ([]string, error) {
	file, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return nil, err
	}
	return substitutes(file.Replace), nil
}

func substitutes(replacements []*modfile.Replace) []string {
	return slice.Map(replacements, func(r *modfile.Replace) string { return r.New.Path })
}

// forDevelopment marks a dependency that is not shipped. To ship it is to add one.
const forDevelopment = " (for development)"

func npmDependencies(data []byte) (names []string, err error) {
	type section map[string]string
	var m struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies section }
	err = textenc.Unmarshal(data, &m)
	for _, s := range []section{m.Dependencies, m.PeerDependencies, m.OptionalDependencies} {
		names = slices.AppendSeq(names, maps.Keys(s))
	}
	for name := range m.DevDependencies {
		names = append(names, name+forDevelopment)
	}
	return names, err
}
