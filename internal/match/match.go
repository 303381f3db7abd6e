// Package match answers one question: is this the same finding? [Group] answers
// it among the seats of one review, [Matcher] between an earlier review and a
// later one, and [Finding.Fingerprint] for programs that can only compare names.
package match

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/quorum"
)

// A Finding is what is known of one report of a defect. Any field may be empty.
type Finding struct {
	Source string // who reported it
	Rule   string // set where a tool did
	ID     string
	Title  string
	Text   string // the rest of its prose

	Aliases []string // the ids that other seats gave it

	File     string
	Line     int
	Function string // around the line
	Quote    string // the text of the line

	// Numbered marks the report of a tool whose ids only number its reports in a
	// file, as a linter's do. Such a finding is known by its message and its place.
	Numbered bool

	// Twin is the line in the base of the nearest report that has the same message, or zero.
	Twin int
}

// Fingerprint names a finding by the code that it accuses. It goes by the id
// where a tool chose that, or where there is no code. Fingerprints are stored,
// so what goes into one must not change.
func (f Finding) Fingerprint() string {
	what := f.code()
	if f.Rule != "" || what == "" {
		what = cmp.Or(f.ID, f.Title)
	}
	if f.Numbered {
		f.Function = ""
	}
	return Digest(strings.Join([]string{f.Rule, f.File, f.Function, what}, "\x00"))
}

// Digest is a short, stable name for a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// Key is equal for the findings of one review that are the same beyond doubt.
func (f Finding) Key() string {
	key := fmt.Sprintf("%s:%d::%s", f.File, f.Line, f.ID)
	if f.File == "" || f.ID == "" {
		// Seats number their findings, so an id with no place identifies nothing.
		return key + "::" + cmp.Or(f.Title, f.Text)
	}
	return key
}

// code is the quote without its white space.
func (f Finding) code() string { return strings.Join(strings.Fields(f.Quote), "") }

func (f Finding) traits() quorum.Traits {
	return quorum.Traits{
		Source: f.Source, Title: f.Title, Label: f.ID, Text: f.Text, File: f.File, Line: f.Line, Scope: f.Function,
	}
}

// Group merges the items of one review that are about one defect. A likeness,
// if not nil, replaces the built-in measure, as in [quorum.DedupOptions].
func Group[T any](items []T, describe func(T) Finding, likeness func(a, b T) float64) [][]T {
	return quorum.Dedup(items, func(item T) string { return describe(item).Key() }, &quorum.DedupOptions[T]{
		Traits:    func(item T) quorum.Traits { return describe(item).traits() },
		Likeness:  likeness,
		Companion: isTestOf,
	})
}
