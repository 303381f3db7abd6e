package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// WriteTests adds to the tree at root the Go tests that witnesses made for the
// listed findings, and returns their paths. It writes no test of a voter, which
// is a model's code, and replaces no file.
func (r *Report) WriteTests(root string) (written []string, err error) {
	for _, e := range slices.Concat(r.Confirmed, r.Unconfirmed) {
		madeHere := e.Witness && e.Basis != ByRerun // anyone may have written an earlier report
		if !madeHere || e.Repro == nil || !strings.HasSuffix(e.Repro.Path, "_test.go") {
			continue
		}
		failure := atomicfile.Create(root, e.Repro.Path, []byte(e.Repro.Content))
		if errors.Is(failure, fs.ErrExist) {
			if old, _ := os.ReadFile(filepath.Join(root, e.Repro.Path)); string(old) == e.Repro.Content {
				continue
			}
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("writing the test of %s: %w", e.ID, failure))
			continue
		}
		written = append(written, e.Repro.Path)
	}
	return written, err
}
