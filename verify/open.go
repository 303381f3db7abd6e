package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/value/slice"
)

var (
	// ErrEmpty reports that the base and the head do not differ.
	ErrEmpty = errors.New("the change is empty")

	// ErrNested reports a review of a directory from inside a review of it, as
	// when a seat runs a test that calls this library.
	ErrNested = nest.ErrNested
)

// Open takes a snapshot of what req names. It changes nothing in the
// repository, and later edits there do not reach the snapshot. The caller must
// close the snapshot. An error names its cause and the remedy.
func Open(ctx context.Context, req Request) (*Snapshot, error) {
	d := &draft{req: req}
	if err := d.open(ctx); err != nil {
		return nil, err
	}
	return d.Snapshot, nil
}

// A draft is a snapshot in the making.
type draft struct {
	*Snapshot
	req        Request
	repo       *git.Repo
	base, head tree.Entries
	local      tree.Entries // the user's untracked settings
	headCommit string       // the head, or what its uncommitted edits or its patch lie on
	mayBeEmpty bool
}

func (d *draft) open(ctx context.Context) error {
	d.req.Dir = cmp.Or(d.req.Dir, ".")
	d.Snapshot = &Snapshot{dir: d.req.Dir}
	if d.req.Patch != nil && d.req.Head != "" {
		return errors.New("a patch and a head both name the change: give one of them")
	}
	if d.req.Staged && (d.req.Patch != nil || d.req.Head != "") {
		return errors.New("the staged files are the change: give no patch and no head beside them")
	}
	if err := nest.Check(ctx, d.req.Dir); err != nil {
		return err
	}
	repo, err := git.Open(ctx, d.req.Dir)
	if err == nil {
		defer repo.Bind(ctx)()
		err = d.readRepository(ctx, repo)
	} else if d.req.filesOnly() {
		err = d.readDirectory()
	}
	if err == nil {
		err = d.finish(ctx)
	}
	// A read that was cut short may have passed for a file that is not there.
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return errors.Join(err, d.Close())
	}
	return nil
}

func (r Request) filesOnly() bool {
	return len(r.Files) > 0 && !r.namesChange()
}

func (r Request) namesChange() bool {
	return r.Base != "" || r.Head != "" || r.Patch != nil || r.Staged
}

// readRepository finds the two trees.
func (d *draft) readRepository(ctx context.Context, repo *git.Repo) (err error) {
	d.repo, d.Root = repo, repo.Root
	d.closers = append(d.closers, repo.Close)
	if d.local, err = d.repo.Untracked(ctx, layout.LocalSettings); err != nil {
		return err
	}
	if d.req.Patch != nil {
		return d.readPatch(ctx)
	}
	commit, err := d.repo.Resolve(ctx, cmp.Or(d.req.Head, "HEAD"))
	if err != nil && d.req.filesOnly() {
		return d.readDirectory()
	} else if err != nil {
		return err
	}
	committed, err := d.repo.Tree(ctx, commit)
	if err != nil {
		return err
	}
	d.head, d.headCommit, d.Subject.Head = committed, commit, commit
	if d.req.Staged {
		return d.readStaged(ctx, commit, committed)
	}
	if d.req.Head == "" {
		if err := d.readWorkingTree(ctx, committed); err != nil {
			return err
		}
	}
	if d.req.filesOnly() {
		d.base, d.Subject.Base = committed, commit
		return nil
	}
	return d.readBase(ctx, commit, committed)
}

func (d *draft) readWorkingTree(ctx context.Context, committed tree.Entries) (err error) {
	if d.head, err = d.repo.WorkingTree(ctx, committed); err != nil {
		return err
	}
	for name := range d.local {
		delete(d.head, name)
	}
	for _, file := range d.req.Outputs {
		if name, err := d.inTree(file); err == nil { // otherwise it lies elsewhere, or is not there yet
			delete(d.head, name)
			if entry, ok := committed[name]; ok {
				d.head[name] = entry
			}
		}
	}
	staged, err := d.repo.Staged(ctx, d.Subject.Head)
	undone := slice.Filter(staged, func(name string) bool { return committed[name].Same(d.head[name]) })
	if len(undone) > 0 {
		d.Notes = append(d.Notes, "The staged edits to "+some(undone)+" are undone on disk, and were not reviewed.")
	}
	if differ(committed, d.head) {
		d.Subject.Head += "+uncommitted"
	}
	return err
}

