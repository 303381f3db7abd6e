package providers

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/trim"
	"github.com/crossexam/crossexam/panel"
)

// A cache replays one conversation. Each entry is named by a hash of all that
// came before it, tool results included, so a change to a file that the model
// read is a miss even where the diff is the same. A nil cache keeps nothing.
type cache struct {
	dir     string
	history hash.Hash
	hits    int
	grown   bool
	fresh   bool  // the last entry was stored by this conversation
	err     error // of the last store that failed
}

func newCache(dir, model string, a panel.Assignment, req Request) *cache {
	if dir == "" {
		return nil
	}
	c := &cache{dir: dir, history: sha256.New()}
	c.record([]any{model, a.Seat, a.Round, a.Referral, a.Attempt, a.Part, req})
	return c
}

// record adds plain data to the history.
func (c *cache) record(v any) {
	if c != nil {
		_ = json.NewEncoder(c.history).Encode(v) // a hash takes every write
	}
}

func (c *cache) name() string { return hex.EncodeToString(c.history.Sum(nil)) + ".json" }

// An entry carries a checksum, so that a damaged file is a miss and never a vote.
type entry struct {
	Sum   string          `json:"sum"`
	Value json.RawMessage `json:"value"`
}

func (c *cache) sum(value []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append(c.history.Sum(nil), value...)))
}

// load reads what came next the last time, and adds it to the history.
func (c *cache) load(v any) bool {
	if c == nil {
		return false
	}
	data, err := os.ReadFile(filepath.Join(c.dir, c.name()))
	var e entry
	if err != nil || json.Unmarshal(data, &e) != nil || e.Sum != c.sum(e.Value) || json.Unmarshal(e.Value, v) != nil {
		return false
	}
	c.hits++
	_ = os.Chtimes(filepath.Join(c.dir, c.name()), time.Time{}, time.Now()) // so that trim keeps it longer
	c.fresh = false
	c.record(e.Value)
	return true
}

// store saves what came next, and adds it to the history. A failure costs only a note.
func (c *cache) store(v any) {
	if c == nil {
		return
	}
	if err := c.write(v); err != nil {
		c.err = err
	}
	c.fresh = true
	c.record(v)
}

func (c *cache) write(v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	data, err := json.Marshal(entry{Sum: c.sum(value), Value: value})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	c.grown = true
	return atomicfile.Write(c.dir, c.name(), data)
}

var entryName = regexp.MustCompile(`^[0-9a-f]{64}\.json$`)

// trim keeps the entries within limit bytes, and touches no other file.
func (c *cache) trim(limit int64) {
	if c == nil || !c.grown {
		return
	}
	trim.To(limit, c.dir, func(path string, info fs.FileInfo) bool {
		return entryName.MatchString(info.Name()) && path == filepath.Join(c.dir, info.Name())
	})
}

// keepRunnable stores or restores the reply's reproductions, where the masking
// of the stored turn altered them. reply must be free of real keys.
func (c *cache) keepRunnable(reply *panel.Reply) {
	repros := reply.Reproductions()
	altered := func(r *panel.Reproduction) bool {
		return r != nil && strings.Contains(fmt.Sprint(secret.Scrub(*r)), secret.Masked)
	}
	switch {
	case c == nil || !slices.ContainsFunc(repros, altered):
	case c.fresh:
		c.store(repros)
	case !c.load(&repros):
		// Only the masked test is left. It might pass, and so void a true vote.
		reply.Notes = append(reply.Notes, "a test was left out, since the cache holds only a masked copy of it")
		for i, f := range reply.Findings {
			if altered(f.Repro) {
				reply.Findings[i].Repro = nil
			}
		}
		for i, v := range reply.Verdicts {
			if altered(v.Case.Repro) {
				reply.Verdicts[i].Case.Repro = nil
			}
		}
	}
}

func (c *cache) notes() (notes []string) {
	if c != nil && c.hits > 0 {
		notes = append(notes, "replayed from the cache")
	}
	if c != nil && c.err != nil {
		notes = append(notes, "the reply was not cached: "+c.err.Error())
	}
	return notes
}

// forCache returns r without its secrets, and without state that no turn will need.
func forCache(r Response) Response {
	if state := string(r.State); len(r.Calls) == 0 || secret.Mask(state) != state {
		r.State = nil
	}
	return secret.Scrub(r)
}
