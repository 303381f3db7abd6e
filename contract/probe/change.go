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
	"github.com/crossexam/crossexam/internal/repo/diff"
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
func undo(files []diff.File, head fs.FS, dir string) error {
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
		var after []byte
		if f.Path != "" {
			if after, err = fs.ReadFile(head, f.Path); err != nil {
				return err
			}
		}
		before, ok := revert(textenc.Decode(after), f.Hunks)
		if !ok {
			return fmt.Errorf("%s differs", f.Path)
		}
		if f.OldPath != "" {
			if err := errors.Join(root.MkdirAll(path.Dir(f.OldPath), 0o700), root.WriteFile(f.OldPath, []byte(before), 0o600)); err != nil {
				return err
			}
		}
	}
	return nil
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

// additions compares the head with base. With no base, every line is new.
func (p *prober) additions(base fs.FS) ([]addition, error) {
	moved, err := p.removedContents(base)
	if err != nil {
		return nil, err
	}
	var added []addition
	err = fs.WalkDir(p.head.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		after, err := fs.ReadFile(p.head.FS, name)
		if err != nil {
			return err
		}
		var before []byte
		if base != nil {
			before, _ = fs.ReadFile(base, name) // a new file has no past
		}
		if !bytes.Equal(before, after) && (before != nil || !moved[string(after)]) {
			added = append(added, addition{name, addedLines(diff.Compute([]byte(textenc.Decode(before)), []byte(textenc.Decode(after))))})
		}
		return nil
	})
	return added, err
}

// removedContents returns the contents of the files that only base has, so that
// a file which merely moved adds nothing.
func (p *prober) removedContents(base fs.FS) (map[string]bool, error) {
	contents := map[string]bool{}
	if base == nil {
		return contents, nil
	}
	return contents, fs.WalkDir(base, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || p.head.has(name) {
			return err
		}
		data, err := fs.ReadFile(base, name)
		contents[string(data)] = true
		return err
	})
}
