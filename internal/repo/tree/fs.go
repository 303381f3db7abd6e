package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

var errNotRegular = errors.New("not a regular file")

// An FS is a file system that knows symbolic links.
type FS interface {
	fs.StatFS
	fs.ReadLinkFS
}

// FS returns the entries as a file system, which follows a symbolic link only
// while it stays inside. The entries must not change afterwards.
func (e Entries) FS() FS {
	return &fileSystem{entries: e, dirs: sync.OnceValue(e.index)}
}

type fileSystem struct {
	entries Entries
	dirs    func() map[string][]fs.DirEntry
}

// index lists each directory.
func (e Entries) index() map[string][]fs.DirEntry {
	dirs := map[string][]fs.DirEntry{".": nil}
	for name, entry := range e {
		for known := false; !known; name, entry = path.Dir(name), (Entry{Mode: Submodule}) {
			_, known = dirs[path.Dir(name)]
			dirs[path.Dir(name)] = append(dirs[path.Dir(name)], fs.FileInfoToDirEntry(info{path.Base(name), entry}))
		}
	}
	for _, list := range dirs {
		slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return dirs
}

// find resolves name, and the links along it. It follows a final link only if follow is set.
func (f *fileSystem) find(op, name string, follow bool) (string, info, error) {
	fail := func(err error) (string, info, error) { return "", info{}, &fs.PathError{Op: op, Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	const maxLinks = 32
	at, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		at, rest = path.Join(at, rest[0]), rest[1:]
		if !fs.ValidPath(at) {
			return fail(fs.ErrPermission)
		}
		if entry := f.entries[at]; entry.Mode == Symlink && (follow || len(rest) > 0) {
			target, err := entry.Read()
			if err != nil {
				return fail(err)
			}
			links++
			if links > maxLinks || path.IsAbs(string(target)) {
				return fail(fs.ErrPermission)
			}
			at, rest = path.Dir(at), append(strings.Split(string(target), "/"), rest...)
		}
	}
	if entry, ok := f.entries[at]; ok {
		return at, info{path.Base(name), entry}, nil
	}
	if _, ok := f.dirs()[at]; ok {
		return at, info{path.Base(name), Entry{Mode: Submodule}}, nil
	}
	return fail(fs.ErrNotExist)
}

func (f *fileSystem) Open(name string) (fs.File, error) {
	at, i, err := f.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if i.IsDir() {
		return &dir{info: i, rest: slices.Clone(f.dirs()[at])}, nil
	}
	data, err := i.entry.Read()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file{i, bytes.NewReader(data)}, nil
}

func (f *fileSystem) Stat(name string) (fs.FileInfo, error) {
	_, i, err := f.find("stat", name, true)
	return i, err
}

func (f *fileSystem) Lstat(name string) (fs.FileInfo, error) {
	_, i, err := f.find("lstat", name, false)
	return i, err
}

func (f *fileSystem) ReadLink(name string) (string, error) {
	_, i, err := f.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if i.Mode() != Symlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := i.entry.Read()
	return string(target), err
}

type info struct {
	name  string
	entry Entry
}

func (i info) Name() string               { return i.name }
func (i info) Size() int64                { return i.entry.Size }
func (i info) Mode() fs.FileMode          { return i.entry.Mode }
func (i info) IsDir() bool                { return i.entry.Mode.IsDir() }
func (info) ModTime() time.Time           { return time.Time{} }
func (info) Sys() any                     { return nil }
func (i info) Stat() (fs.FileInfo, error) { return i, nil }
func (info) Close() error                 { return nil }

type file struct {
	info
	*bytes.Reader
}

type dir struct {
	info
	rest []fs.DirEntry
}

func (d *dir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.name, Err: errNotRegular}
}

func (d *dir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.rest) {
		n = len(d.rest)
	}
	list := d.rest[:n:n]
	d.rest = d.rest[n:]
	return list, nil
}
