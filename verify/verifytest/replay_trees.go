package verifytest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/panel"
)

// A watched tree notes each name that is looked up, as "base:name" or "head:name".
// Only those can make a recording stale, so that it outlives edits to other files.
type watched struct {
	tree   fs.FS
	side   string
	opened *sync.Map
}

func watch(trees panel.Trees, opened *sync.Map) panel.Trees {
	if trees.Base != nil {
		trees.Base = watched{trees.Base, "base:", opened}
	}
	if trees.Head != nil {
		trees.Head = watched{trees.Head, "head:", opened}
	}
	return trees
}

func (w watched) Open(name string) (fs.File, error) {
	w.opened.Store(w.side+name, nil)
	return w.tree.Open(name)
}

func (w watched) ReadLink(name string) (string, error) {
	w.opened.Store(w.side+name, nil)
	return fs.ReadLink(w.tree, name)
}

func (w watched) Lstat(name string) (fs.FileInfo, error) {
	w.opened.Store(w.side+name, nil)
	return fs.Lstat(w.tree, name)
}

func keys(m *sync.Map) (all []string) {
	for key := range m.Range {
		all = append(all, key.(string))
	}
	return all
}

// states returns a digest of each of the watched names. Files named own are left
// out: a recording may lie in the tree that it is about.
func states(trees panel.Trees, names []string, own string) map[string]string {
	digests := map[string]string{}
	for _, key := range names {
		tree := trees.Head
		side, name, _ := strings.Cut(key, ":")
		if side == "base" {
			tree = trees.Base
		}
		if path.Base(name) != own {
			digests[key] = state(tree, name, own)
		}
	}
	return digests
}

func state(tree fs.FS, name, own string) string {
	if tree == nil {
		return "no tree"
	}
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		entries, err := fs.ReadDir(tree, name)
		if err != nil {
			return "missing"
		}
		for _, entry := range entries {
			if entry.Name() != own {
				data = fmt.Append(data, entry.Name(), "\x00")
			}
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

func changedSince(read map[string]string, trees panel.Trees, own string) []string {
	names := slices.Sorted(maps.Keys(read))
	now := states(trees, names, own)
	return slices.DeleteFunc(names, func(name string) bool { return now[name] == read[name] })
}
