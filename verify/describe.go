package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/filekind"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
)

func (r Request) maxDiff() int { return cmp.Or(r.MaxDiff, 64<<20) }

func errDiffLimit(limit int) error {
	return fmt.Errorf("%w: the diff is over %d bytes; review a smaller range, exclude large files, or raise the limit",
		panel.ErrLimit, limit)
}

// describe lists the subject's files: those that changed, and those reviewed whole.
func (d *draft) describe(whole []string) (err error) {
	var changes []tree.Change
	if !d.req.filesOnly() {
		if changes, err = tree.Compare(d.base, d.head); err != nil {
			return err
		}
	}
	changes = slices.DeleteFunc(changes, func(c tree.Change) bool { return slices.Contains(whole, c.New) })
	generated, room := markedGenerated(d.base.FS()), d.req.maxDiff()
	add := func(f panel.File, err error) error {
		room -= len(f.Patch)
		if room < 0 {
			return errDiffLimit(d.req.maxDiff())
		}
		f.Added, f.Removed = diff.Count(f.Patch)
		d.Subject.Files = append(d.Subject.Files, f)
		return err
	}
	for _, c := range changes {
		if err := add(d.changedFile(c, generated)); err != nil {
			return err
		}
	}
	for _, name := range unique.Sorted(whole) {
		if err := add(d.wholeFile(name)); err != nil {
			return err
		}
	}
	slices.SortFunc(d.Subject.Files, func(a, b panel.File) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}

func (d *draft) changedFile(c tree.Change, markedGenerated func(string) bool) (panel.File, error) {
	f := panel.File{Path: c.Path(), OldPath: c.Old, Deleted: c.New == ""}
	old, now := d.base[c.Old], d.head[c.New]
	if now.Mode != cmp.Or(old.Mode, tree.File) && !f.Deleted {
		f.Mode = modeNames[old.Mode] + " to " + modeNames[now.Mode]
	}
	// A file that moves is exempt only if it is so under both of its names.
	both := func(test func(string) bool) bool { return test(f.Path) && test(cmp.Or(f.OldPath, f.Path)) }
	if both(func(name string) bool { return glob.Match(d.req.Exclude, name) }) {
		f.Exempt = filekind.Excluded
		return f, nil
	}
	before, err := content(old)
	if err != nil {
		return f, err
	}
	after, err := content(now)
	if err != nil {
		return f, err
	}
	f.Exempt = kindOf(c, before, after)
	wasSubmodule := old.Mode == tree.Submodule && !now.Mode.IsRegular()
	newSubmodule := now.Mode == tree.Submodule && c.Old == ""
	switch {
	case wasSubmodule, newSubmodule:
		f.Exempt = filekind.Submodule
	case both(markedGenerated), filekind.IsGenerated(before) && (f.Deleted || filekind.IsGenerated(after)):
		f.Exempt = filekind.Generated
	}
	if f.Exempt == filekind.Binary {
		return f, nil
	}
	if limit := d.req.maxDiff(); max(len(after)-len(before), len(before)-len(after)) > limit {
		return f, errDiffLimit(limit) // known without the work of a diff
	}
	if bytes.Equal(before, after) && old.ID != now.ID && c.Old != "" && c.New != "" {
		before, _ = old.Read() // only the encoding changed, which the bytes alone can show
		after, _ = now.Read()
	}
	f.Patch = diff.Compute(before, after)
	return f, nil
}

// kindOf classifies a change by its latest side, unless it takes source code away.
func kindOf(c tree.Change, before, after []byte) string {
	if c.New == "" || c.Old != "" && filekind.Of(c.Old, before) == filekind.Source {
		return filekind.Of(c.Old, before)
	}
	return filekind.Of(c.New, after)
}

func (d *draft) wholeFile(name string) (panel.File, error) {
	f := panel.File{Path: name, OldPath: name, Whole: true}
	data, err := fs.ReadFile(d.head.FS(), name)
	text := []byte(textenc.Decode(data))
	switch {
	case err != nil:
		return f, err
	case len(bytes.TrimSpace(text)) == 0:
		return f, fmt.Errorf("%w: %s holds nothing to review", ErrEmpty, name)
	case filekind.Of(name, text) == filekind.Binary:
		return f, fmt.Errorf("%s is binary, or UTF-16 with no byte order mark: export it as UTF-8 text", name)
	case len(text) > d.req.maxDiff():
		return f, errDiffLimit(d.req.maxDiff())
	}
	f.Patch = diff.Compute(nil, text)
	return f, nil
}

// content returns an entry's bytes, as UTF-8 where a byte order mark names their encoding.
func content(e tree.Entry) ([]byte, error) {
	if e.Read == nil {
		return nil, nil
	}
	data, err := e.Read()
	return textenc.UTF8(data), err
}

var modeNames = map[fs.FileMode]string{
	0: "nothing", tree.File: "file", tree.Executable: "executable",
	tree.Symlink: "symbolic link", tree.Submodule: "submodule",
}
