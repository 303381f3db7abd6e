// Package tree holds a set of files as a value: it can be read as an [fs.FS],
// and compared with another without reading the files that are equal.
package tree

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// The modes of entries. A submodule reads as an empty directory.
const (
	File       fs.FileMode = 0o644
	Executable fs.FileMode = 0o755
	Symlink                = fs.ModeSymlink | 0o777
	Submodule              = fs.ModeDir | 0o755
)

// An Entry is one file.
type Entry struct {
	Mode fs.FileMode
	ID   string // equal IDs mean equal content
	Size int64

	Stored bool // a repository holds the content, under ID

	// Read returns the content, or a link's target, in a slice that the caller
	// owns. It is safe for concurrent use.
	Read func() ([]byte, error)
}

// Same reports whether e and other have one ID and one mode.
func (e Entry) Same(other Entry) bool { return e.ID == other.ID && e.Mode == other.Mode }

// Entries are files by their slash-separated paths.
type Entries map[string]Entry

// Of returns an entry that holds data. Its ID is the one that git would give it.
func Of(mode fs.FileMode, data []byte) Entry {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return Entry{
		Mode: mode, ID: hex.EncodeToString(sum.Sum(nil)), Size: int64(len(data)),
		Read: func() ([]byte, error) { return append([]byte{}, data...), nil },
	}
}

// Load reads one file or link of fsys into memory, without following the link.
func Load(fsys fs.FS, name string) (Entry, error) {
	info, err := fs.Lstat(fsys, name)
	switch {
	case err != nil:
		return Entry{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(fsys, name)
		return Of(Symlink, []byte(target)), err
	case !info.Mode().IsRegular():
		return Entry{}, &fs.PathError{Op: "read", Path: name, Err: errNotRegular}
	}
	data, err := fs.ReadFile(fsys, name)
	return Of(modeOf(info), data), err
}

// LoadAll reads every file and link of fsys into memory, less .git. A nil fsys is empty.
func LoadAll(fsys fs.FS) (Entries, error) {
	if fsys == nil {
		return Entries{}, nil
	}
	return walk(fsys, false, func(name string, _ fs.DirEntry) (Entry, error) { return Load(fsys, name) })
}

// List is like [LoadAll] for a directory of unknown size: contents are read on
// demand, entries have no IDs, and what may not be read is left out.
func List(fsys fs.FS) (Entries, error) {
	return walk(fsys, true, func(name string, d fs.DirEntry) (Entry, error) {
		info, err := d.Info()
		if err != nil || d.Type()&fs.ModeSymlink != 0 {
			return Load(fsys, name)
		}
		read := func() ([]byte, error) { return fs.ReadFile(fsys, name) }
		return Entry{Mode: modeOf(info), Size: info.Size(), Read: read}, nil
	})
}

func walk(fsys fs.FS, lenient bool, load func(string, fs.DirEntry) (Entry, error)) (Entries, error) {
	entries := Entries{}
	return entries, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case lenient && errors.Is(err, fs.ErrPermission):
			return nil
		case err != nil:
		case strings.EqualFold(path.Base(name), ".git"):
			if d.IsDir() {
				return fs.SkipDir
			}
		case d.Type().IsRegular() || d.Type()&fs.ModeSymlink != 0:
			entries[name], err = load(name, d)
		}
		return err
	})
}

func modeOf(info fs.FileInfo) fs.FileMode {
	if info.Mode()&0o100 != 0 {
		return Executable
	}
	return File
}