func (d *draft) readStaged(ctx context.Context, commit string, committed tree.Entries) (err error) {
	if d.head, err = d.repo.NextCommit(ctx, commit, committed); err != nil {
		return err
	}
	if d.req.Base == "" && len(d.req.Files) == 0 && !differ(committed, d.head) {
		return fmt.Errorf("%w: nothing is staged; run git add", ErrEmpty)
	}
	d.Subject.Head += "+staged"
	d.req.Base = cmp.Or(d.req.Base, commit)
	return d.readBase(ctx, commit, committed)
}

// readBase finds the base of the commit head, whose files are committed.
func (d *draft) readBase(ctx context.Context, head string, committed tree.Entries) (err error) {
	base, hasBranch, err := d.repo.ForkPoint(ctx, d.req.Base, head)
	if err != nil {
		return err
	}
	if base == head {
		d.base = maps.Clone(committed)
	} else if d.base, err = d.repo.Tree(ctx, base); err != nil {
		return err
	}
	if d.req.Base == "" && !differ(d.base, withoutNewEmptyFiles(d.head, committed)) {
		if base, err = d.repo.Parent(ctx, head); err != nil {
			return err
		}
		if d.base, err = d.repo.Tree(ctx, base); err != nil {
			return err
		}
		why := "nothing differs from the default branch"
		if !hasBranch {
			why = "no default branch was found"
		}
		d.Notes = append(d.Notes, "No base was given and "+why+", so only the last commit was reviewed.")
	} else if !hasBranch {
		d.Notes = append(d.Notes,
			"No base was given and no default branch was found, so only uncommitted changes were reviewed.")
	}
	d.Subject.Base = base
	d.Subject.Description = "Uncommitted changes"
	if base != head {
		d.Subject.Description, err = d.repo.Subject(ctx, head)
	}
	return err
}

// withoutNewEmptyFiles leaves out what a shell makes for "> report.json" before a review
// starts. Such a file must not pass for the change, and so keep the last commit from review.
func withoutNewEmptyFiles(head, committed tree.Entries) tree.Entries {
	head = maps.Clone(head)
	maps.DeleteFunc(head, func(name string, entry tree.Entry) bool {
		_, known := committed[name]
		return !known && entry.Size == 0
	})
	return head
}

func (d *draft) readPatch(ctx context.Context) (err error) {
	if len(d.req.Patch) == 0 {
		return fmt.Errorf("%w: the patch holds nothing; write it again with git diff", ErrEmpty)
	}
	if limit := d.req.maxDiff(); len(d.req.Patch) > limit {
		return errDiffLimit(limit)
	}
	if d.Subject.Base, err = d.repo.Resolve(ctx, cmp.Or(d.req.Base, "HEAD")); err != nil {
		return err
	}
	if d.base, err = d.repo.Tree(ctx, d.Subject.Base); err != nil {
		return err
	}
	d.headCommit = d.Subject.Base
	d.Subject.Head = d.Subject.Base + "+patch"
	d.head, err = d.repo.Patched(ctx, d.Subject.Base, d.base, d.req.Patch)
	return err
}

// readDirectory takes files that are under no version control, with what lies beside them.
func (d *draft) readDirectory() (err error) {
	if d.Root, err = filepath.Abs(d.req.Dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.Root)
	if err != nil {
		return err
	}
	d.closers = append(d.closers, root.Close)
	d.head, err = tree.List(root.FS())
	d.base = maps.Clone(d.head)
	return err
}

// differ reports whether there is a change to review.
func differ(base, head tree.Entries) bool {
	for name, entry := range head {
		if !entry.Same(base[name]) && !layout.IsOutput(name) {
			return true
		}
	}
	for name := range base {
		if _, kept := head[name]; !kept && !layout.IsOutput(name) {
			return true
		}
	}
	return false
}
