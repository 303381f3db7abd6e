package git

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// A Commit is one commit of a history.
type Commit struct {
	ID      string
	Parents []string
	Files   []string // the paths at which it differs from its first parent; none for a root
}

// Log returns commit and its ancestors, each before its parents.
func (r *Repo) Log(ctx context.Context, commit string) ([]*Commit, error) {
	out, err := r.text(ctx, "rev-list", "--parents", "--date-order", commit, "--")
	if err != nil {
		return nil, err
	}
	var commits []*Commit
	var pairs []byte
	byID := map[string]*Commit{}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		c := &Commit{ID: ids[0], Parents: ids[1:]}
		commits = append(commits, c)
		byID[c.ID] = c
		if len(c.Parents) > 0 {
			pairs = fmt.Appendln(pairs, c.ID, c.Parents[0])
		}
	}
	out, err = r.run(ctx, proc.Cmd{Args: []string{"diff-tree", "--stdin", "-r", "-z", "--no-renames"}, Stdin: pairs})
	// A commit's id is followed, for each of its files, by a record that starts with a colon and by the path.
	var current *Commit
	for records := splitNUL(out); len(records) > 0 && err == nil; records = records[1:] {
		if records[0][0] == ':' {
			records = records[1:]
			current.Files = append(current.Files, records[0])
		} else {
			current = byID[records[0]]
		}
	}
	return commits, err
}

var blamed = regexp.MustCompile(`(?m)^([0-9a-f]{40,64}) \d+ (\d+)`)

// Blame returns the commit that wrote each line of a file of commit, by the
// line's number. A change of white space does not count.
func (r *Repo) Blame(ctx context.Context, commit, file string) (map[int]string, error) {
	out, err := r.text(ctx, "blame", "--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", commit, "--", file)
	authors := map[int]string{}
	for _, match := range blamed.FindAllStringSubmatch(out, -1) {
		line, _ := strconv.Atoi(match[2])
		authors[line] = match[1]
	}
	return authors, err
}

// Editors returns the latest commits, up to most, that changed some lines of a file of commit.
// Unlike [Repo.Blame] it names one that only removed lines from among them.
func (r *Repo) Editors(ctx context.Context, commit, file string, first, last, most int) ([]string, error) {
	lines := fmt.Sprintf("-L%d,%d:%s", first, last, file)
	out, err := r.text(ctx, "log", lines, "--no-patch", "--no-textconv", "--no-show-signature", "--no-merges",
		"--format=%H", "--max-count="+strconv.Itoa(most), commit)
	return strings.Fields(out), err
}

// Excerpt makes the empty directory dir a bare repository that holds commit and
// its parents, and nothing earlier or later.
func (r *Repo) Excerpt(ctx context.Context, commit, dir string) error {
	format, err := r.text(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	excerpt := &Repo{Root: dir, Bare: true}
	if _, err := excerpt.text(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	_, err = excerpt.text(ctx, "-c", "protocol.version=2", "-c", "protocol.file.allow=always",
		"fetch", "--quiet", "--keep", "--no-tags", "--no-write-fetch-head", "--depth=2", r.Root, commit)
	return err
}
