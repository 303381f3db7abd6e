// Package layout names the files that the library reads and writes in a user's tree.
package layout

import (
	"path"
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// Paths and globs, from the top of the tree.
const (
	Waivers       = ".crossexam/waivers.json"
	LocalSettings = ".claude/*.local.md"
	Rules         = ".claude/rules/**/*.md"
)

// Settings returns globs for the files that set the terms of reviews.
func Settings() []string {
	return []string{"/.crossexam.yaml", "/.crossexam.yml", Waivers, Rules, LocalSettings}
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
