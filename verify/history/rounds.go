package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/crossexam/crossexam/internal/format/inert"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/verify"
)

// Rounds saves reviews in a repository, one document a run:
//
//	plans/active_milestones/MILESTONE/adversarial-reviews/implementation-validation.md
//	plans/adversarial-reviews/implementation-validation.md     with no milestone
//
// Later rounds end in -r2.md, -r3.md and so on. Beside each is a .json file, which
// [verify.ReadReport] reads: the report without the text of its diff.
type Rounds struct {
	Dir       string // the top of the repository; empty means the current directory
	Milestone string // empty means none
}

// A Round is what a review knows of those that were saved before it.
type Round struct {
	Number   int        // from 1; zero for a review that is not saved
	Previous int        // the last round that has a record
	Earlier  []Followup // the defects that it left open
	Err      error      // why its record could not be read
}

// A Document words a round for people. The method Document of render.Markdown is one.
type Document func(*verify.Report, Round) string

var (
	milestonePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	roundPattern     = regexp.MustCompile(`^implementation-validation(?:-r(\d{1,9}))?\.(md|json)$`)
)

// Validate reports whether the milestone can name a directory. Call it before a
// review, so that no seat is paid for a report that cannot be saved.
func (s Rounds) Validate() error {
	if s.Milestone != "" && !milestonePattern.MatchString(s.Milestone) {
		return fmt.Errorf("the milestone %q is no plain name: use up to 100 letters, digits, dots, dashes "+
			"and underscores, and start with a letter or digit", s.Milestone)
	}
	return nil
}

// Save writes the report as the next round, and returns the document's path.
// It overwrites nothing, and many processes may save at once. A defect that
// this round did not settle is carried to the next.
func (s Rounds) Save(r *verify.Report, document Document) (path string, err error) {
	if r == nil || document == nil {
		return "", errors.New("a round needs a report, and a document such as render.Markdown's")
	}
	if err := s.Validate(); err != nil {
		return "", err
	}
	s.Dir = cmp.Or(s.Dir, ".")
	var round Round
	for {
		round, err = s.next(round.Number, r)
		if err == nil {
			err = s.write(r, round, document)
		}
		if err == nil {
			return filepath.Join(s.Dir, s.name(round.Number, ".md")), nil
		} else if !isTaken(err) {
			return "", fmt.Errorf("the review was not saved in %s: %w", filepath.Join(s.Dir, s.folder()), err)
		}
	}
}

// isTaken reports whether err says that another process took the round.
func isTaken(err error) bool {
	return errors.As(err, new(*os.LinkError)) && errors.Is(err, fs.ErrExist)
}

func (s Rounds) folder() string {
	if s.Milestone == "" {
		return "plans/adversarial-reviews"
	}
	return path.Join("plans/active_milestones", s.Milestone, "adversarial-reviews")
}

func (s Rounds) name(round int, ext string) string {
	if round > 1 {
		ext = fmt.Sprint("-r", round, ext)
	}
	return path.Join(s.folder(), "implementation-validation"+ext)
}

// write saves one round. The record comes first, so that whoever sees the
// number taken can also read what it left open.
func (s Rounds) write(r *verify.Report, round Round, document Document) error {
	record, err := encodeRecord(r, round.Earlier)
	if err != nil {
		return err
	}
	if err := atomicfile.Create(s.Dir, s.name(round.Number, ".json"), record); err != nil {
		return err
	}
	return atomicfile.Create(s.Dir, s.name(round.Number, ".md"), []byte(document(r, round)))
}

// next finds the first free round after the given one, and follows into r the
// defects of the last that has a record.
func (s Rounds) next(after int, r *verify.Report) (Round, error) {
	next := Round{Number: after + 1}
	root, err := os.OpenRoot(s.Dir)
	var files []fs.DirEntry
	if err == nil {
		defer root.Close()
		files, err = fs.ReadDir(root.FS(), s.folder())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return next, nil
	} else if err != nil {
		return next, err
	}
	last := ""
	for _, file := range files {
		m := roundPattern.FindStringSubmatch(file.Name())
		if m == nil {
			continue
		}
		round, _ := strconv.Atoi(cmp.Or(m[1], "1")) // the pattern allows only what parses
		next.Number = max(next.Number, round+1)
		if m[2] == "json" && round > next.Previous && file.Type().IsRegular() {
			next.Previous, last = round, file.Name()
		}
	}
	if last != "" {
		var open []Defect
		open, next.Err = readRecord(root, path.Join(s.folder(), last), next.Previous)
		next.Earlier = Follow(open, r)
	}
	return next, nil
}

// A record is a report with one more key, under the report's format version.
type record struct {
	Carried []Defect `json:"carried"` // from earlier rounds, and not examined since
}

func encodeRecord(r *verify.Report, earlier []Followup) ([]byte, error) {
	rec := record{Carried: []Defect{}}
	for _, f := range earlier {
		if f.Fate == NotExamined || f.Fate == Disputed {
			rec.Carried = append(rec.Carried, f.Defect)
		}
	}
	report, errReport := json.Marshal(r.WithoutPatches())
	more, errMore := json.Marshal(rec)
	if err := cmp.Or(errReport, errMore); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err := inert.WriteJSON(&out, json.RawMessage(slices.Concat(report[:len(report)-1], []byte(","), more[1:])))
	return out.Bytes(), err
}

func readRecord(root *os.Root, name string, round int) ([]Defect, error) {
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var report verify.Report
	var rec record
	if err := cmp.Or(json.Unmarshal(data, &report), json.Unmarshal(data, &rec)); err != nil {
		return nil, err
	}
	return append(rec.Carried, Defects(&report, round)...), nil
}
