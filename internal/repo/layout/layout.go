// Package layout names the files that the library reads and writes in a user's tree.
package layout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// Paths and globs, from the top of the tree.
const (
	Waivers       = ".crossexam/waivers.json"
	LocalSettings = ".claude/*.local.md"
	rules         = ".claude/rules/**/*.md"
)

// Configuration returns globs for the files that choose the seats and how they are counted.
func Configuration() []string { return []string{"/.crossexam.yaml", "/.crossexam.yml", LocalSettings} }

// Settings returns globs for all the files that set the terms of reviews.
func Settings() []string { return append(Configuration(), Waivers, rules) }

// A Rule is one of a project's rules for seats and authors.
type Rule struct{ Name, Text string }

// ReadRules returns the rules in a tree, by name, and an error for each that cannot be read.
func ReadRules(tree fs.FS) (read []Rule, unread []error) {
	names, _ := doublestar.Glob(tree, rules, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // the glob is valid
	for _, name := range slices.Sorted(slices.Values(names)) {
		if text, err := fs.ReadFile(tree, name); err != nil {
			unread = append(unread, err)
		} else {
			read = append(read, Rule{name, textenc.Decode(text)})
		}
	}
	return read, unread
}

var output = regexp.MustCompile(`(^|/)(` +
	`plans/(active_milestones/[^/]+/)?adversarial-reviews/implementation-validation(-r\d+)?\.(md|json)|` +
	`\.crossexam/(audit|loops/[^/]+)/[\w.-]*\.(json|jsonl|lock)|` +
	`\.claude/adversarial/[^/]+/[\w.-]*\.(json|lock)|` +
	`verify/verify-result\.json)$`)

// IsOutput reports whether the library writes a file of this name. Such a file
// is no part of a change, so the test must fit nothing that could be code.
func IsOutput(name string) bool {
	switch ext := path.Ext(name); ext {
	case ".md", ".json", ".jsonl", ".lock":
		return output.MatchString(name) && !strings.Contains(name, "testdata/")
	default:
		return atomicfile.IsTemp(name) && ext == path.Base(name)
	}
}
