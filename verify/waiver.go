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
	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/lock"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
)

const waiversSchema = 1

// A Waiver dismisses a finding for a reason. It also covers later reports of
// that defect, in other words or on other lines, and no other defect near it.
type Waiver struct {
	Reason  string        `json:"reason"`
	Date    time.Time     `json:"date,omitzero"`
	Finding panel.Finding `json:"finding"`

	// Stale says that its code is not in the head. [Verifier.Hear] sets it.
	Stale bool `json:"-"`

	inPlace bool // its line is still in its function and its file
}

// isCopiedIn reports whether f is about another place than the waived one, which is still there.
func (w Waiver) isCopiedIn(f panel.Finding) bool {
	return w.inPlace && f.Function != "" && (f.Function != w.Finding.Function || f.File != w.Finding.File)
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
		return nil, fmt.Errorf("the waivers have schema %d, which is newer than %d: upgrade crossexam",
			file.Schema, waiversSchema)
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
	f.Patch, f.Suggestion, f.Origin = "", nil, ""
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

// waiversFor returns the waiver that covers each of the findings, by its place among them.
func (c *adjudication) waiversFor(findings ...panel.Finding) map[int]*Waiver {
	waived := slice.Map(c.Terms.Waivers, func(w Waiver) panel.Finding { return w.Finding })
	m := match.Matcher{Renamed: c.renamed, Strict: true}
	if c.Terms.Likeness != nil {
		m.Alike = func(i, j int) bool { return c.Terms.Likeness(waived[i], findings[j]) >= 0.5 }
	}
	covering := map[int]*Waiver{}
	for _, p := range slices.Backward(m.Pairs(identities(waived), identities(findings))) {
		if w := &c.Terms.Waivers[p.Earlier]; !w.isCopiedIn(findings[p.Later]) {
			covering[p.Later] = w
			c.usedWaivers = append(c.usedWaivers, p.Earlier)
		}
	}
	return covering
}

// waive lists e as waived if there is a waiver, and reports whether there is.
func (c *adjudication) waive(e Entry, w *Waiver) bool {
	if w != nil {
		list(&c.report.Waived, e, ByWaiver, "waived: "+w.Reason)
	}
	return w != nil
}

// staleWaivers lists the waivers that have no code left, and covered nothing.
func (c *adjudication) staleWaivers() {
	for i, w := range c.Terms.Waivers {
		if w.Stale && !slices.Contains(c.usedWaivers, i) {
			c.report.StaleWaivers = append(c.report.StaleWaivers, w)
		}
	}
}
