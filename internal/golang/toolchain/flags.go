package toolchain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TestFlags are a user's flags for go test, sorted by who needs them.
type TestFlags struct {
	Command []string // for go test: all that stand before -args, each as one word
	Build   []string // those that choose what is built
	Binary  []string // those that a test binary takes, in its spelling
	Tags    []string
	Race    bool

	args      []string       // what follows -args
	subtests  bool           // -run chooses among subtests too
	run, skip *regexp.Regexp // for top-level tests; nil where not given
}

var (
	buildFlags  = strings.Fields("tags mod modfile race msan asan trimpath gcflags ldflags")
	binaryFlags = strings.Fields("short run skip parallel cpu shuffle")

	// valueFlags may have their value in the next word.
	valueFlags = strings.Fields(`tags mod modfile gcflags ldflags run skip parallel cpu shuffle count timeout p exec
		bench benchtime covermode coverpkg coverprofile vet list fuzz o C overlay`)

	// With one of hidingFlags, tests would not be seen to run.
	hidingFlags = strings.Fields("c n o list fuzz C overlay")
)

// ParseTestArgs reads the words that follow "go test", and returns those that
// name packages apart.
func ParseTestArgs(words []string) (flags TestFlags, packages []string, err error) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if !strings.HasPrefix(word, "-") {
			packages = append(packages, word)
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		switch {
		case name == "args":
			flags.args = words[i+1:]
			flags.Binary = append(flags.Binary, flags.args...)
			return flags, packages, nil
		case joined:
		case slices.Contains(valueFlags, name) && i+1 < len(words):
			i++
			value = words[i]
			word += "=" + value
		default:
			value = "true"
		}
		flags.Command = append(flags.Command, word)
		if err := flags.add(name, value); err != nil {
			return flags, nil, fmt.Errorf("the test flag -%s: %w", name, err)
		}
	}
	return flags, packages, nil
}

func (f *TestFlags) add(name, value string) (err error) {
	switch {
	case slices.Contains(hidingFlags, name), name == "count" && value == "0", name == "json" && value != "true":
		return fmt.Errorf("with -%s=%s the tests could not be seen to run; leave it out", name, value)
	case slices.Contains(buildFlags, name):
		f.Build = append(f.Build, "-"+name+"="+value)
	case slices.Contains(binaryFlags, name):
		f.Binary = append(f.Binary, "-test."+name+"="+value)
	}
	top, _, nested := strings.Cut(value, "/")
	switch {
	case name == "race":
		f.Race = value == "true"
	case name == "tags":
		f.Tags = strings.Fields(strings.ReplaceAll(value, ",", " "))
	case name == "run":
		f.subtests = nested
		f.run, err = regexp.Compile(top)
	case name == "skip" && value != "" && !nested:
		f.skip, err = regexp.Compile(top)
	}
	return err
}

// Selects reports whether the flags let a top-level test run.
func (f TestFlags) Selects(test string) bool {
	chosen := f.run == nil || f.run.MatchString(test)
	skipped := f.skip != nil && f.skip.MatchString(test)
	return chosen && !skipped
}

// NarrowsSubtests reports whether -run also chooses among subtests.
func (f TestFlags) NarrowsSubtests() bool { return f.subtests }

// Skipping returns the flags with the named subtests skipped, beside what they skip already.
func (f TestFlags) Skipping(subtests []string) TestFlags {
	var patterns []string
	for _, name := range subtests {
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	for _, flag := range f.Binary {
		if pattern, ok := strings.CutPrefix(flag, "-test.skip="); ok && pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	f.Command = append(slices.Clone(f.Command), "-skip="+strings.Join(patterns, "|"))
	return f
}

// Under returns the flags with defaults before them, which they override.
func (f TestFlags) Under(defaults ...string) TestFlags {
	f.Command = slices.Concat(defaults, f.Command)
	return f
}
