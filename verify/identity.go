package verify

import (
	"cmp"
	"strings"

	"github.com/crossexam/crossexam/internal/match"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// identity returns what a finding is recognised by.
func identity(f panel.Finding, seat string) match.Finding {
	return match.Finding{
		Source: seat, Rule: f.Rule, ID: f.ID, Title: f.Title,
		Text: strings.Join([]string{f.Attack, f.Evidence, f.Reasoning, f.Fix}, "\n"),
		File: f.File, Line: f.Line, Function: f.Function, Quote: f.Quote,
		Numbered: isNumbered(f), Twin: f.Twin,
	}
}

// identity returns that of the entry's finding, under the ids of all who reported it.
func (e Entry) identity() match.Finding {
	f := identity(e.Finding, "")
	for _, s := range e.Sources {
		if s.Vote == quorum.Defect {
			f.Aliases = append(f.Aliases, s.ID)
		}
	}
	return f
}

// isNumbered reports whether f is of a rule that passes on another tool's
// messages, so that its id names only the file that it is in.
func isNumbered(f panel.Finding) bool { return f.Rule == "vet" || f.Rule == "lint" }

func identities(findings []panel.Finding) []match.Finding {
	return slice.Map(findings, func(f panel.Finding) match.Finding { return identity(f, "") })
}

// renames maps each changed file's first path to its last.
func renames(changed []panel.File) map[string]string {
	paths := map[string]string{}
	for _, f := range changed {
		paths[cmp.Or(f.OldPath, f.Path)] = f.Path
	}
	return paths
}
