package render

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
	Hide      Hide   // for the document
}

var (
	milestonePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	roundPattern     = regexp.MustCompile(`^implementation-validation(?:-r(\d{1,9}))?\.(md|json)$`)
)

// Validate reports whether the milestone can name a directory. Call it before a
// review, so that no seat is paid for a report that cannot be saved.
func (s Rounds) Validate() error {
	if s.Milestone != "" && !milestonePattern.MatchString(s.Milestone) {
		return fmt.Errorf("the milestone %q is no plain name: use up to 100 letters, digits, dots, dashes and underscores, and start with a letter or digit", s.Milestone)
	}
	return nil
}

// Save writes the report as the next round, and returns the document's path.
// It overwrites nothing, and many processes may save at once.
//
// The document's checklist ticks those defects of the round before that this one
// looked for and did not find. One that it did not look for stays open.
func (s Rounds) Save(r *verify.Report) (path string, err error) {
	if r == nil {
		return "", errNoReport
	}
	if err := s.Validate(); err != nil {
		return "", err
	}
	s.Dir = cmp.Or(s.Dir, ".")
	for round := 0; ; {
		past, err := s.history(round)
		if err == nil {
			round = past.round
			err = s.claim(r, past)
		}
		if err == nil {
			return filepath.Join(s.Dir, s.name(round, ".md")), nil
		} else if !errors.Is(err, errTaken) {
			return "", fmt.Errorf("the review was not saved in %s: %w", filepath.Join(s.Dir, s.folder()), err)
		}
	}
}

var errTaken = errors.New("another process took the round")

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

// claim writes one round. The record comes first, so that whoever sees the
// number taken can also read what it left open.
func (s Rounds) claim(r *verify.Report, past history) error {
	record, err := encodeRecord(r, past.unsettled(r))
	if err != nil {
		return err
	}
	err = atomicfile.Create(s.Dir, s.name(past.round, ".json"), record)
	if err == nil {
		document := disarm(Markdown{Milestone: s.Milestone, Hide: s.Hide}.document(r, past))
		err = atomicfile.Create(s.Dir, s.name(past.round, ".md"), []byte(document))
	}
	if link := new(os.LinkError); errors.As(err, &link) && errors.Is(err, fs.ErrExist) {
		return errTaken
	}
	return err
}

// history finds the first free round after the given one, and reads the last that has a record.
func (s Rounds) history(after int) (history, error) {
	past := history{round: after + 1}
	root, err := os.OpenRoot(s.Dir)
	var files []fs.DirEntry
	if err == nil {
		defer root.Close()
		files, err = fs.ReadDir(root.FS(), s.folder())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return past, nil
	} else if err != nil {
		return past, err
	}
	last := ""
	for _, file := range files {
		m := roundPattern.FindStringSubmatch(file.Name())
		if m == nil {
			continue
		}
		round, _ := strconv.Atoi(cmp.Or(m[1], "1")) // the pattern allows only what parses
		past.round = max(past.round, round+1)
		if m[2] == "json" && round > past.previous && file.Type().IsRegular() {
			past.previous, last = round, file.Name()
		}
	}
	if last != "" {
		past.open, past.err = readRecord(root, path.Join(s.folder(), last), past.previous)
	}
	return past, nil
}

// A record is a report with one more key, under the report's format version.
type record struct {
	Carried []defect `json:"carried"` // from earlier rounds, and not examined since
}

func encodeRecord(r *verify.Report, carried []defect) ([]byte, error) {
	slim := *r
	slim.Diff = slices.Clone(r.Diff)
	for i := range slim.Diff {
		slim.Diff[i].Patch = "" // git has it
	}
	report, err := json.Marshal(slim)
	if err != nil {
		return nil, err
	}
	more, err := json.Marshal(record{append([]defect{}, carried...)})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = writeJSON(&out, json.RawMessage(slices.Concat(report[:len(report)-1], []byte(","), more[1:])))
	return out.Bytes(), err
}

func readRecord(root *os.Root, name string, round int) ([]defect, error) {
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var report verify.Report
	var rec record
	if err := cmp.Or(json.Unmarshal(data, &report), json.Unmarshal(data, &rec)); err != nil {
		return nil, err
	}
	return append(rec.Carried, defects(&report, round)...), nil
}
