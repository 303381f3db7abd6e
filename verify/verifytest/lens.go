package verifytest

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
)

// Lens checks that l keeps the contract of [panel.Lens].
func Lens(t testing.TB, l panel.Lens) {
	t.Helper()
	code, _ := change("mean.go")
	mixed := deep.Copy(code)
	mixed.Files = append(mixed.Files,
		panel.File{Path: "notes.md", Exempt: "docs", Added: 1}, panel.File{Path: "old.sql", Deleted: true})
	subjects := []panel.Subject{{}, code, mixed}

	enforce(t, "a Lens",
		rule{"give a brief with a one-word name and a focus, for any subject", func() error {
			return each(subjects, func(s panel.Subject) error {
				b := l.Brief(deep.Copy(s))
				if b.Name == "" || strings.ContainsFunc(b.Name, unicode.IsSpace) || strings.TrimSpace(b.Focus) == "" {
					return fmt.Errorf("for a subject of %d files it gave %+v", len(s.Files), b)
				}
				return nil
			})
		}},
		rule{"leave the subject unchanged", func() error {
			return each(subjects, func(s panel.Subject) error {
				given := deep.Copy(s)
				l.Brief(given)
				return same(s, given)
			})
		}},
		rule{"give equal briefs for equal subjects, also concurrently", func() error {
			return repeatable(subjects, func(s panel.Subject) panel.Brief { return l.Brief(deep.Copy(s)) })
		}},
	)
}
