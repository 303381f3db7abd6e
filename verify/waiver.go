package verify

import (
	"bytes"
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

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/lock"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

const waiversSchema = 1

// A Waiver dismisses a finding for a reason. It also covers later reports of
// that defect, in other words or on other lines, and no other defect near it.
type Waiver struct {
	Reason  string        `json:"reason"`
	Date    time.Time     `json:"date,omitzero"`
	Finding panel.Finding `json:"finding"`
}

type waiversFile struct {
	Schema  int      `json:"schema"`
	Waivers []Waiver `json:"waivers"`
}

// ParseWaivers reads the content of a file that [Waive] wrote.
func ParseWaivers(data []byte) ([]Waiver, error) {
	var file waiversFile
	err := textenc.Unmarshal(data, &file)
	switch {
	case file.Schema > waiversSchema:
		return nil, fmt.Errorf("the waivers have schema %d, which is newer than %d: upgrade crossexam", file.Schema, waiversSchema)
	case err != nil:
		return nil, fmt.Errorf("the waivers are damaged; restore the file from version control: %w", err)
	case file.Schema < 1:
		return nil, errors.New(`this is no waivers file: it has no "schema" number`)
	}
	for i, w := range file.Waivers {
		if strings.TrimSpace(w.Reason) == "" {
			return nil, fmt.Errorf("waiver %d has no reason: give it one, or remove it", i+1)
		}
	}
	return file.Waivers, nil
}

// Waive adds a waiver to .crossexam/waivers.json at the top of the repository
// that holds dir, or in dir if there is none, and returns that file's path.
// Reviews read the file from their base, so it takes effect once it is merged.
func Waive(ctx context.Context, dir string, f panel.Finding, reason string) (string, error) {
	if strings.TrimSpace(reason) == "" {
		return "", errors.New("a waiver needs a reason")
	}
	dir = git.Top(ctx, dir)
	path := filepath.Join(dir, layout.Waivers)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(layout.Waivers), 0o777); err != nil {
		return "", err
	}
	held, err := lock.Wait(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer held.Release() //nolint:errcheck // a stale lock file holds no lock

	waivers, err := readWaivers(root.FS())
	if err != nil {
		return "", err
	}
	f.Repro, f.Proof, f.Note = nil, "", ""
	waivers = slices.DeleteFunc(waivers, func(w Waiver) bool { return w.Finding == f })
	waivers = append(waivers, Waiver{Reason: reason, Date: time.Now().UTC().Truncate(time.Second), Finding: f})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(waiversFile{waiversSchema, waivers}); err != nil {
		return "", err
	}
	return path, atomicfile.Write(dir, layout.Waivers, out.Bytes())
}

func readWaivers(tree fs.FS) ([]Waiver, error) {
	data, err := fs.ReadFile(tree, layout.Waivers)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	waivers, err := ParseWaivers(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", layout.Waivers, err)
	}
	return waivers, nil
}

// waive lists e as waived if a waiver covers it, and reports whether one did.
func (c *adjudication) waive(e Entry) bool {
	for _, w := range c.Terms.Waivers {
		if c.covers(w.Finding, e.Finding) {
			list(&c.report.Waived, e, ByWaiver, "waived: "+w.Reason)
			return true
		}
	}
	return false
}

func (c *adjudication) covers(waived, f panel.Finding) bool {
	sameCode := waived.Quote != "" && strings.TrimSpace(waived.Quote) == strings.TrimSpace(f.Quote)
	sameFunction := waived.Function == f.Function
	renamed := func(changed panel.File) bool { return changed.OldPath == waived.File && changed.Path == f.File }
	if waived.File != f.File && (!sameCode || !sameFunction || f.Function == "") && !slices.ContainsFunc(c.Subject.Files, renamed) {
		return false
	}
	if waived.Rule != "" || f.Rule != "" {
		// A tool words like defects alike, and names each one reliably.
		return waived.Rule == f.Rule && waived.ID == f.ID
	}
	if !sameFunction && !sameCode && waived.Function != "" && f.Function != "" {
		return false // the same mistake in other code is another defect
	}
	// Lines move, so only the code on them says whether the place is the same.
	waived.File, waived.Line = f.File, 0
	if sameCode {
		waived.Line = f.Line
	}
	opts := c.likeness()
	if opts.Likeness == nil {
		opts.Threshold = 0.3 // above the default, since a wrong match hides a defect
	}
	return len(quorum.Dedup([]statement{{Finding: waived, seat: "waiver"}, {Finding: f, seat: "panel"}}, statement.key, opts)) == 1
}
