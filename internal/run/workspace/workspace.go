// Package workspace lays out private copies of a tree on disk.
//
// The Go build cache is keyed by directory, so a copy at a fresh path compiles
// from nothing. Copies therefore live at stable paths, each guarded by a lock;
// what a dead process left behind is swept by the next one.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/crossexam/crossexam/internal/store/lock"
)

// A Dir is a private directory. Close removes it.
type Dir struct {
	Path string // absolute, with symbolic links resolved
	lock *lock.Lock
}

// New returns an empty directory. Calls with one key get the same path, unless
// it is in use; a good key is the purpose, such as "tests".
func New(key string) (*Dir, error) {
	home, err := home()
	if err != nil {
		return nil, err
	}
	sweep(home)
	sum := sha256.Sum256([]byte(key))
	for slot := 0; ; slot++ {
		d, err := claim(filepath.Join(home, fmt.Sprintf("%x-%d", sum[:4], slot)))
		if errors.Is(err, lock.ErrHeld) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := errors.Join(removeAll(d.Path), os.Mkdir(d.Path, 0o700)); err != nil {
			return nil, errors.Join(err, d.Close())
		}
		return d, nil
	}
}

// Checkout is [New], filled with a copy of tree. A .git entry is left out, and
// a symbolic link that leads out of the tree becomes a file that holds its target.
func Checkout(ctx context.Context, tree fs.FS, key string) (*Dir, error) {
	if tree == nil {
		return nil, errors.New("there is no tree to check out")
	}
	d, err := New(key)
	if err != nil {
		return nil, err
	}
	if err := Fill(ctx, tree, d.Path); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close removes the directory and frees its path. Later calls do nothing.
func (d *Dir) Close() error {
	if d.lock == nil {
		return nil
	}
	held := d.lock
	d.lock = nil
	return errors.Join(removeAll(d.Path), held.Release())
}

func claim(path string) (*Dir, error) {
	held, err := lock.Try(path + ".lock")
	if err != nil {
		return nil, err
	}
	return &Dir{Path: path, lock: held}, nil
}

func home() (string, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", fmt.Errorf("no temporary directory (check TMPDIR): %w", err)
	}
	dir, err := filepath.Abs(filepath.Join(temp, fmt.Sprintf("crossexam-%d", os.Getuid())))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 || !owned(info) {
		return "", fmt.Errorf("%s is not a private directory: remove it, or set TMPDIR", dir)
	}
	return dir, nil
}

// sweep removes the directories whose process has died.
func sweep(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".lock"); ok {
			if d, err := claim(filepath.Join(home, name)); err == nil {
				d.Close()
			}
		}
	}
}

// removeAll also removes directories that a test made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
