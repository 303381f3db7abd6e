package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

type symlink struct{ name, target string }

// Fill copies tree into an empty directory within a copy, as [Checkout] does.
func Fill(ctx context.Context, tree fs.FS, dir string) error {
	var links []symlink // made last, so that no write goes through one
	home, err := os.Stat(filepath.Dir(dir))
	if err != nil {
		return err
	}
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if strings.EqualFold(entry.Name(), ".git") {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		local, err := filepath.Localize(name)
		if err != nil {
			return &fs.PathError{Op: "copy", Path: name, Err: err}
		}
		switch {
		case entry.IsDir():
			if info, err := entry.Info(); err == nil && os.SameFile(info, home) {
				return fs.SkipDir // the temporary directory lies inside the tree
			}
			return os.MkdirAll(filepath.Join(dir, local), 0o777)
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(tree, name)
			links = append(links, symlink{local, target})
			return err
		case entry.Type().IsRegular():
			return copyFile(tree, name, entry, filepath.Join(dir, local))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("copying the tree: %w", err)
	}
	return link(dir, links)
}

func copyFile(tree fs.FS, name string, entry fs.DirEntry, to string) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666|info.Mode()&0o111)
}

// link makes the links that stay inside dir. Whether one does depends on the
// others, so it is decided once all exist, by resolving each within the root.
func link(dir string, links []symlink) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, l := range links {
		_ = root.Symlink(l.target, l.name) // where links cannot be made, the file below stands in
	}
	for _, l := range links {
		_, err := root.Stat(l.name)
		_, unmade := root.Lstat(l.name)
		inside := filepath.IsLocal(filepath.Join(filepath.Dir(l.name), l.target))
		dangling := errors.Is(err, fs.ErrNotExist) && unmade == nil && inside
		if err == nil || dangling {
			continue
		}
		_ = root.Remove(l.name)
		if err := root.WriteFile(l.name, []byte(l.target), 0o666); err != nil {
			return err
		}
	}
	return nil
}
