package witness

import (
	"context"
	"runtime"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
)

// An Isolation runs a program that makes generated calls, which may delete
// files or start commands. It must be safe for concurrent use.
//
// An Isolation can also be a [panel.Readier], to say that it cannot work here.
type Isolation interface {
	// Platform returns the GOOS and GOARCH for which programs must be built.
	Platform() (goos, goarch string)

	// Load readies the executable file at an absolute path, to be run many
	// times. The file stays as it is until the program is closed.
	Load(ctx context.Context, path string) (Program, error)
}

// A Program is an executable in isolation. It must be safe for concurrent use.
type Program interface {
	// Run runs the program afresh, to its end. The program has no network and no
	// environment of the caller's. It can write only to /tmp, which is its own,
	// starts empty, and is its working directory.
	//
	// An exit status other than zero is a result. The error is for a program that
	// could not start, or was ended by a limit or the context; what it printed
	// until then is valid beside the error. Run returns soon after the context ends.
	Run(context.Context, Execution) (Output, error)

	// Close frees what Load took.
	Close() error
}

// An Execution is the input and the limits of one run of a [Program].
type Execution struct {
	Args      []string // after the program's name
	Stdin     []byte
	Memory    int64 // bytes; zero means 2 GiB
	MaxOutput int   // bytes on each stream; zero means 16 MiB
}

// Bubblewrap is the [Isolation] for Linux with user namespaces. A program sees
// itself and the system's programs, and may start 64 processes.
type Bubblewrap struct{}

// Ready reports why bubblewrap does not work here, or nil.
func (Bubblewrap) Ready(ctx context.Context) error { return sandbox.Check(ctx) }

// Platform returns this machine's.
func (Bubblewrap) Platform() (goos, goarch string) { return runtime.GOOS, runtime.GOARCH }

// Load returns the program at path.
func (Bubblewrap) Load(_ context.Context, path string) (Program, error) { return boxed(path), nil }

// boxed is the path of a program that runs under bubblewrap.
type boxed string

func (path boxed) Run(ctx context.Context, e Execution) (Output, error) {
	box := sandbox.Box{ReadOnly: []string{string(path)}, Memory: e.Memory, Processes: 64}
	args := append([]string{string(path)}, e.Args...)
	result, err := box.Run(ctx, proc.Cmd{Args: args, Stdin: e.Stdin, MaxOutput: e.MaxOutput})
	return Output{Stdout: result.Stdout, Stderr: result.Stderr, ExitCode: result.ExitCode, Dir: "/tmp"}, err
}

func (boxed) Close() error { return nil }
