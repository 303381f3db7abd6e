package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/tree"
)

// Patched returns the files of commit, which are base, with patch applied.
func (r *Repo) Patched(ctx context.Context, commit string, base tree.Entries, patch []byte) (tree.Entries, error) {
	if err := textenc.Check(patch); err != nil {
		return nil, fmt.Errorf("cannot read the patch: %w", err)
	}
	if err := diff.Check(textenc.Decode(patch)); err != nil {
		return nil, err
	}
	s, err := r.newScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if _, err := s.run(ctx, nil, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return nil, err
	}
	if err := s.apply(ctx, patch); err != nil {
		return nil, fmt.Errorf(
			"the patch does not apply to %.12s: name the base that it was made against (%w)", commit, err)
	}
	return s.entries(ctx, base)
}

// apply tries the patch as it is, and then with the line ends that a mailer or
// an editor may have changed. A patch to files with CRLF applies only as it is.
func (s *scratch) apply(ctx context.Context, patch []byte) (err error) {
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
		_, err = s.run(ctx, form, args...)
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
