package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/lock"
	"github.com/crossexam/crossexam/verify"
)

const (
	defaultDir = ".crossexam/audit"
	trailFile  = "trail.jsonl"
	lockFile   = "trail.lock"

	// tornMark closes a line that a crash cut short. Nothing is ever removed
	// from the trail, and this tells such a line from one that was tampered with.
	tornMark = "\t# torn\n"
)

// A Trail is an append-only record of reviews. It holds no state, and is safe
// for concurrent use, also by several processes.
type Trail struct {
	// Root is a directory that no read or write leaves, whatever links lie in
	// it. Empty means the current directory.
	Root string

	// Dir is the trail's directory below Root. Empty means .crossexam/audit,
	// which reviews know to be no part of a change.
	Dir string
}

// In returns the trail of the repository that holds dir, or of dir itself if
// there is none. It creates nothing.
func In(ctx context.Context, dir string) Trail { return Trail{Root: git.Top(ctx, cmp.Or(dir, "."))} }

// AddReport records a review, less the text of its diff.
func (t Trail) AddReport(ctx context.Context, report *verify.Report) (Record, error) {
	if report == nil || !slices.Contains([]verify.Outcome{verify.Pass, verify.Fail, verify.Escalate}, report.Outcome) {
		return Record{}, errors.New("a report with no outcome cannot be recorded")
	}
	return t.add(ctx, Record{Report: report.WithoutPatches()})
}

// AddStep records a turn of an author.
func (t Trail) AddStep(ctx context.Context, step Step) (Record, error) {
	return t.add(ctx, Record{Step: &step})
}

// AddEscape records that a review passed a change which had a defect. The
// escape's Run is any id that [Trail.Show] takes.
func (t Trail) AddEscape(ctx context.Context, escape Escape) (Record, error) {
	if strings.TrimSpace(escape.Description) == "" {
		return Record{}, errors.New("an escaped defect needs a description")
	}
	run, err := t.Show(escape.Run)
	if run.Hash == "" {
		return Record{}, err
	}
	if run.Report.Err() != nil {
		return Record{}, fmt.Errorf("record %s is no review that passed, so nothing escaped it: "+
			"name the run that let the change through", run.ID())
	}
	escape.Run = run.Hash
	return t.add(ctx, Record{Escape: &escape})
}

func (t Trail) add(ctx context.Context, r Record) (Record, error) {
	r = secret.Scrub(r)
	if err := t.appendLocked(ctx, &r); err != nil {
		return Record{}, fmt.Errorf("adding to the audit trail in %s: %w", filepath.Join(t.Root, t.name("")), err)
	}
	return r, nil
}

func (t Trail) name(file string) string { return filepath.Join(cmp.Or(t.Dir, defaultDir), file) }

func (t Trail) appendLocked(ctx context.Context, r *Record) error {
	root, err := os.OpenRoot(cmp.Or(t.Root, "."))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(t.name(""), 0o777); err != nil {
		return err
	}
	t.hide(root)
	file, err := t.open(root, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	defer file.Close()
	held, err := lock.Wait(ctx, filepath.Join(root.Name(), t.name(lockFile)))
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // a stale lock file holds no lock

	var closing string
	if r.Prev, closing, err = lastHash(file); err != nil {
		return err
	}
	r.Time = time.Now().UTC().Truncate(time.Second)
	text, err := r.encode()
	if err != nil {
		return err
	}
	if _, err := file.Write(append([]byte(closing), text...)); err != nil {
		return err
	}
	return file.Sync()
}

// hide has git ignore the default directory. A .gitignore that is there is the user's, and is left alone.
func (t Trail) hide(root *os.Root) {
	const ignored = "/.gitignore\n/" + trailFile + "\n/" + lockFile + "\n"
	name := t.name(".gitignore")
	if _, err := root.Lstat(name); t.Dir == "" && err != nil {
		_ = atomicfile.Create(root.Name(), name, []byte(ignored)) // the record matters more
	}
}

// open opens the trail's file. A link is refused even where it stays inside the
// tree, since it could point at a source file.
func (t Trail) open(root *os.Root, flag int) (*os.File, error) {
	name := t.name(trailFile)
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file: remove it", name)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return root.OpenFile(name, flag, 0o666)
}

// lastHash returns the hash of the file's last record, and what must be written
// to end its last line. It reads only as much of the end as that takes.
func lastHash(file *os.File) (hash, closing string, err error) {
	info, err := file.Stat()
	if err != nil {
		return "", "", err
	}
	for window := int64(16 << 10); ; window *= 4 {
		start := max(info.Size()-window, 0)
		tail := make([]byte, info.Size()-start)
		if _, err := file.ReadAt(tail, start); err != nil {
			return "", "", err
		}
		lines := slices.Collect(bytes.Lines(tail))
		if start > 0 {
			lines = lines[1:] // it began before the window
		}
		for _, text := range slices.Backward(lines) {
			var l line
			whole := json.Unmarshal(text, &l) == nil && l.Hash != ""
			if !bytes.HasSuffix(text, []byte("\n")) {
				if closing = tornMark; whole {
					closing = "\n"
				}
			}
			if whole {
				return l.Hash, closing, nil
			}
		}
		if start == 0 {
			return "", closing, nil
		}
	}
}
