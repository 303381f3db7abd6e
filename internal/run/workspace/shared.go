package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// everyone is the weight that takes a checkout from all its readers.
const everyone = 1 << 20

// A Shared is a checkout with several users. Each finds it as the tree has it,
// whatever the one before wrote there, and no two run the tree's code at once.
type Shared struct {
	side   string
	tree   fs.FS
	turn   *semaphore.Weighted
	access *semaphore.Weighted
	memos  sync.Map

	opened atomic.Pointer[Place]
	stamps map[string]stamp // guarded by turn
	spoilt error            // why it could not be put back; guarded by access
}

// A Place is where a shared checkout lies.
type Place struct {
	Dir      string
	Scratch  string   // for temporary files; it is removed with the checkout
	Borrowed []string // the directories outside that its .git reads

	dirs []*Dir
}

// Open lays the checkout out, unless that has been done.
func (s *Shared) Open(ctx context.Context) (*Place, error) {
	return Once(ctx, s, "", func() (*Place, error) {
		dir, err := New(s.side)
		if err != nil {
			return nil, err
		}
		scratch, err := New(s.side + " scratch")
		if err != nil {
			return nil, errors.Join(err, dir.Close())
		}
		place := &Place{Dir: dir.Path, Scratch: scratch.Path, dirs: []*Dir{dir, scratch}}
		if place.Borrowed, err = s.fill(ctx, place.Dir); err != nil {
			return nil, errors.Join(err, dir.Close(), scratch.Close())
		}
		s.opened.Store(place)
		return place, nil
	})
}

// Opened returns the checkout's place, or nil if nobody has needed it yet.
func (s *Shared) Opened() *Place { return s.opened.Load() }

func (s *Shared) fill(ctx context.Context, dir string) (borrowed []string, err error) {
	if err := Fill(ctx, s.tree, dir); err != nil {
		return nil, err
	}
	if furnisher, ok := s.tree.(Furnisher); ok {
		if borrowed, err = furnisher.Furnish(ctx, dir); err != nil {
			return nil, err
		}
	}
	s.stamps = stampAll(dir)
	return borrowed, nil
}

func (s *Shared) close() {
	if place := s.Opened(); place != nil {
		for _, dir := range place.dirs {
			_ = dir.Close() // the next checkout sweeps what is left
		}
	}
}

// Read calls work, which leaves the open checkout as it is, such as a build.
func (s *Shared) Read(ctx context.Context, work func() error) error { return s.hold(ctx, 1, work) }

// Run calls work, which runs the tree's code, and then puts the checkout back.
// Readers go on beside it.
func (s *Shared) Run(ctx context.Context, work func() error) error {
	return s.inTurn(ctx, func() error {
		defer s.restore(ctx, func(refill func() error) error { return s.hold(context.WithoutCancel(ctx), everyone, refill) })
		return s.Read(ctx, work)
	})
}

// Alter is [Shared.Run] for work that may change source, and so has no readers beside it.
func (s *Shared) Alter(ctx context.Context, work func() error) error {
	return s.inTurn(ctx, func() error {
		return s.hold(ctx, everyone, func() error {
			defer s.restore(ctx, func(refill func() error) error { return refill() })
			return work()
		})
	})
}

func (s *Shared) inTurn(ctx context.Context, work func() error) error {
	if s.turn.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer s.turn.Release(1)
	return work()
}

func (s *Shared) hold(ctx context.Context, weight int64, work func() error) error {
	if s.access.Acquire(ctx, weight) != nil {
		return context.Cause(ctx)
	}
	defer s.access.Release(weight)
	if s.spoilt != nil {
		return s.spoilt
	}
	return work()
}

// restore removes what a run added. If the run did more than add, the checkout
// is laid out again, for which alone keeps the readers out.
func (s *Shared) restore(ctx context.Context, alone func(refill func() error) error) {
	dir := s.Opened().Dir
	now := stampAll(dir)
	intact := true
	for name, before := range s.stamps {
		intact = intact && now[name] == before
	}
	for name := range now {
		if _, ours := s.stamps[name]; !ours && intact {
			intact = removeAll(name) == nil
		}
	}
	if intact {
		return
	}
	_ = alone(func() error {
		if s.spoilt = errors.Join(removeAll(dir), os.Mkdir(dir, 0o700)); s.spoilt == nil {
			_, s.spoilt = s.fill(context.WithoutCancel(ctx), dir)
		}
		return nil
	})
}

// A stamp changes when its file does.
type stamp struct {
	mode    fs.FileMode
	size    int64
	written time.Time
}

func stampAll(dir string) map[string]stamp {
	stamps := map[string]stamp{}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		switch info, err := entry.Info(); {
		case err != nil:
		case info.IsDir(): // its time follows its entries
			stamps[name] = stamp{mode: info.Mode()}
		default:
			stamps[name] = stamp{info.Mode(), info.Size(), info.ModTime()}
		}
		return nil
	})
	return stamps
}
