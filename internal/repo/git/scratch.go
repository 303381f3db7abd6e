package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A scratch is a private index and object store, in which git can build a tree
// without writing to the repository.
type scratch struct {
	*workspace.Dir
	repo *Repo
	env  []string
}

func (r *Repo) newScratch(ctx context.Context) (*scratch, error) {
	objects, err := r.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	dir, err := workspace.New("git scratch")
	if err != nil {
		return nil, err
	}
	return &scratch{Dir: dir, repo: r, env: []string{
		"GIT_INDEX_FILE=" + filepath.Join(dir.Path, "index"),
		"GIT_OBJECT_DIRECTORY=" + dir.Path,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(objects),
	}}, nil
}

func (s *scratch) run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	return s.repo.run(ctx, proc.Cmd{Args: args, Env: s.env, Stdin: stdin})
}

// stage puts in the index those of the named files that a commit's entries have.
func (s *scratch) stage(ctx context.Context, committed tree.Entries, names []string) error {
	var input []byte
	for _, name := range names {
		if entry, ok := committed[name]; ok {
			input = fmt.Appendf(input, "%o %s\t%s\x00", modes[entry.Mode], entry.ID, name)
		}
	}
	_, err := s.run(ctx, input, "update-index", "-z", "--index-info")
	return err
}

// entries returns the files of the index. Those that base lacks are read into
// memory, since the store does not last.
func (s *scratch) entries(ctx context.Context, base tree.Entries) (tree.Entries, error) {
	id, err := s.run(ctx, nil, "write-tree")
	if err != nil {
		return nil, err
	}
	entries, err := s.repo.list(ctx, strings.TrimSpace(id), s.env)
	if err != nil {
		return nil, err
	}
	private := newBlobReader(s.repo.Root, s.env)
	defer private.close()
	private.bind(ctx)
	for name, entry := range entries {
		if base[name].Stored && entry.ID == base[name].ID || entry.Mode == tree.Submodule {
			continue
		}
		data, err := private.read(entry.ID)
		if err != nil {
			return nil, err
		}
		entries[name] = tree.Of(entry.Mode, data)
	}
	return entries, nil
}
