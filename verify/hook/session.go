package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/lock"
	"github.com/crossexam/crossexam/internal/store/trim"
	"github.com/crossexam/crossexam/verify"
)

// A session is what is remembered of one agent's work in one repository.
type session struct {
	Commit string `json:"commit"` // HEAD when it began, or last passed
	Tree   string `json:"tree"`   // a digest of the files that were last answered for
	Told   bool   `json:"told"`   // the last answer was a notice

	// Last is the last review, unless it passed. The next one runs its tests again.
	Last    *verify.Report `json:"last"`
	Failing bool           `json:"failing"` // the agent is being sent back for it
	Blocks  int            `json:"blocks"`  // how often in a row

	path string
	lock *lock.Lock
}

// openSession waits for any other hook of the same session. The caller must close the result.
func (h Hook) openSession(ctx context.Context, e event, root string) (*session, error) {
	dir := h.StateDir
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no place to count its rounds; set XDG_CACHE_HOME: %w", err)
		}
		dir = filepath.Join(cache, "crossexam", "hook")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("no place to count its rounds: %w", err)
	}
	name := match.Digest(fmt.Sprintf("%q %q %q", h.Agent, cmp.Or(e.Conversation, e.Session), root))
	s := &session{path: filepath.Join(dir, name+sessionSuffix)}
	var err error
	if s.lock, err = lock.Wait(ctx, s.path+".lock"); err != nil {
		return nil, err
	}
	if data, err := os.ReadFile(s.path); err == nil && json.Unmarshal(data, s) != nil {
		s = &session{path: s.path, lock: s.lock} // to forget costs only another review
	}
	return s, nil
}

const sessionSuffix = ".session"

// close saves the session, and lets go of the oldest ones.
func (s *session) close() error {
	dir, name := filepath.Split(s.path)
	data, err := json.Marshal(s)
	if err == nil {
		err = atomicfile.Write(dir, name, data)
	}
	trim.To(64<<20, dir, func(path string, _ fs.FileInfo) bool { return filepath.Ext(path) == sessionSuffix })
	return errors.Join(err, s.lock.Release())
}
