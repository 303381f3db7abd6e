package eval

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/run/sandbox"
)

// MineOptions are the settings of [Mine]. The zero value reads the whole history of HEAD.
type MineOptions struct {
	Repo string // the name that the cases get; empty means that of the repository's directory
	Head string // the revision whose history is read; empty means HEAD
	Last int    // look for fixes among only so many of the latest commits; zero means all

	Ordinary int    // ordinary commits to add; zero means as many as bugs and at least 10, and a negative none
	Seed     uint64 // chooses them

	Sandbox bool // run the history's tests confined, as gotool.Options.Sandbox does

	Store    Store
	Progress func(Progress) // called after each fix that is tried; may be nil
}

// Mine makes cases from the history of the Go repository that holds dir, which it does not change.
//
// It looks for a fix: a small change to code that comes with a new or edited
// test. It blames the lines that the fix touched. Where the test passes on the
// parent of a blamed commit, fails on that commit, and passes on the fix, that is a
// [Regression]. Then it adds a sample of [Ordinary] commits.
//
// It runs the history's tests with the caller's rights, unless Sandbox is set.
// Beside an error it returns the regressions found so far.
func Mine(ctx context.Context, dir string, opts *MineOptions) ([]Case, error) {
	m := miner{MineOptions: *cmp.Or(opts, &MineOptions{})}
	if err := m.ready(ctx); err != nil {
		return nil, err
	}
	var err error
	if m.repo, err = git.Open(ctx, dir); err != nil {
		return nil, err
	}
	defer m.repo.Close()
	m.Repo = cmp.Or(m.Repo, strings.TrimSuffix(filepath.Base(m.repo.Root), ".git"))
	if m.history, err = readHistory(ctx, m.repo, cmp.Or(m.Head, "HEAD")); err != nil {
		return nil, err
	}
	bugs, err := m.regressions(ctx)
	if err != nil {
		return bugs, cmp.Or(context.Cause(ctx), err)
	}
	ordinary, err := m.ordinary(ctx, bugs)
	return append(bugs, ordinary...), err
}

// A miner reads one repository.
type miner struct {
	MineOptions
	repo    *git.Repo
	history *history
	key     string
}

func (m *miner) ready(ctx context.Context) (err error) {
	if m.Last < 0 {
		return errors.New("the number of latest commits is negative: use zero for all")
	}
	if err := toolchain.Find(); err != nil {
		return err
	}
	if m.Sandbox {
		if err := sandbox.Check(ctx); err != nil {
			return err
		}
	}
	m.key, err = machineKey(ctx)
	return err
}

// regressions tries each commit that may be a fix, the oldest first.
func (m *miner) regressions(ctx context.Context) (bugs []Case, err error) {
	commits := m.history.commits
	if m.Last > 0 {
		commits = commits[:min(m.Last, len(commits))]
	}
	fixes := slices.DeleteFunc(slices.Clone(commits), func(c *git.Commit) bool { return !mayBeFix(c) })
	slices.Reverse(fixes)
	var pace pace
	for i, commit := range fixes {
		started := time.Now()
		found, err := m.recallOrTry(ctx, commit)
		if err != nil {
			return bugs, err
		}
		pace.add(time.Since(started))
		// A commit counts once, however many fixes it needed.
		if found != nil && slices.ContainsFunc(bugs, func(c Case) bool { return c.Commit == found.Commit }) {
			found = nil
		}
		if found != nil {
			found.Repo = m.Repo
			bugs = append(bugs, *found)
		}
		if m.Progress != nil {
			m.Progress(Progress{Done: i + 1, Total: len(fixes), Left: pace.left(len(fixes) - i - 1), Found: found})
		}
	}
	return bugs, nil
}

// recallOrTry returns the regression that commit fixes, or nil.
func (m *miner) recallOrTry(ctx context.Context, commit *git.Commit) (found *Case, err error) {
	key := digest("mine", m.key, m.Sandbox, commit.ID, m.history.landing[commit.ID])
	if m.Store.load(key, &found) {
		return found, nil
	}
	fix, err := readFix(ctx, m.repo, commit)
	if err != nil {
		return nil, err
	}
	suspects, err := fix.suspects(ctx, m.repo, m.history)
	if err != nil {
		return nil, err
	}
	prover := prover{repo: m.repo, sandbox: m.Sandbox}
	found, err = prover.find(ctx, fix, suspects)
	if err = cmp.Or(context.Cause(ctx), err); err != nil || found == nil && prover.lackedImport {
		return nil, err // with the network back, another run may get further
	}
	return found, m.Store.save(key, found)
}

// ordinary returns a sample of the changes to Go code on the main line that hold none of the bugs.
func (m *miner) ordinary(ctx context.Context, bugs []Case) (sample []Case, err error) {
	buggy := map[string]bool{}
	for _, c := range bugs {
		buggy[m.history.landing[c.Commit]] = true
	}
	rank := map[string]string{}
	var pool []*git.Commit
	for i, c := range m.history.commits {
		recent := m.Last == 0 || i < m.Last
		if recent && m.history.landing[c.ID] == c.ID && !buggy[c.ID] && slices.ContainsFunc(c.Files, isBuiltCode) {
			rank[c.ID] = digest(m.Seed, c.ID)
			pool = append(pool, c)
		}
	}
	slices.SortFunc(pool, func(a, b *git.Commit) int { return cmp.Compare(rank[a.ID], rank[b.ID]) })
	for _, c := range pool {
		if len(sample) >= cmp.Or(m.Ordinary, max(len(bugs), 10)) {
			break
		}
		before, err := m.repo.Tree(ctx, c.Parents[0])
		if err != nil {
			return nil, err
		}
		if _, ok := scope.ModuleDir(before.FS(), c.Files[slices.IndexFunc(c.Files, isBuiltCode)]); ok {
			sample = append(sample, Case{Repo: m.Repo, Commit: c.ID, Kind: Ordinary})
		}
	}
	return sample, nil
}

// A history is the ancestry of one commit.
type history struct {
	commits []*git.Commit // each before its parents
	byID    map[string]*git.Commit

	// landing gives, for each commit, the one on the main line that brought it: itself, or a merge.
	landing map[string]string
}

func readHistory(ctx context.Context, repo *git.Repo, rev string) (*history, error) {
	head, err := repo.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	h := &history{byID: map[string]*git.Commit{}, landing: map[string]string{}}
	if h.commits, err = repo.Log(ctx, head); err != nil {
		return nil, err
	}
	for _, c := range h.commits {
		h.byID[c.ID] = c
	}
	mainLine := []string{head}
	for c := h.byID[head]; len(c.Parents) > 0; c = h.byID[c.Parents[0]] {
		mainLine = append(mainLine, c.Parents[0])
	}
	for _, id := range slices.Backward(mainLine) {
		for todo := []string{id}; len(todo) > 0; todo = todo[1:] {
			if h.landing[todo[0]] == "" {
				h.landing[todo[0]] = id
				todo = append(todo, h.byID[todo[0]].Parents...)
			}
		}
	}
	return h, nil
}
