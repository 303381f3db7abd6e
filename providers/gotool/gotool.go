package gotool

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// Options adjusts the witnesses. Nil means the defaults.
type Options struct {
	// TestFlags are given to go test, such as -race, -short or -tags=e2e.
	// Those that choose what is built also reach the other witnesses.
	TestFlags []string

	// Env holds NAME=value settings that are added to the go command's environment.
	Env []string

	// Sandbox builds and runs everything with no network, no environment but
	// Env, and no view of the caller's files. It needs Linux with bubblewrap,
	// and modules that are already downloaded.
	Sandbox bool

	// EmptyingTime caps the time that [Stubs] spends emptying functions.
	// Reaching it blocks nothing. Zero means 30 seconds; less means none.
	EmptyingTime time.Duration

	// Inputs is the most that [Differential] generates for a module. It stops
	// sooner when it learns nothing new. Zero means 12,000; less means none.
	Inputs int

	// SearchTime caps the time that it spends trying them. Reaching it blocks
	// nothing, but another run may then find something else. Zero means 30 seconds.
	SearchTime time.Duration

	// Isolation confines the calls that [Differential] generates. Nil
	// means [witness.Bubblewrap]. Where it does not work, nothing is called.
	Isolation witness.Isolation
}

// Panel returns the default panel: [Tests], [Vet], [Stubs] and [Differential].
func Panel(opts *Options) panel.Panel {
	return panel.Panel{Seats: []panel.Seat{Tests(opts), Vet(opts), Stubs(opts), Differential(opts)}}
}

// Tests returns the witness that runs the tests of the packages that are, or
// import, what changed.
func Tests(opts *Options) panel.Seat { return seat("tests", opts, examineTests) }

// Vet returns the witness that runs go vet on the same packages as [Tests].
func Vet(opts *Options) panel.Seat { return seat("vet", opts, examineVet) }

// Stubs returns the witness that looks for functions that only seem to work.
func Stubs(opts *Options) panel.Seat { return seat("stubs", opts, examineStubs) }

// Differential returns the witness that runs the code before and after the
// change on the same generated input, and reports what differs, with a test.
func Differential(opts *Options) panel.Seat { return seat("differential", opts, examineDifferential) }

func seat(name string, given *Options, examine func(context.Context, *review) error) panel.Seat {
	opts := *cmp.Or(given, &Options{})
	opts.TestFlags = slices.Clone(opts.TestFlags)
	opts.Env = slices.Clone(opts.Env)
	ready := func(context.Context) error {
		_, err := opts.testFlags()
		return cmp.Or(needGo(name), err)
	}
	return witness.New(name, func(ctx context.Context, w *witness.Review) error {
		r, err := newReview(w, opts)
		if err != nil {
			return err
		}
		return examine(ctx, r)
	}, &witness.Options{Sandbox: opts.Sandbox, Ready: ready})
}

func needGo(seat string) error {
	if err := toolchain.Find(); err != nil {
		return fmt.Errorf("the %s witness needs the go command: %w", seat, err)
	}
	return nil
}

var (
	coverFlag     = regexp.MustCompile(`^--?cover(\w*=.*)?$`)
	inheritedFlag = regexp.MustCompile(`^--?(tags=|race$|race=)`)
)

// inheritedFlags returns those flags of GOFLAGS that choose which files are built.
func (o Options) inheritedFlags() []string {
	value := os.Getenv("GOFLAGS")
	for _, setting := range o.Env {
		if set, ok := strings.CutPrefix(setting, "GOFLAGS="); ok {
			value = set
		}
	}
	return slice.Filter(strings.Fields(value), inheritedFlag.MatchString)
}

func (o Options) testFlags() (toolchain.TestFlags, error) {
	// The witness has no use for a coverage profile, and the go command would build it without the overlay.
	words := slices.DeleteFunc(slices.Clone(o.TestFlags), coverFlag.MatchString)
	flags, packages, err := toolchain.ParseTestArgs(append(o.inheritedFlags(), words...))
	if len(packages) > 0 {
		const remedy = "write -name=value, and leave the choice of packages to the witness"
		return flags, fmt.Errorf("the test flag %q is no flag: %s", packages[0], remedy)
	}
	return flags, err
}
