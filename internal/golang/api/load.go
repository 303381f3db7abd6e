package api

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A Tree is one side of a change.
type Tree struct {
	FS      fs.FS
	Dir     string         // where it is on disk
	Modules []toolchain.Go // the go command, in each module to load
}

// Builds are the packages of both sides, under each build that a change bears on.
type Builds []build

type build struct {
	target     scope.Target
	base, head []*graph.Package
}

// Load reads both sides under the ordinary build, and under others where the
// changed files are not the same for all.
func Load(ctx context.Context, base, head Tree, changed []string) (builds Builds, err error) {
	if len(base.Modules) == 0 {
		return nil, nil
	}
	targets, err := targetsOf(ctx, base, head, changed)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		b := build{target: target}
		if b.base, err = base.load(ctx, target); err != nil {
			return nil, fmt.Errorf("in the base: %w", err)
		}
		if b.head, err = head.load(ctx, target); err != nil {
			return nil, err
		}
		builds = append(builds, b)
	}
	return builds, nil
}

func (t Tree) load(ctx context.Context, target scope.Target) (pkgs []*graph.Package, err error) {
	for _, goCmd := range t.Modules {
		// For another platform, export data would mean compiling the standard library.
		prog, err := graph.Load(ctx, t.Dir, graph.Options{Go: target.Go(goCmd), FromSource: target.Foreign()})
		if err != nil {
			return nil, err
		}
		pkgs = append(pkgs, prog.Packages...)
	}
	return pkgs, nil
}

// targetsOf returns the ordinary build, and each other that takes a new choice of the changed files.
func targetsOf(ctx context.Context, base, head Tree, changed []string) ([]scope.Target, error) {
	type file struct {
		tree fs.FS
		name string
	}
	var constrained []file
	for _, tree := range []fs.FS{base.FS, head.FS} {
		for _, name := range changed {
			isCode := syntax.IsCode(name) && !syntax.Ignored(name) && scope.Exists(tree, name)
			if isCode && isConstrained(syntax.Read(tree, name)) {
				constrained = append(constrained, file{tree, name})
			}
		}
	}
	targets := []scope.Target{{}}
	if len(constrained) == 0 {
		return targets, nil
	}
	flags, _, _ := toolchain.ParseTestArgs(base.Modules[0].Flags) // bad ones make the load fail
	host := scope.Host(flags)
	candidates := []scope.Target{host}
	for _, system := range []string{"linux", "darwin", "windows"} {
		candidates = append(candidates, scope.Target{GOOS: system, GOARCH: "amd64", Tags: host.Tags})
	}
	platforms, err := base.Modules[0].Platforms(ctx)
	for _, f := range constrained {
		all := append([]string{scope.Target{}.String()}, platforms...)
		if target, ok := scope.TargetFor(f.tree, f.name, all, flags.Tags); ok {
			candidates = append(candidates, target)
		}
	}
	seen := map[string]bool{}
	for _, target := range candidates {
		var taken []bool
		for _, f := range constrained {
			taken = append(taken, target.Takes(f.tree, f.name))
		}
		if target != host && !seen[fmt.Sprint(taken)] {
			targets = append(targets, target)
		}
		seen[fmt.Sprint(taken)] = true
	}
	return targets, err
}

// isConstrained reports whether a library's file is part of some builds, and not of all.
func isConstrained(file *syntax.File) bool {
	isLibrary := file.Name.Name != "main" && !slices.Contains(file.Tags(), "ignore")
	return isLibrary && syntax.Constrained(file.File, file.Path)
}

// Compare holds the selected declarations of the base against the head. Each is
// listed once, as it fares in the first build where it breaks, if any.
func (builds Builds) Compare(selected Selection) (all []Comparison) {
	index := map[[2]string]int{}
	for _, b := range builds {
		for _, c := range compare(b.base, b.head, selected) {
			c.Target = b.target
			key := [2]string{c.Package.Path, c.Name}
			switch i, listed := index[key]; {
			case c.BaseErr != nil && !b.target.Ordinary(): // the package is not for that build
			case !listed:
				index[key] = len(all)
				all = append(all, c)
			case len(all[i].Breaks) == 0 && all[i].BaseErr == nil && all[i].HeadErr == nil:
				all[i] = c
			}
		}
	}
	return all
}
