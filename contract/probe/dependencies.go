package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// otherManifests declare dependencies in a form that the probe does not read.
var otherManifests = []string{
	"requirements*.txt", "pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "Cargo.toml", "Gemfile", "*.gemspec",
	"pom.xml", "build.gradle*", "composer.json", "*.csproj", "mix.exs", "Package.swift", "pubspec.yaml",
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
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] == "" {
			checks = append(checks, fail("%s adds %s", after[name], name))
		}
	}
	for _, file := range p.head.walk(".") {
		isOther := func(pattern string) bool {
			matched, _ := path.Match(pattern, path.Base(file))
			return matched
		}
		if name := path.Base(file); name == "go.mod" || name == "package.json" {
			checks = append(checks, pass("%s adds no dependency", file))
		} else if slices.ContainsFunc(otherManifests, isOther) {
			checks = append(checks, unchanged(base.FS, p.head.FS, file))
		}
	}
	if len(checks) == 0 {
		return unknown("the tree has no go.mod, and no other manifest that the probe knows")
	}
	return all(checks...)
}

func unchanged(base, head fs.FS, file string) Check {
	before, _ := fs.ReadFile(base, file) // a new file is a changed one
	if after, err := fs.ReadFile(head, file); err != nil || !bytes.Equal(before, after) {
		return unknown("%s changed, and the probe reads only go.mod and package.json; supply a check of your own", file)
	}
	return pass("%s is unchanged", file)
}

// dependencies maps what t depends on to a file that says so. Versions are left
// out: an upgrade is no new dependency.
func dependencies(t *tree) (map[string]string, error) {
	found := map[string]string{}
	for _, file := range t.walk(".") {
		var read func(string) ([]string, error)
		switch path.Base(file) {
		case "go.mod", "go.work":
			read = goDependencies
		case "package.json":
			read = npmDependencies
		default:
			continue
		}
		data, err := fs.ReadFile(t.FS, file)
		if err != nil {
			return nil, err
		}
		names, err := read(textenc.Decode(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, name := range names {
			found[name] = file
		}
	}
	return found, nil
}

// goDependencies returns the modules that a go.mod requires, or puts in the
// place of another.
func goDependencies(text string) ([]string, error) {
	var names []string
	block := ""
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ", "=>", " => ", `"`, "", "`", "").Replace(line))
		if len(words) > 0 && block != "" && words[0] != ")" {
			words = slices.Insert(words, 0, block)
		}
		arrow := slices.Index(words, "=>")
		switch {
		case slices.Contains(words, ")"):
			block = ""
		case len(words) < 2:
		case words[1] == "(":
			block = words[0]
		case words[0] == "require":
			names = append(names, words[1])
		case words[0] == "replace" && arrow > 0 && arrow+1 < len(words):
			names = append(names, words[arrow+1])
		}
	}
	if block != "" {
		return nil, fmt.Errorf("the %s block is not closed", block)
	}
	return names, nil
}

func npmDependencies(text string) ([]string, error) {
	var m struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string }
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, err
	}
	var names []string
	for _, section := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
		names = slices.AppendSeq(names, maps.Keys(section))
	}
	return names, nil
}
