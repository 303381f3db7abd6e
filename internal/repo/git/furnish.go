package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A Side is the base or the head of a change, as a checkout would have it.
type Side struct {
	Commit string       // its HEAD; empty for what came before the first commit
	Rev    string       // what the user called the change; if that is a branch, HEAD is on one of that name
	Files  tree.Entries // its index: those of Commit, with any edits that are not committed
	Base   tree.Entries // the files of the base, which alone may name a filter to run
}

// Checkout returns files, which hold the side, as a [workspace.Furnisher].
func (r *Repo) Checkout(files tree.FS, side Side) fs.FS { return &checkout{files, r, side} }

type checkout struct {
	tree.FS
	repo *Repo
	side Side
}

// Furnish implements [workspace.Furnisher].
func (c *checkout) Furnish(ctx context.Context, dir string) ([]string, error) {
	borrowed, err := c.furnish(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("making the copy a git checkout: %w", err)
	}
	return borrowed, nil
}

func (c *checkout) furnish(ctx context.Context, dir string) ([]string, error) {
	origin, err := c.repo.origin(ctx, c.side)
	if err != nil {
		return nil, err
	}
	index, err := origin.writeGitDir(dir, c.side)
	if err != nil {
		return nil, err
	}
	if err := c.convert(ctx, dir, index); err != nil {
		return nil, err
	}
	borrowed := withAlternates(origin.objects(), nil)
	for _, name := range slices.Sorted(maps.Keys(c.side.Files)) {
		if entry := c.side.Files[name]; entry.Mode == tree.Submodule {
			more, err := c.addSubmodule(ctx, dir, name, entry.ID)
			if err != nil {
				return nil, fmt.Errorf("submodule %s: %w", name, err)
			}
			borrowed = append(borrowed, more...)
		}
	}
	return borrowed, nil
}

// addSubmodule fills a submodule's directory. It stays empty, as in the user's
// checkout, unless that has the submodule and the pinned commit.
func (c *checkout) addSubmodule(ctx context.Context, dir, name, commit string) ([]string, error) {
	theirs, ours := filepath.Join(c.repo.Root, name), filepath.Join(dir, name)
	present, errOurs := os.ReadDir(ours)
	if _, err := os.Lstat(filepath.Join(theirs, ".git")); err != nil || errOurs != nil || len(present) > 0 {
		return nil, nil
	}
	inner := &Repo{Root: theirs, blobs: newBlobReader(theirs, nil)}
	defer inner.Close()
	inner.Bind(ctx)
	files, err := inner.Tree(ctx, commit)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	if err := workspace.Fill(ctx, files.FS(), ours); err != nil {
		return nil, err
	}
	// The change chooses the commit, so no filter that it names is run.
	return (&checkout{repo: inner, side: Side{Commit: commit, Files: files}}).furnish(ctx, ours)
}

// convert has git rewrite the files that attributes make differ from their blobs.
func (c *checkout) convert(ctx context.Context, dir string, index *index) error {
	env := []string{
		"GIT_INDEX_FILE=" + index.path(),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(dir, ".git", "objects")),
	}
	if c.repo.Bare {
		env = append(env, "GIT_WORK_TREE="+dir)
	}
	found, err := c.conversions(ctx, dir, env)
	if err != nil || len(found) == 0 {
		return err
	}
	// It runs in the user's tree, so a filter's program is never the copy's.
	_, err = c.repo.run(ctx, proc.Cmd{
		Args: []string{"checkout-index", "--force", "--prefix=" + filepath.ToSlash(dir) + "/", "-z", "--stdin"},
		Env:  env, Stdin: joinNUL(slices.Sorted(maps.Keys(found))),
	})
	if err != nil {
		return err
	}
	return index.write(found)
}

// conversions returns those that the copy in dir still needs, and may have.
func (c *checkout) conversions(ctx context.Context, dir string, env []string) (map[string]conversion, error) {
	words, err := attributeWords(c.side.Files)
	if err != nil || !slices.ContainsFunc(words, converts) {
		return nil, err
	}
	trusted, err := attributeWords(c.side.Base)
	if err != nil {
		return nil, err
	}
	found, err := c.repo.conversions(ctx, slices.Collect(maps.Keys(c.side.Files)), env)
	maps.DeleteFunc(found, func(name string, how conversion) bool {
		entry := c.side.Files[name]
		switch {
		case !entry.Mode.IsRegular(), !holds(filepath.Join(dir, name), entry): // the setup rewrote it
			return true
		case how.filter == "":
			return false
		}
		// A file that the user's own checkout has as it is stored, such as a pointer
		// to a large file, is not fetched or unlocked for the copy.
		userFilters := !c.repo.Bare && !holds(filepath.Join(c.repo.Root, name), entry)
		return !userFilters || !slices.Contains(trusted, "filter="+how.filter)
	})
	return found, err
}

// converts reports whether a word of a .gitattributes can lead to a conversion.
func converts(word string) bool {
	attribute, _, _ := strings.Cut(word, "=")
	return word == "eol=crlf" || attribute == "filter" || attribute == "ident" || attribute == "working-tree-encoding"
}

// holds reports whether a file has the entry's content.
func holds(file string, entry tree.Entry) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() != entry.Size {
		return false
	}
	onDisk, errDisk := os.ReadFile(file)
	stored, errStored := entry.Read()
	return errDisk == nil && errStored == nil && string(onDisk) == string(stored)
}
