// Package atomicfile writes files that appear whole or not at all.
//
// Names are relative to an [os.Root], so that a symbolic link planted in a
// reviewed tree cannot send a write outside it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const tempPrefix = ".crossexam-tmp-"

// IsTemp reports whether name is a file that a killed write left behind.
func IsTemp(name string) bool { return strings.HasPrefix(filepath.Base(name), tempPrefix) }

// Write replaces the file name below the directory dir, creating directories as needed.
func Write(dir, name string, data []byte) error {
	return publish(dir, name, data, (*os.Root).Rename)
}

// Create is like [Write], but fails with [os.ErrExist] where the file exists.
func Create(dir, name string, data []byte) error {
	return publish(dir, name, data, (*os.Root).Link)
}

func publish(dir, name string, data []byte, move func(root *os.Root, from, to string) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	parent := filepath.Dir(name)
	if err := root.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(parent, tempPrefix+rand.Text())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temp) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return move(root, temp, name)
}
