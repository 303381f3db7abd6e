package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// Patched returns the files of commit, which are base, with patch applied.
// It works in a private index and object store.
func (r *Repo) Patched(ctx context.Context, commit string, base tree.Entries, patch []byte) (tree.Entries, error) {
	if err := textenc.Check(patch); err != nil {
		return nil, fmt.Errorf("cannot read the patch: %w", err)
	}
	if err := diff.Check(textenc.Decode(patch)); err != nil {
		return nil, err
	}
	objects, err := r.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	scratch, err := workspace.New("patch")
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	env := []string{
		"GIT_INDEX_FILE=" + filepath.Join(scratch.Path, "index"),
		"GIT_OBJECT_DIRECTORY=" + scratch.Path,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(objects),
	}
	if _, err := r.run(ctx, proc.Cmd{Args: []string{"read-tree", "--no-sparse-checkout", commit}, Env: env}); err != nil {
		return nil, err
	}
	if err := r.apply(ctx, patch, env); err != nil {
		return nil, fmt.Errorf("the patch does not apply to %.12s: name the base that it was made against (%w)", commit, err)
	}
	id, err := r.run(ctx, proc.Cmd{Args: []string{"write-tree"}, Env: env})
	if err != nil {
		return nil, err
	}
	entries, err := r.list(ctx, string(bytes.TrimSpace([]byte(id))), env)
	if err != nil {
		return nil, err
	}
	private := blobReader{dir: r.Root, env: env}
	defer private.close()
	for name, entry := range entries {
		if entry.ID == base[name].ID || entry.Mode == tree.Submodule {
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

// apply tries the patch as it is, and then with the line ends that a mailer or
// an editor may have changed. A patch to files with CRLF applies only as it is.
func (r *Repo) apply(ctx context.Context, patch []byte, env []string) (err error) {
	forms := [][]byte{textenc.UTF8(patch), []byte(textenc.Decode(patch))}
	if first, _, _ := bytes.Cut(forms[0], []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		forms[0], forms[1] = forms[1], forms[0] // git ends no header with CR, so something else did
	}
	for _, form := range forms {
		if !bytes.HasSuffix(form, []byte("\n")) {
			form = append(bytes.Clone(form), '\n')
		}
		args := []string{"apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace", "-"}
		if withoutPrefix(form) {
			args = append(args[:len(args)-1], "-p0", "-")
		}
		_, err = r.run(ctx, proc.Cmd{Args: args, Env: env, Stdin: form})
		if failed := (*exitError)(nil); !errors.As(err, &failed) {
			break
		}
	}
	return err
}

// withoutPrefix recognises the output of git diff --no-prefix, whose header names one path twice.
func withoutPrefix(patch []byte) bool {
	for line := range bytes.Lines(patch) {
		if paths, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("diff --git ")); ok {
			if half := len(paths) / 2; bytes.Equal(paths[:half], paths[min(half+1, len(paths)):]) {
				return true
			}
		}
	}
	return false
}
