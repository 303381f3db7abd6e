// Package glob matches paths against the patterns that users write in settings.
package glob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether globs match name, as in .gitignore: a glob with no slash matches
// at any depth, one that matches a directory matches all below it, and one that starts
// with "!" takes back what those before it matched.
func Match(globs []string, name string) bool {
	for _, glob := range slices.Backward(globs) {
		if glob, negated := strings.CutPrefix(glob, "!"); name != "" && matches(glob, name) {
			return !negated
		}
	}
	return false
}

func matches(glob, name string) bool {
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

// Validate reports the first of globs that is malformed.
func Validate(globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is no valid glob: close its brackets and braces", glob)
		}
	}
	return nil
}
