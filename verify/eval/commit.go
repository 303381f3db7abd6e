package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/secret"
)

// A Skip says why a case is in no denominator.
type Skip string

// The reasons to skip a case.
const (
	Missing    Skip = "missing"     // its clone, or one of its commits
	Unbuilt    Skip = "unbuilt"     // its commit or its fix does not build today, or lacks a dependency
	Unreviewed Skip = "unreviewed"  // its change could not be opened, as when it is empty
	Unscored   Skip = "unscored"    // a finding's test could not be run to its end
	NotReached Skip = "not-reached" // the run was interrupted, or had spent its budget
)

type skipError struct {
	why    Skip
	reason string
}

func (e *skipError) Error() string { return e.reason }

func skip(why Skip, format string, args ...any) error {
	reason := strings.Join(strings.Fields(secret.Mask(fmt.Sprintf(format, args...))), " ")
	return &skipError{why, textenc.Clip(reason, 500)}
}

// A caseCommit is a case that has been found in its repository. Its Commit and Fix are full ids.
type caseCommit struct {
	Case
	repo   *git.Repo
	parent string

	changed      []string     // the paths that the commit adds or edits
	files, fixed tree.Entries // of the commit, and of the fix
}

// open finds a case's commits. The caller must close the repository.
func (e *evaluation) open(ctx context.Context, c Case) (*caseCommit, error) {
	dir, noClone := e.Dir, ""
	if e.Repos != "" && c.Repo != "" {
		dir = filepath.Join(e.Repos, c.Repo)
		if _, err := os.Stat(dir); err != nil {
			noClone = "there is no clone at " + dir + ", and in " + e.Dir + ": "
			dir = e.Dir
		}
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, skip(Missing, "%s%v", noClone, err)
	}
	commit := &caseCommit{Case: c, repo: repo}
	if err := commit.read(ctx); err != nil {
		return nil, errors.Join(skip(Missing, "%s%v", noClone, err), repo.Close())
	}
	return commit, nil
}

func (c *caseCommit) read(ctx context.Context) (err error) {
	if c.Commit, err = c.repo.Resolve(ctx, c.Commit); err != nil {
		return err
	}
	if c.parent, err = c.repo.Parent(ctx, c.Commit); err != nil {
		return err
	} else if c.parent == "" {
		return errors.New("the commit is the first, and has no parent to be reviewed against")
	}
	before, err := c.repo.Tree(ctx, c.parent)
	if err != nil {
		return err
	}
	if c.files, err = c.repo.Tree(ctx, c.Commit); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if c.files[name].ID != before[name].ID {
			c.changed = append(c.changed, name)
		}
	}
	if !c.IsBug() {
		return nil
	}
	if c.Fix, err = c.repo.Resolve(ctx, c.Fix); err != nil {
		return err
	}
	c.fixed, err = c.repo.Tree(ctx, c.Fix)
	return err
}

// checkBuilds skips a case whose Go packages do not build today. It downloads their dependencies.
func (c *caseCommit) checkBuilds(ctx context.Context) error {
	var dirs []string
	for _, name := range append([]string{c.File}, c.changed...) {
		if isBuilt(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	if c.Package != "" {
		dirs = append(dirs, path.Clean(c.Package))
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	if err := build(ctx, c.files, dirs); err != nil {
		return skip(Unbuilt, "the commit does not build: %v", err)
	}
	if err := build(ctx, c.fixed, dirs); err != nil {
		return skip(Unbuilt, "the fix does not build: %v", err)
	}
	return nil
}

// isBuilt reports whether name is a Go file, in no directory that the go command passes over.
func isBuilt(name string) bool {
	return syntax.IsGo(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// build compiles the packages in dirs. Their tests are only listed, which downloads what they import.
func build(ctx context.Context, files tree.Entries, dirs []string) error {
	source := files.FS()
	patterns := map[string][]string{} // by module
	for _, dir := range dirs {
		if len(syntax.FilesIn(source, dir, syntax.IsGo)) == 0 {
			continue
		}
		module, ok := scope.ModuleDir(source, dir)
		if !ok {
			return fmt.Errorf("it has no go.mod for the package in %s", dir)
		}
		patterns[module] = append(patterns[module], (&scope.Module{Dir: module}).Pattern(dir))
	}
	if len(patterns) == 0 {
		return nil
	}
	checkout, err := workspace.Checkout(ctx, source, "eval build")
	if err != nil {
		return err
	}
	defer checkout.Close()
	for _, module := range slices.Sorted(maps.Keys(patterns)) {
		goCmd := toolchain.Go{Exec: proc.Run, Dir: filepath.Join(checkout.Path, module), Scratch: checkout.Path}
		for _, mode := range []toolchain.ListMode{toolchain.WithTests, toolchain.Exported} {
			packages, err := goCmd.List(ctx, mode, patterns[module]...)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(packages, isBroken); i >= 0 {
				return errors.New(packages[i].Error.Err)
			}
		}
	}
	return nil
}

// isBroken reports whether p has an error, other than being for another platform.
func isBroken(p *toolchain.Package) bool {
	elsewhere := len(p.Code()) == 0 && len(p.IgnoredGoFiles) > 0
	return p.Error != nil && !elsewhere
}
