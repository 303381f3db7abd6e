package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/internal/value/slice"
)

const deepen = "run git fetch --unshallow, or check out with fetch-depth: 0"

// Resolve returns the id of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	id, err := r.text(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	var failed *exitError
	switch {
	case err == nil && !strings.HasPrefix(id, "^"):
		return id, nil
	case err != nil && !errors.As(err, &failed):
		return "", err
	case r.shallow(ctx):
		return "", fmt.Errorf("unknown revision %q in this shallow clone: %s", rev, deepen)
	case rev == "HEAD":
		return "", errors.New(`unknown revision "HEAD": the repository has no commit yet; make one`)
	}
	return "", fmt.Errorf("unknown revision %q: check its spelling, or fetch it", rev)
}

// ForkPoint returns the commit at which head left rev, which is the default branch if it is
// empty. Where there is no such branch either, it returns head, and found is false.
func (r *Repo) ForkPoint(ctx context.Context, rev, head string) (base string, found bool, err error) {
	if rev == "" {
		if rev, err = r.defaultBranch(ctx); err != nil || rev == "" {
			return head, false, err
		}
	}
	base, err = r.Resolve(ctx, rev)
	if err == nil && base != head {
		base, err = r.mergeBase(ctx, base, head)
	}
	return base, true, err
}

// mergeBase returns the commit at which head left base.
func (r *Repo) mergeBase(ctx context.Context, base, head string) (string, error) {
	id, err := r.text(ctx, "merge-base", base, head)
	var failed *exitError
	switch {
	case !errors.As(err, &failed):
		return id, err
	case r.shallow(ctx):
		return "", fmt.Errorf("this shallow clone lacks the commit where %.12s left %.12s: %s", head, base, deepen)
	}
	return "", fmt.Errorf("%.12s and %.12s share no history: name a base that the head descends from", base, head)
}

// defaultBranch returns a revision for the default branch, or "" if none can be found.
func (r *Repo) defaultBranch(ctx context.Context) (string, error) {
	wanted := []string{"refs/remotes/origin/HEAD"}
	configured, _ := r.text(ctx, "config", "init.defaultBranch")
	for _, name := range []string{"main", "master", cmp.Or(configured, "main"), "trunk", "develop"} {
		wanted = append(wanted, "refs/remotes/origin/"+name, "refs/heads/"+name)
	}
	out, err := r.text(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, wanted...)...)
	first, _ := slice.Find(wanted, func(ref string) bool { return strings.Contains(out+"\n", ref+"\n") })
	return first, err
}

// DefaultBranchName returns the default branch's name with no remote before it, or "" if there is none.
func (r *Repo) DefaultBranchName(ctx context.Context) string {
	ref, _ := r.defaultBranch(ctx)
	if target, err := r.text(ctx, "symbolic-ref", "--quiet", ref); err == nil {
		ref = target
	}
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/origin/")
}

// OnDefaultBranch reports whether that is the branch that is checked out.
func (r *Repo) OnDefaultBranch(ctx context.Context) bool {
	branch, _ := r.text(ctx, "branch", "--show-current")
	return branch != "" && branch == r.DefaultBranchName(ctx)
}

// Parent returns the first parent of a commit, or "" for a root.
func (r *Repo) Parent(ctx context.Context, commit string) (string, error) {
	// The commit itself is read because the edge of a shallow clone passes for a root.
	raw, err := r.text(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(raw, "\n\n")
	if err != nil || !strings.Contains(header, "\nparent ") {
		return "", err
	}
	return r.Resolve(ctx, commit+"^")
}

// Subject returns the first line of a commit's message.
func (r *Repo) Subject(ctx context.Context, commit string) (string, error) {
	raw, err := r.text(ctx, "cat-file", "commit", commit)
	_, message, _ := strings.Cut(raw, "\n\n")
	subject, _, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(subject), err
}

func (r *Repo) shallow(ctx context.Context) bool {
	out, _ := r.text(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true"
}

// HasHistory reports whether dir is in a repository that holds its last commit's past.
func HasHistory(ctx context.Context, dir string) bool {
	r, err := Open(ctx, dir)
	if err != nil {
		return false
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err == nil {
		_, err = r.Parent(ctx, head)
	}
	return err == nil
}
