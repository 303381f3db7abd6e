package gotool

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/panel"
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
}

// Panel returns the default panel: [Tests], [Vet] and [Stubs].
func Panel(opts *Options) panel.Panel {
	return panel.Panel{Seats: []panel.Seat{Tests(opts), Vet(opts), Stubs(opts)}}
}

// Tests returns the witness that runs the tests of the packages that are, or
// import, what changed.
func Tests(opts *Options) panel.Seat { return seat("tests", opts, examineTests) }

// Vet returns the witness that runs go vet on the same packages as [Tests].
func Vet(opts *Options) panel.Seat { return seat("vet", opts, examineVet) }

// Stubs returns the witness that looks for functions that only seem to work.
func Stubs(opts *Options) panel.Seat { return seat("stubs", opts, examineStubs) }

func seat(name string, opts *Options, examine func(context.Context, *inquiry) error) panel.Seat {
	w := witness{name: name, opts: *cmp.Or(opts, &Options{}), examine: examine}
	w.opts.TestFlags, w.opts.Env = slices.Clone(w.opts.TestFlags), slices.Clone(w.opts.Env)
	return panel.Seat{Name: name, Skeptic: w, Lens: panel.Brief{Name: name}, Witness: true}
}

type witness struct {
	name    string
	opts    Options
	examine func(context.Context, *inquiry) error
}

// Ready reports why the witness could not sit, before any seat runs.
func (w witness) Ready(ctx context.Context) error {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("the %s witness needs the go command: install Go, or add it to PATH: %w", w.name, err)
	}
	if _, err := parseFlags(w.opts.TestFlags); err != nil {
		return err
	}
	if w.opts.Sandbox {
		return sandbox.Check(ctx)
	}
	return nil
}

func (w witness) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	q, err := newInquiry(w, a)
	if err != nil {
		return panel.Reply{}, err
	}
	defer q.close()
	err = w.examine(ctx, q)
	return q.Reply(), cmp.Or(context.Cause(ctx), err)
}
