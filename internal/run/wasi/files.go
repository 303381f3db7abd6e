package wasi

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	wasm "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/sys"

	"github.com/crossexam/crossexam/internal/run/sandbox"
)

// A quota counts what a run writes, and ends it over the limit.
type quota struct {
	used, limit int64
	stop        context.CancelCauseFunc
}

// entrySize is what making or opening a file counts for, so that their number has a limit too.
const entrySize = 16 << 10

// take reports whether size more bytes may be written.
func (q *quota) take(size int64) bool {
	if size < 0 || size > q.limit-q.used {
		q.stop(fmt.Errorf("%w of %d MiB written", sandbox.ErrLimit, q.limit>>20))
		return false
	}
	q.used += size
	return true
}

// maxOpen bounds a run's open files, which are this process's too.
const maxOpen = 128

// A rootFS is a directory that no path and no link leads out of. The runtime's
// own mount of a directory follows links wherever they point.
type rootFS struct {
	root *os.Root
	disk *quota
	open int
}

func (r *rootFS) OpenFile(name string, flag wasm.Oflag, perm fs.FileMode) (wasm.File, wasm.Errno) {
	if r.open == maxOpen {
		r.disk.stop(fmt.Errorf("%w of %d open files", sandbox.ErrLimit, maxOpen))
		return nil, wasm.EIO
	}
	if flag&wasm.O_CREAT != 0 && !r.disk.take(entrySize) {
		return nil, wasm.EIO
	}
	f := &file{fs: r, appends: flag&wasm.O_APPEND != 0}
	adapter := sysfs.AdaptFS{FS: openFunc(func(string) (fs.File, error) {
		opened, err := r.root.OpenFile(local(name), osFlags(flag), perm.Perm())
		if err != nil {
			return nil, err
		}
		f.os = opened
		return opened, nil
	})}
	var errno wasm.Errno
	if f.File, errno = adapter.OpenFile(name, flag, perm); errno != 0 {
		return nil, errno
	}
	r.open++
	return f, 0
}

// local returns a name without the slash that the runtime puts before some.
func local(name string) string { return path.Clean("./" + name) }

type openFunc func(name string) (fs.File, error)

func (f openFunc) Open(name string) (fs.File, error) { return f(name) }

func osFlags(flag wasm.Oflag) (flags int) {
	for theirs, ours := range map[wasm.Oflag]int{
		wasm.O_RDWR: os.O_RDWR, wasm.O_WRONLY: os.O_WRONLY, wasm.O_APPEND: os.O_APPEND,
		wasm.O_CREAT: os.O_CREATE, wasm.O_EXCL: os.O_EXCL, wasm.O_TRUNC: os.O_TRUNC,
	} {
		if flag&theirs != 0 {
			flags |= ours
		}
	}
	return flags
}

func (r *rootFS) Stat(name string) (sys.Stat_t, wasm.Errno)  { return stat(r.root.Stat(local(name))) }
func (r *rootFS) Lstat(name string) (sys.Stat_t, wasm.Errno) { return stat(r.root.Lstat(local(name))) }

func stat(info fs.FileInfo, err error) (sys.Stat_t, wasm.Errno) {
	if err != nil {
		return sys.Stat_t{}, wasm.UnwrapOSError(err)
	}
	return sys.NewStat_t(info), 0
}

func (r *rootFS) Mkdir(name string, perm fs.FileMode) wasm.Errno {
	return r.create(func() error { return r.root.Mkdir(local(name), perm.Perm()) })
}

func (r *rootFS) Link(from, to string) wasm.Errno {
	return r.create(func() error { return r.root.Link(local(from), local(to)) })
}

func (r *rootFS) Symlink(target, name string) wasm.Errno {
	return r.create(func() error { return r.root.Symlink(target, local(name)) })
}

func (r *rootFS) create(entry func() error) wasm.Errno {
	if !r.disk.take(entrySize) {
		return wasm.EIO
	}
	return wasm.UnwrapOSError(entry())
}

func (r *rootFS) Readlink(name string) (string, wasm.Errno) {
	target, err := r.root.Readlink(local(name))
	return target, wasm.UnwrapOSError(err)
}

func (r *rootFS) Rename(from, to string) wasm.Errno {
	return wasm.UnwrapOSError(r.root.Rename(local(from), local(to)))
}

func (r *rootFS) Rmdir(name string) wasm.Errno {
	if info, err := r.root.Lstat(local(name)); err == nil && !info.IsDir() {
		return wasm.ENOTDIR
	}
	return wasm.UnwrapOSError(r.root.Remove(local(name)))
}

func (r *rootFS) Unlink(name string) wasm.Errno {
	if info, err := r.root.Lstat(local(name)); err == nil && info.IsDir() {
		return wasm.EISDIR
	}
	return wasm.UnwrapOSError(r.root.Remove(local(name)))
}

// Chmod is never called, since wasip1 has no permissions.
func (r *rootFS) Chmod(string, fs.FileMode) wasm.Errno { return wasm.ENOSYS }

func (r *rootFS) Utimens(name string, accessed, modified int64) wasm.Errno {
	return wasm.UnwrapOSError(r.root.Chtimes(local(name), timeOf(accessed), timeOf(modified)))
}

func timeOf(nanoseconds int64) time.Time {
	if nanoseconds == wasm.UTIME_OMIT {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

// A file is open in a rootFS. It adds to the runtime's adapter what writing needs.
type file struct {
	wasm.File
	os      *os.File
	fs      *rootFS
	appends bool
}

func (f *file) IsAppend() bool { return f.appends }

func (f *file) Write(data []byte) (int, wasm.Errno) {
	if !f.fs.disk.take(int64(len(data))) {
		return 0, wasm.EIO
	}
	return f.File.Write(data)
}

func (f *file) Pwrite(data []byte, offset int64) (int, wasm.Errno) {
	if !f.fs.disk.take(int64(len(data))) {
		return 0, wasm.EIO
	}
	return f.File.Pwrite(data, offset)
}

func (f *file) Truncate(size int64) wasm.Errno {
	if size > 0 && !f.fs.disk.take(size) {
		return wasm.EIO
	}
	return wasm.UnwrapOSError(f.os.Truncate(size))
}

func (f *file) Close() wasm.Errno {
	f.fs.open--
	return f.File.Close()
}
