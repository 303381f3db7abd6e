package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/verify"
)

// pin fixes the protected files and tests as they stand.
func (s *Session) pin(ctx context.Context) error {
	s.st.Protected = slices.Concat(layout.Settings(), s.loop.Protected)
	pins, _, err := s.survey(ctx)
	if err == nil {
		err = s.pinTests(ctx)
	}
	if err == nil {
		s.st.Pins, s.st.Approved = pins, true
	}
	return err
}

// survey returns the digests of the protected files, and the paths that differ from the base.
func (s *Session) survey(ctx context.Context) (pins map[string]string, changed []string, err error) {
	files, err := s.workingTree(ctx)
	if err != nil {
		return nil, nil, err
	}
	pins = pinsOf(files)
	changed = slices.DeleteFunc(differing(pinsOf(s.trusted), pins), layout.IsOutput)
	maps.DeleteFunc(pins, func(name, _ string) bool { return !glob.Match(s.st.Protected, name) })

	// A file that is named in full is protected even if git ignores it, or it lies elsewhere.
	for _, name := range s.st.Protected {
		if _, done := pins[strings.TrimPrefix(name, "/")]; done {
			continue
		}
		for _, file := range []string{name, filepath.Join(s.repo.Root, name)} {
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(file) {
				continue
			}
			data, err := os.ReadFile(file)
			if err != nil {
				return nil, nil, err
			}
			pins[name] = digest(data)
		}
	}
	return pins, changed, nil
}

// workingTree returns the files as they stand, with the untracked settings.
func (s *Session) workingTree(ctx context.Context) (tree.Entries, error) {
	files, err := workingTree(ctx, s.repo, s.trusted)
	if err != nil {
		return nil, err
	}
	local, err := s.repo.Untracked(ctx, layout.LocalSettings)
	maps.Copy(files, local)
	return files, err
}

// workingTree returns the files as they stand, without the library's own.
func workingTree(ctx context.Context, repo *git.Repo, committed tree.Entries) (tree.Entries, error) {
	files, err := repo.WorkingTree(ctx, committed)
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool { return layout.IsOutput(name) })
	return files, err
}

func pinsOf(files tree.Entries) map[string]string {
	pins := map[string]string{}
	for name, entry := range files {
		pins[name] = entry.Mode.String() + " " + entry.ID
	}
	return pins
}

// differing returns the keys that a and b do not agree on, sorted.
func differing(a, b map[string]string) []string {
	keys := unique.Sorted(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	return slice.Filter(keys, func(key string) bool { return a[key] != b[key] })
}

// editedOwn returns those of the loop's own files that are not as it wrote them.
func (s *Session) editedOwn() (names []string) {
	if text, err := s.store.read(stateFile); err != nil || checksum(text, s.st.Checksum) != s.st.Checksum {
		names = append(names, stateFile)
	}
	if s.st.Contract != nil && !s.store.holds(s.st.Contract) {
		names = append(names, contractFile)
	}
	if text, _ := s.store.read(ignoreFile); s.store.exposed && string(text) != ignoreText {
		names = append(names, ignoreFile)
	}
	return names
}

// restoreOwn puts back the loop's copies, which an author has no way to restore.
func (s *Session) restoreOwn() (err error) {
	if slices.Contains(s.st.Edited, contractFile) {
		err = s.store.writeJSON(contractFile, s.st.Contract)
	}
	if slices.Contains(s.st.Edited, ignoreFile) {
		err = errors.Join(err, s.store.write(ignoreFile, []byte(ignoreText)))
	}
	return err
}

// breaches returns a reason for each file that the author should have left alone.
func (s *Session) breaches(ctx context.Context) (reasons []string, err error) {
	s.st.Edited = unique.Sorted(s.st.Edited, s.editedOwn())
	for _, name := range s.st.Edited {
		reasons = append(reasons, fmt.Sprintf("the author edited the loop's %s, which it must leave alone", name))
	}
	pins, _, err := s.survey(ctx)
	for _, name := range differing(s.st.Pins, pins) {
		reasons = append(reasons,
			fmt.Sprintf("the author changed the protected file %q, and must put it back as it was", name))
	}
	edited, errTests := s.editedTests(ctx)
	return append(reasons, edited...), cmp.Or(err, errTests)
}

// digestOf identifies a snapshot's change.
func digestOf(snap *verify.Snapshot) string {
	var list []byte
	for _, f := range snap.Subject.Files {
		content := []byte(f.Patch)
		if f.Patch == "" { // binary or excluded
			content, _ = fs.ReadFile(snap.Trees.Head, f.Path) // a deleted file has none
		}
		list = fmt.Appendf(list, "%q %q %q %t %s\n", f.Path, f.OldPath, f.Mode, f.Deleted, digest(content))
	}
	return digest(list)
}
