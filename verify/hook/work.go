package hook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
)

// work is the state of a repository. It is far cheaper to read than a snapshot, which may run a setup command.
type work struct {
	repo *git.Repo
	head string
	tree string // a digest of the files on disk, which committing them does not change
}

func readWork(ctx context.Context, repo *git.Repo) (work, error) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return work{}, err
	}
	committed, err := repo.Tree(ctx, head)
	if err != nil {
		return work{}, err
	}
	files, err := repo.WorkingTree(ctx, committed)
	if err != nil {
		return work{}, err
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !layout.IsOutput(name) {
			fmt.Fprintf(digest, "%q %v %s\n", name, files[name].Mode, files[name].ID)
		}
	}
	return work{repo, head, fmt.Sprintf("%x", digest.Sum(nil))}, nil
}

// base returns where the work left the default branch. If it is committed to that branch
// itself, the base is no later than since: no commit or push may hide work from its review.
func (w work) base(ctx context.Context, since string) (string, error) {
	fork, _, err := w.repo.ForkPoint(ctx, "", w.head)
	if err != nil || fork != w.head && !w.repo.OnDefaultBranch(ctx) {
		return fork, err
	}
	if earlier, _, err := w.repo.ForkPoint(ctx, since, fork); err == nil { // history may have been rewritten
		return earlier, nil
	}
	return fork, nil
}
