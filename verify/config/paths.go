package config

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A PathRule gives some files settings of their own; see [verify.PathRule].
type PathRule struct {
	Paths []string `json:"paths"` // globs as in .gitignore

	FailOn         verify.Threshold         `json:"failOn"`
	FailOnByOrigin verify.ByOrigin          `json:"failOnByOrigin"`
	Actions        map[string]verify.Action `json:"actions"`

	// Seats sit beside the others, for these files alone.
	Seats []Seat `json:"seats"`
}

func (r PathRule) terms() verify.PathRule {
	return verify.PathRule{
		Paths: slices.Clone(r.Paths), FailOn: r.FailOn, FailOnByOrigin: r.FailOnByOrigin, Actions: lowered(r.Actions),
	}
}

func lowered(actions map[string]verify.Action) map[string]verify.Action {
	lower := map[string]verify.Action{}
	for rule, action := range actions {
		lower[rule] = verify.Action(strings.ToLower(string(action)))
	}
	return lower
}

// pathSeats returns the seats of the path rules, each with its rule's paths.
func (c *Config) pathSeats() (seats []Seat) {
	for _, rule := range c.PathRules {
		for _, seat := range rule.Seats {
			seat.Paths = rule.Paths
			seats = append(seats, seat)
		}
	}
	return seats
}

// declaredSeats yields each seat of the settings in place, by its key.
func (c *Config) declaredSeats() iter.Seq2[string, *Seat] {
	return func(yield func(string, *Seat) bool) {
		each := func(key string, seats []Seat) bool {
			for i := range seats {
				if !yield(fmt.Sprintf("%s[%d]", key, i), &seats[i]) {
					return false
				}
			}
			return true
		}
		more := each("seats", c.Seats)
		for i, rule := range c.PathRules {
			more = more && each(fmt.Sprintf("pathRules[%d].seats", i), rule.Seats)
		}
	}
}

func (c *Config) checkPathRules(k *checker) {
	for i, rule := range c.PathRules {
		key := fmt.Sprintf("pathRules[%d]", i)
		k.require(len(rule.Paths) > 0, key, "give it paths, such as [internal/auth/**]")
		k.globs(key+".paths", rule.Paths)
		c.checkActions(k, key+".actions", rule.Actions)
		for n, seat := range rule.Seats {
			k.require(len(seat.Paths) == 0, fmt.Sprintf("%s.seats[%d].paths", key, n),
				"it covers the paths of its rule, and takes none of its own")
		}
	}
}

// isLensFile reports whether the LENS of a seat names a Markdown file.
func isLensFile(lens string) bool { return strings.EqualFold(path.Ext(lens), ".md") }

// lensFrom returns the lens that a file describes. It is named after the file.
func lensFrom(file string, data []byte) (panel.Brief, error) {
	focus := strings.TrimSpace(textenc.Decode(data))
	if focus == "" {
		return panel.Brief{}, errors.New("the lens " + file + " is empty: say in it where the seat should press")
	}
	return panel.Brief{Name: lensFileName(file), Focus: focus}, nil
}

func lensFileName(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
