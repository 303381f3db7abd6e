package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/value/unique"
)

var errNoBase = errors.New("there is nothing to compare with; give a base or a diff")

// baseTree returns the tree before the change: the caller's, or else the head
// with the diff undone.
func (p *prober) baseTree(ctx context.Context) (*tree, error) {
	return p.base.do("", func() (*tree, error) {
		if p.opts.Base != nil {
			return p.keep(ctx, p.opts.Base)
		}
		if p.opts.Diff == nil {
			return nil, errNoBase
		}
		files, err := p.patch()
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, errors.New("the diff is empty; give the whole change, or a base")
		}
		base, err := p.keep(ctx, p.head.FS)
		if err != nil {
			return nil, err
		}
		if err := undo(files, p.head.FS, base.dir); err != nil {
			return nil, fmt.Errorf("the diff does not describe this tree (%w); make it again, or give a base", err)
		}
		return base, nil
	})
}

// patch reads the caller's diff. One that git did not write may keep the a/ and
// b/ of its two trees.
func (p *prober) patch() ([]diff.File, error) {
	if len(p.opts.Diff) == 0 {
		return nil, nil
	}
	files, err := diff.Parse(p.opts.Diff)
	if err != nil {
		return nil, fmt.Errorf("reading the diff: %w", err)
	}
	for i, f := range files {
		if f.Path != "" && !p.head.has(f.Path) || f.Path == "" && !p.head.has("a") {
			for _, name := range []*string{&files[i].OldPath, &files[i].Path} {
				if side, rest, _ := strings.Cut(*name, "/"); side == "a" || side == "b" {
					*name = rest
				}
			}
		}
	}
	return files, nil
}

// undo turns dir, a copy of head, into the tree that files were changed from.
func undo(files []diff.File, head fs.FS, dir string) (failed error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		if f.Path != "" {
			_ = root.Remove(f.Path) // if it is missing, reading it below says so
		}
	}
	for _, f := range files {
		before, ok := revert(textOf(head, f.Path), f.Hunks)
		if !ok || f.Path != "" && !scope.Exists(head, f.Path) {
			return fmt.Errorf("%s differs", f.Path)
		}
		if f.OldPath != "" {
			failed = errors.Join(failed,
				root.MkdirAll(path.Dir(f.OldPath), 0o700), root.WriteFile(f.OldPath, []byte(before), 0o600))
		}
	}
	return failed
}

func revert(after, hunks string) (before string, ok bool) {
	lines := strings.Split(after, "\n")
	var out []string
	next := 0 // in lines
	for l := range diff.Lines(hunks) {
		if l.Op == '@' || l.Op == '\\' {
			continue
		}
		if at := max(l.New-1, next); at <= len(lines) {
			out, next = append(out, lines[next:at]...), at
		}
		text := strings.TrimPrefix(strings.TrimSuffix(l.Text, "\r"), "\ufeff")
		if l.Op != '-' {
			if next >= len(lines) || lines[next] != text {
				return "", false
			}
			next++
		}
		if l.Op != '+' {
			out = append(out, text)
		}
	}
	return strings.Join(append(out, lines[next:]...), "\n"), true
}

// An addition is the new lines of one file.
type addition struct {
	file  string
	lines []diff.Line
}

func addedLines(hunks string) []diff.Line {
	return slices.DeleteFunc(slices.Collect(diff.Lines(hunks)), func(l diff.Line) bool { return l.Op != '+' })
}

// changedFiles lists the files that differ between the head and base.
func (p *prober) changedFiles(base fs.FS) (names []string, err error) {
	for _, side := range []fs.FS{base, p.head.FS} {
		err = errors.Join(err, fs.WalkDir(side, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !sameIn(base, p.head.FS, name) {
				names = append(names, name)
			}
			return err
		}))
	}
	return unique.Sorted(names), err
}

func sameIn(base, head fs.FS, name string) bool {
	before, missingBefore := fs.ReadFile(base, name)
	after, missingAfter := fs.ReadFile(head, name)
	return missingBefore == nil && missingAfter == nil && bytes.Equal(before, after)
}

// additions compares the head with base. A file that merely moved adds nothing.
func (p *prober) additions(base fs.FS) (added []addition, err error) {
	changed, err := p.changedFiles(base)
	removed := map[string]bool{}
	for _, name := range changed {
		if !p.head.has(name) {
			removed[textOf(base, name)] = true
		}
	}
	for _, name := range changed {
		before, after := textOf(base, name), textOf(p.head.FS, name)
		if before != "" || !removed[after] {
			added = append(added, addition{name, addedLines(diff.Compute([]byte(before), []byte(after)))})
		}
	}
	return added, err
}

// textOf returns the text of a file, which is empty if the tree lacks it.
func textOf(tree fs.FS, name string) string {
	data, _ := fs.ReadFile(tree, name)
	return textenc.Decode(data)
}
