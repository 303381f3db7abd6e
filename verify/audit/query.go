package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/repo/glob"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// ErrDamaged reports a trail whose chain is broken. A query that returns it
// still gives its answer, from the records that are sound.
var ErrDamaged = errors.New("the audit trail is damaged")

// Verify checks the whole chain, and returns the number of sound records and
// the last one's hash. A trail that does not exist is empty.
func (t Trail) Verify() (records int, head string, err error) {
	err = t.scan(func(r Record) { records, head = records+1, r.Hash })
	return records, head, err
}

// Show returns the record whose hash starts with id. The id "last" names the latest review.
func (t Trail) Show(id string) (Record, error) {
	var found []Record
	prefix := strings.ToLower(id)
	err := t.scan(func(r Record) {
		if id == "last" && r.Report != nil {
			found = []Record{r}
		} else if id != "" && strings.HasPrefix(r.Hash, prefix) {
			found = append(found, r)
		}
	})
	switch len(found) {
	case 0:
		return Record{}, errors.Join(fmt.Errorf("the audit trail has no record %q: search it for the id", id), err)
	case 1:
		return found[0], err
	}
	return Record{}, errors.Join(fmt.Errorf("%d records start with %q: give more of the id", len(found), id), err)
}

// A Query selects the records that meet all of its fields. A zero field selects all.
type Query struct {
	Text    string         // in any text of the record, whatever its letter case
	Seat    string         // the name of a seat of the review
	Outcome verify.Outcome // of the review
	File    string         // a changed path, or a glob as in .gitignore
	Since   time.Time      // at or after
	Until   time.Time      // before
}

// Search returns the records that q selects, oldest first.
func (t Trail) Search(q Query) (found []Record, err error) {
	if q.Outcome != "" && !slices.Contains([]verify.Outcome{verify.Pass, verify.Fail, verify.Escalate}, q.Outcome) {
		return nil, fmt.Errorf("unknown outcome %q: use pass, fail or escalate", q.Outcome)
	}
	q.Text = strings.ToLower(q.Text)
	err = t.scan(func(r Record) {
		if q.selects(r) {
			found = append(found, r)
		}
	})
	return found, err
}

func (q Query) selects(r Record) bool {
	report := cmp.Or(r.Report, &verify.Report{})
	isFile := func(name string) bool { return name == q.File || glob.Match([]string{q.File}, name) }
	return !r.Time.Before(q.Since) && (q.Until.IsZero() || r.Time.Before(q.Until)) &&
		(q.Outcome == "" || q.Outcome == report.Outcome) &&
		(q.Seat == "" || slices.ContainsFunc(report.Seats, func(b panel.Ballot) bool { return b.Name == q.Seat })) &&
		(q.File == "" || slices.ContainsFunc(r.files(), isFile)) &&
		(q.Text == "" || r.mentions(q.Text))
}

func (r Record) files() []string {
	switch {
	case r.Report != nil:
		return r.Report.Files
	case r.Step != nil:
		return r.Step.Files
	case r.Escape != nil:
		return []string{r.Escape.File}
	}
	return nil
}

// mentions looks in the record's values, since its stored form also has keys and escapes.
func (r Record) mentions(lower string) (found bool) {
	r.Hash, r.Prev = "", ""
	deep.Map(r, func(s string) string {
		found = found || strings.Contains(strings.ToLower(s), lower)
		return s
	})
	return found
}

// scan visits each sound record in order, and reports the damage that it passed.
// It takes no lock: a record still being written reads as a torn one.
func (t Trail) scan(visit func(Record)) error {
	root, err := os.OpenRoot(cmp.Or(t.Root, "."))
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := t.open(root, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()

	var c chain
	for in := bufio.NewReaderSize(file, 64<<10); ; {
		text, err := in.ReadBytes('\n')
		if r, ok := c.next(text); ok {
			visit(r)
		}
		if errors.Is(err, io.EOF) {
			return errors.Join(c.damage...)
		} else if err != nil {
			return err
		}
	}
}

// A chain follows the trail's lines.
type chain struct {
	line   int
	prev   string
	lost   bool // the line before was unreadable, so prev is unknown
	damage []error
}

func (c *chain) next(text []byte) (r Record, sound bool) {
	c.line++
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 || bytes.HasSuffix(trimmed, []byte(strings.TrimSpace(tornMark))) {
		return r, false
	}
	r, err := decode(text)
	switch {
	case err != nil && r.Hash == "" && !bytes.HasSuffix(text, []byte("\n")):
		return r, false // torn, and not yet marked
	case err != nil:
		c.report(err)
	case r.Prev != c.prev && !c.lost:
		c.report(errors.New("it does not follow the record before it: one was removed or moved"))
	}
	c.prev, c.lost = r.Hash, r.Hash == ""
	return r, err == nil
}

func (c *chain) report(err error) {
	const enough = 10
	if len(c.damage) < enough {
		c.damage = append(c.damage, fmt.Errorf("%w at line %d of %s: %w", ErrDamaged, c.line, trailFile, err))
	}
}
