// Package source finds the place in a tree that a seat meant, from a citation
// that may be loosely spelt or wrong in part.
package source

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// An Index answers for one change. It is not safe for concurrent use.
type Index struct {
	base, head fs.FS
	changed    map[string]string // the path in the head of each changed file, by its path in the base
	byBaseName func() map[string][]string
	files      map[fileKey]*file
}

type fileKey struct {
	inBase bool
	name   string
}

// NewIndex returns an index of the two trees, of which base may be nil. changed
// maps each changed file's first path to its last.
func NewIndex(base, head fs.FS, changed map[string]string) *Index {
	x := &Index{base: base, head: head, changed: changed, files: map[fileKey]*file{}}
	x.byBaseName = sync.OnceValue(func() map[string][]string {
		names := map[string][]string{}
		_ = fs.WalkDir(head, ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				names[d.Name()] = append(names[d.Name()], name)
			}
			return nil
		})
		return names
	})
	return x
}

var lineSuffix = regexp.MustCompile(`(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$`)

// CleanPath normalises a cited path as far as that can be done with no tree.
func CleanPath(cited string) string {
	cited = strings.Trim(cited, " \t\r\n`'\"")
	cited = lineSuffix.ReplaceAllString(strings.TrimPrefix(strings.ReplaceAll(cited, `\`, "/"), "file://"), "")
	if cited == "" {
		return ""
	}
	return path.Clean(cited)
}

// resolve returns the path of the file that was meant, or "".
func (x *Index) resolve(cited string) string {
	cited = CleanPath(cited)
	if cited == "" || slices.Contains(strings.Split(cited, "/"), "..") {
		return ""
	}
	// A diff's a/ or b/, the seat's own directory, or a module's path may come first.
	for rest, more := cited, true; more; _, rest, more = strings.Cut(rest, "/") {
		if x.read(rest, false) != nil {
			return rest
		}
		if now, ok := x.changed[rest]; ok {
			return now
		}
	}
	// Or directories were left out.
	cited = strings.TrimPrefix(strings.TrimPrefix(cited, "a/"), "b/")
	endsSo := func(name string) bool { return strings.HasSuffix(name, "/"+cited) }
	inChange := slice.Filter(slices.Collect(maps.Values(x.changed)), endsSo)
	inTree := slice.Filter(x.byBaseName()[path.Base(cited)], endsSo)
	for _, matches := range [][]string{inChange, inTree} {
		if len(matches) == 1 {
			return matches[0]
		}
	}
	return ""
}

// read returns a file of one tree, or nil.
func (x *Index) read(name string, inBase bool) *file {
	key := fileKey{inBase, name}
	f, known := x.files[key]
	if known {
		return f
	}
	tree := x.head
	if inBase {
		tree = x.base
	}
	if tree != nil {
		if data, err := fs.ReadFile(tree, name); err == nil {
			f = newFile(name, data)
		}
	}
	x.files[key] = f
	return f
}

// before returns the base's version of the head's file name, or nil.
func (x *Index) before(name string) *file {
	if f := x.read(name, true); f != nil {
		return f
	}
	for old, now := range x.changed {
		if now == name {
			return x.read(old, true)
		}
	}
	return nil
}
