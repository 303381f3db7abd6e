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

	"github.com/crossexam/crossexam/internal/store/peek"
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

// states returns a digest of each of the watched names.
func states(trees panel.Trees, names []string) map[string]string {
	digests := map[string]string{}
	for _, key := range names {
		tree := trees.Head
		side, name, _ := strings.Cut(key, ":")
		if side == "base" {
			tree = trees.Base
		}
		digests[key] = state(tree, name)
	}
	return digests
}

func state(tree fs.FS, name string) string {
	if tree == nil || !matters(tree, name) {
		return "none"
	}
	data, _ := fs.ReadFile(tree, name) // it is a file or a directory, so one of these fails
	entries, _ := fs.ReadDir(tree, name)
	for _, entry := range entries {
		if matters(tree, path.Join(name, entry.Name())) {
			data = fmt.Append(data, entry.Name(), "\x00")
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// matters reports whether name is, or holds, a file that is no recording.
// Recordings may lie in the tree that they are about, and must not make each other stale.
func matters(tree fs.FS, name string) (found bool) {
	_ = fs.WalkDir(tree, name, func(name string, entry fs.DirEntry, err error) error {
		if found = err == nil && !entry.IsDir() && !isRecording(tree, name); found {
			return fs.SkipAll
		}
		return nil // what cannot be read is as good as missing
	})
	return found
}

func isRecording(tree fs.FS, name string) bool {
	start, _ := peek.File(tree.Open, name, 64)
	return strings.Contains(string(start), `"kind": "`+recordingKind+`"`)
}

func changedSince(read map[string]string, trees panel.Trees) []string {
	names := slices.Sorted(maps.Keys(read))
	now := states(trees, names)
	return slices.DeleteFunc(names, func(name string) bool { return now[name] == read[name] })
}
