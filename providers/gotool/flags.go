package gotool

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// flags are the user's test flags, sorted by who needs them.
type flags struct {
	all       []string
	build     []string // those that choose what is built
	binary    []string // those that a test binary takes, in its spelling
	tags      []string
	run, skip *regexp.Regexp // for top-level tests; nil where not given
}

var (
	buildFlags   = strings.Fields("tags mod modfile race msan asan trimpath gcflags ldflags")
	binaryFlags  = strings.Fields("short run skip parallel cpu shuffle")
	valueFlags   = strings.Fields("tags mod modfile gcflags ldflags run skip parallel cpu shuffle count timeout p exec")
	refusedFlags = strings.Fields("c n o list fuzz json C overlay")
)

func parseFlags(args []string) (flags, error) {
	f := flags{all: args}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		if !strings.HasPrefix(args[i], "-") {
			return f, fmt.Errorf("the test flag %q is no flag: write -name=value, and leave the choice of packages to the witness", args[i])
		}
		if name == "args" {
			f.binary = append(f.binary, args[i+1:]...)
			break
		}
		if !joined && slices.Contains(valueFlags, name) && i+1 < len(args) {
			i++
			value, joined = args[i], true
		}
		if !joined {
			value = "true"
		}
		if err := f.add(name, value); err != nil {
			return f, fmt.Errorf("the test flag -%s: %w", name, err)
		}
	}
	return f, nil
}

func (f *flags) add(name, value string) (err error) {
	switch {
	case slices.Contains(refusedFlags, name), name == "count" && value == "0":
		return fmt.Errorf("with -%s=%s the witness could not see the tests run; leave it out", name, value)
	case slices.Contains(buildFlags, name):
		f.build = append(f.build, "-"+name+"="+value)
	case slices.Contains(binaryFlags, name):
		f.binary = append(f.binary, "-test."+name+"="+value)
	}
	top, _, nested := strings.Cut(value, "/")
	switch {
	case name == "tags":
		f.tags = strings.Fields(strings.ReplaceAll(value, ",", " "))
	case name == "run":
		f.run, err = regexp.Compile(top)
	case name == "skip" && value != "" && !nested:
		f.skip, err = regexp.Compile(top)
	}
	return err
}

// selects reports whether the flags let a top-level test run.
func (f flags) selects(test string) bool {
	return (f.run == nil || f.run.MatchString(test)) && (f.skip == nil || !f.skip.MatchString(test))
}
