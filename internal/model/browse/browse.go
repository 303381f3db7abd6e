// Package browse shows a tree to a model: in pages, with secrets masked and data
// files reduced, and with no way out through a path or a link.
package browse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/secret"
)

// PageSize is the bytes in one result.
const PageSize = 32 << 10

const maxFile = 16 << 20 // bytes that will be loaded

// A Tree is a file system as a model may see it.
type Tree struct {
	Files  fs.FS
	Masker secret.Masker
}

// find returns the clean form of a model's path, and whether it is a directory.
// It walks by directory entries and follows no link, so that nothing outside is
// reached even through a file system that would allow it.
func (t Tree) find(given string) (name string, isDir bool, err error) {
	name = path.Clean(strings.ReplaceAll(given, `\`, "/"))
	if !fs.ValidPath(name) {
		return "", false, fmt.Errorf("%s is outside the tree; give a path from its root", textenc.Brief(given))
	}
	if name == "." {
		return name, true, nil
	}
	at := "."
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(t.Files, at) // what cannot be listed is not there
		at = path.Join(at, part)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		if i < 0 || part == ".git" {
			return "", false, fmt.Errorf("%s is not in this tree", textenc.Brief(at))
		}
		switch kind := entries[i].Type(); {
		case kind&fs.ModeSymlink != 0:
			target, _ := fs.ReadLink(t.Files, at)
			return "", false, fmt.Errorf("%s is a symbolic link to %s, and links are not followed",
				textenc.Brief(at), textenc.Brief(target))
		case !kind.IsDir() && !kind.IsRegular():
			return "", false, fmt.Errorf("%s is not a regular file", textenc.Brief(at))
		}
		isDir = entries[i].IsDir()
	}
	return name, isDir, nil
}

// load returns a text file's content, not yet masked.
func (t Tree) load(name string) (string, error) {
	info, err := fs.Stat(t.Files, name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read", textenc.Brief(name))
	}
	if info.Size() > maxFile {
		return "", fmt.Errorf("%s has %d bytes, too many to read", textenc.Brief(name), info.Size())
	}
	data, err := fs.ReadFile(t.Files, name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read", textenc.Brief(name))
	}
	text := textenc.Decode(data)
	if strings.Contains(text[:min(len(text), 8000)], "\x00") {
		return "", fmt.Errorf("%s is a binary file of %d bytes", textenc.Brief(name), len(data))
	}
	return text, nil
}

// Shown returns as much of a file's text as may go to a model. It masks first,
// because half a secret is no longer recognised.
func Shown(masker secret.Masker, name, text string) string {
	if filekind.IsRows(name) {
		return filekind.Sample(masker.Mask(text))
	}
	return masker.Mask(text)
}

func (t Tree) shown(name, text string) []string {
	return strings.Split(strings.TrimSuffix(Shown(t.Masker, name, text), "\n"), "\n")
}

// Read returns a page of a file with line numbers, from the line start.
func (t Tree) Read(given string, start int) (string, error) {
	name, isDir, err := t.find(given)
	if err != nil {
		return "", err
	}
	if isDir {
		return t.List(name)
	}
	text, err := t.load(name)
	if err != nil || text == "" {
		return "", err
	}
	lines := t.shown(name, text)
	if start > len(lines) {
		return "", fmt.Errorf("%s has only %d lines to show", textenc.Brief(name), len(lines))
	}
	var p page
	for n := max(start, 1); n <= len(lines); n++ {
		if !p.add("%d\t%s", n, lines[n-1]) {
			return p.String() + fmt.Sprintf("(%d lines in all; read on from start_line %d)\n", len(lines), n), nil
		}
	}
	return p.String(), nil
}

// List returns the names in a directory.
func (t Tree) List(given string) (string, error) {
	name, _, err := t.find(given)
	if err != nil {
		return "", err
	}
	entries, err := fs.ReadDir(t.Files, name)
	if err != nil {
		return "", fmt.Errorf("%s is not a directory", textenc.Brief(name))
	}
	var p page
	for i, e := range entries {
		suffix := ""
		if e.IsDir() {
			suffix = "/"
		}
		if e.Name() != ".git" && !p.add("%s%s", t.Masker.Mask(e.Name()), suffix) {
			return p.String() + fmt.Sprintf("(and %d more)\n", len(entries)-i), nil
		}
	}
	return p.String(), nil
}

// Search returns the lines below a path that match a regular expression.
func (t Tree) Search(ctx context.Context, pattern, given string) (string, error) {
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil || pattern == "" {
		return "", errors.Join(errors.New("the pattern must be an RE2 regular expression"), err)
	}
	root, _, err := t.find(given)
	if err != nil {
		return "", err
	}
	var p page
	err = Walk(ctx, t.Files, root, func(name string) error {
		text, err := t.load(name)
		if err != nil || !re.MatchString(text) {
			return nil // a binary or huge file has no lines to match
		}
		// Only what may be shown is matched, or a secret could be guessed letter by letter.
		for i, line := range t.shown(name, text) {
			if re.MatchString(line) && !p.add("%s:%d: %s", t.Masker.Mask(name), i+1, textenc.Clip(line, 300)) {
				p.WriteString("(there are more matches; narrow the pattern or the path)\n")
				return fs.SkipAll
			}
		}
		return nil
	})
	if err == nil && p.Len() == 0 {
		return "no matches", nil
	}
	return p.String(), err
}

// Walk visits the regular files under root, .git aside.
func Walk(ctx context.Context, files fs.FS, root string, visit func(name string) error) error {
	return fs.WalkDir(files, root, func(name string, e fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return fmt.Errorf("%s cannot be listed", textenc.Brief(name))
		case e.Name() == ".git" && e.IsDir():
			return fs.SkipDir
		case e.Name() != ".git" && e.Type().IsRegular():
			return visit(name)
		}
		return nil
	})
}

// A page collects the lines of one result, up to its size.
type page struct{ strings.Builder }

// add adds a line, and reports false if the page was already full.
func (p *page) add(format string, args ...any) bool {
	if p.Len() >= PageSize {
		return false
	}
	p.WriteString(textenc.Clip(fmt.Sprintf(format, args...), 2000) + "\n")
	return true
}
