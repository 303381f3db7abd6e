package verifytest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/render"
)

// RecordEnv is the environment variable that makes [Replay] record, when it is "1".
const RecordEnv = "CROSSEXAM_RECORD"

// Replay returns a skeptic that answers from the recording in file, and never
// calls live, which may be nil. With [RecordEnv] set it asks live instead, and
// when the test ends saves the answers, with secrets masked, unless a call failed.
//
// A recording is stale, and fails the test with a diff, if a seat is asked
// something else, if a file that the skeptic read has changed, or if an answer is
// left over. Commit ids do not count. Nor does live: record again to try another
// model. Give each test its own file, and leave EarlyStop off, since timing
// decides which seats that asks.
func Replay(t testing.TB, file string, live panel.Skeptic) panel.Skeptic {
	t.Helper()
	path, err := filepath.Abs(file) // the test may change its directory
	if err != nil {
		t.Fatal(err)
	}
	if os.Getenv(RecordEnv) == "1" {
		if live == nil {
			t.Fatalf("%s cannot be recorded: Replay was given no live skeptic", file)
		}
		r := &recorder{t: t, path: path, live: live}
		t.Cleanup(r.save)
		return r
	}
	p := &player{t: t, file: file}
	if p.calls, err = load(path); err != nil {
		t.Fatalf("the recording %s cannot be used: %v\n%s", file, err, remedy(t))
	}
	p.played = make([]bool, len(p.calls))
	t.Cleanup(p.finish)
	return p
}

func remedy(t testing.TB) string {
	return fmt.Sprintf("record it with: %s=1 go test -count=1 -run '^%s$'",
		RecordEnv, strings.ReplaceAll(t.Name(), "/", "$/^"))
}

const (
	recordingKind   = "crossexam recording" // the first thing in the file; see isRecording
	recordingSchema = 1
)

type recording struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	Calls  []call `json:"calls"`
}

type call struct {
	Asked      panel.Assignment  `json:"asked"`
	Read       map[string]string `json:"read,omitempty"` // see states
	Reply      panel.Reply       `json:"reply"`
	Unreadable string            `json:"unreadable,omitempty"` // the error, if the panel had to ask again
}

func load(path string) ([]call, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r recording
	err = textenc.Unmarshal(data, &r)
	switch {
	case r.Schema > recordingSchema:
		return nil, fmt.Errorf("it has schema %d, which is newer than %d: upgrade crossexam", r.Schema, recordingSchema)
	case err == nil && (r.Schema < 1 || len(r.Calls) == 0):
		return nil, errors.New("it has no schema number, or no calls")
	}
	return r.Calls, err
}

// question returns what identifies a call, in the form that a recording gives back.
func question(a panel.Assignment) (q panel.Assignment) {
	a.Trees, a.Spend, a.Subject.Base, a.Subject.Head = panel.Trees{}, nil, "", ""
	// Guides are left out, since stored recordings were made without them.
	a.Subject.Rules = slice.Filter(a.Subject.Rules, func(rule panel.Fact) bool { return !layout.IsGuide(rule.Name) })
	data, _ := json.Marshal(secret.Scrub(a)) // an assignment is plain data
	_ = json.Unmarshal(data, &q)
	return q
}

type recorder struct {
	t    testing.TB
	path string
	live panel.Skeptic

	mu     sync.Mutex
	calls  []call
	failed error
}

func (r *recorder) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	c, trees, opened := call{Asked: question(a)}, a.Trees, new(sync.Map)
	a.Trees = watch(trees, opened)
	reply, err := r.live.Attack(ctx, a)
	c.Reply, c.Read = reply.Masked(), states(trees, keys(opened))

	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(err, panel.ErrUnreadable) && !errors.Is(err, panel.ErrLimit) {
		c.Unreadable = secret.Mask(err.Error())
	} else if err != nil {
		r.failed = fmt.Errorf("seat %s failed: %w", a.Seat, err)
	}
	r.calls = append(r.calls, c)
	return reply, err
}

func (r *recorder) Ready(ctx context.Context) error { return panel.Ready(ctx, r.live) }

func (r *recorder) Estimate(a panel.Assignment) panel.Usage { return panel.Estimate(r.live, a) }

func (r *recorder) save() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.calls) == 0 {
		return
	}
	// In a fixed order, recording again makes a small diff.
	slices.SortStableFunc(r.calls, func(a, b call) int { return strings.Compare(a.Asked.Seat, b.Asked.Seat) })
	data, err := json.MarshalIndent(recording{recordingKind, recordingSchema, r.calls}, "", "  ")
	if err = errors.Join(r.failed, err); err == nil {
		err = atomicfile.Write(filepath.Dir(r.path), filepath.Base(r.path), append(data, '\n'))
	}
	if err != nil {
		r.t.Errorf("%s was not recorded, and is as it was: %s", r.path, render.Inert(secret.Mask(err.Error())))
	}
}

type player struct {
	t     testing.TB
	file  string
	calls []call

	mu     sync.Mutex
	played []bool
	stale  bool // and the test has been told
}

func (p *player) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if ctx.Err() != nil {
		return panel.Reply{}, context.Cause(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i, why := p.find(a)
	if i < 0 {
		if !p.stale {
			p.t.Errorf("the recording %s is stale: %s\n%s", p.file, render.Inert(why), remedy(p.t))
		}
		p.stale = true
		return panel.Reply{}, fmt.Errorf("the recording %s is stale", p.file)
	}
	p.played[i] = true
	c := deep.Copy(p.calls[i])
	if c.Unreadable != "" {
		return c.Reply, fmt.Errorf("%w%s",
			panel.ErrUnreadable, strings.TrimPrefix(c.Unreadable, panel.ErrUnreadable.Error()))
	}
	return c.Reply, nil
}

// find returns the first call not yet played that answers a, or else -1 and how the nearest differs.
func (p *player) find(a panel.Assignment) (index int, why string) {
	q := question(a)
	for i, c := range p.calls {
		if p.played[i] || c.Asked.Seat != q.Seat {
			continue
		}
		diff := cmp.Diff(c.Asked, q)
		if diff != "" {
			diff = fmt.Sprintf("seat %s is asked something else (-recorded +now):\n%s", q.Seat, diff)
		} else if changed := changedSince(c.Read, a.Trees); len(changed) > 0 {
			diff = fmt.Sprintf("seat %s read what has changed since: %s", q.Seat, strings.Join(changed, ", "))
		} else {
			return i, ""
		}
		if why == "" || len(diff) < len(why) {
			why = diff
		}
	}
	if why == "" {
		why = fmt.Sprintf("it has no answer left for seat %s", q.Seat)
	}
	return -1, why
}

func (p *player) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.played, false); i >= 0 && !p.t.Failed() && !p.t.Skipped() {
		p.t.Errorf("the recording %s is stale: nobody asked for an answer of seat %q\n%s",
			p.file, p.calls[i].Asked.Seat, remedy(p.t))
	}
}
