// Package proc runs a child process within bounds: its output is capped, it
// sees no model keys, and its process group outlives neither the call nor this process.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/secret"
)

// DefaultMaxOutput is the cap on each output stream where a [Cmd] sets none.
const DefaultMaxOutput = 16 << 20

// ErrFlood reports a child that was ended for printing too much.
var ErrFlood = errors.New("output over the limit")

// A Cmd describes a child process.
type Cmd struct {
	Args      []string // the program and its arguments
	Dir       string
	Env       []string // added to [Environ]; the last setting of a name wins
	Stdin     []byte
	MaxOutput int  // bytes on each stream; zero means DefaultMaxOutput
	KeepKeys  bool // pass model keys on, for a program that calls a model
	OnlyEnv   bool // inherit nothing: Env is the whole environment
	Brief     bool // it ends soon by itself, so it needs no guard against this process being killed

	// Watch, if set, runs beside the child until its context ends.
	// An error from it ends the child, and Run returns that error.
	Watch func(ctx context.Context, pid int) error
}

// An Exec is a way to run a child: [Run], or one that confines it.
type Exec func(context.Context, Cmd) (Result, error)

// A Result is what a child left behind.
type Result struct {
	Stdout, Stderr []byte
	ExitCode       int // -1 if a signal ended the child, or it never started
}

// Tail returns the end of the child's output, for an error message.
func (r Result) Tail() string {
	const size = 2000
	text := bytes.TrimSpace(r.Stderr)
	if len(text) == 0 {
		text = bytes.TrimSpace(r.Stdout)
	}
	masked := secret.Mask(string(text[max(0, len(text)-2*size):])) // before the cut, which could halve a key
	return strings.ToValidUTF8(masked[max(0, len(masked)-size):], "")
}

// Run runs c to its end. An exit status other than zero is a result, not an
// error. The error is for a child that could not start, flooded ([ErrFlood]),
// or was cancelled (the context's cause); the output so far is valid beside it.
func Run(ctx context.Context, c Cmd) (Result, error) {
	failed := Result{ExitCode: -1}
	if len(c.Args) == 0 {
		return failed, errors.New("no command to run")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd := c.command(ctx)

	limit := cmp.Or(c.MaxOutput, DefaultMaxOutput)
	flood := func() { cancel(fmt.Errorf("%w of %d bytes", ErrFlood, limit)) }
	stdout, err := newCapture(limit, flood)
	if err != nil {
		return failed, err
	}
	stderr, err := newCapture(limit, flood)
	if err != nil {
		stdout.finish()
		return failed, err
	}
	cmd.Stdout, cmd.Stderr = stdout.w, stderr.w

	err = c.wait(ctx, cancel, cmd)
	result := Result{Stdout: stdout.finish(), Stderr: stderr.finish(), ExitCode: cmd.ProcessState.ExitCode()}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

func (c Cmd) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = Environ()
	if c.KeepKeys {
		cmd.Env = slices.DeleteFunc(os.Environ(), pointsAtRepository)
	}
	if c.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+c.Dir)
		ctx = nest.Enter(ctx, c.Dir)
	}
	cmd.Env = append(append(cmd.Env, nest.Env(ctx)), c.Env...)
	if c.OnlyEnv {
		cmd.Env = append([]string{}, c.Env...)
	}
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	cmd.WaitDelay = time.Second
	tether(cmd)
	return cmd
}

// wait starts cmd, waits for it, and ends whatever it left running.
func (c Cmd) wait(ctx context.Context, cancel context.CancelCauseFunc, cmd *exec.Cmd) error {
	// The parent-death signal is tied to the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w; install %s or add it to PATH", err, c.Args[0])
	} else if err != nil {
		return err
	}
	if !c.Brief {
		defer guard(cmd.Process)()
	}
	if c.Watch != nil {
		watchCtx, stop := context.WithCancel(ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() {
			if err := c.Watch(watchCtx, cmd.Process.Pid); err != nil && watchCtx.Err() == nil {
				cancel(err)
			}
		})
		defer watcher.Wait()
		defer stop()
	}
	_ = cmd.Wait() // the exit status is in cmd.ProcessState
	_ = killGroup(cmd.Process)
	return nil
}

// Environ returns this process's environment without model keys, and without
// the variables by which a git hook points its children at the user's repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return secret.IsKeyVar(name) || pointsAtRepository(setting)
	})
}

func pointsAtRepository(setting string) bool {
	switch name, _, _ := strings.Cut(setting, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}

// A capture collects one output stream. It owns its pipe, because os/exec
// would wait for every grandchild that inherited it.
type capture struct {
	r, w *os.File
	data []byte
	done chan struct{}
}

func newCapture(limit int, flood func()) (*capture, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{r: r, w: w, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		limited := io.LimitReader(r, int64(limit)+1)
		var err error
		c.data, err = io.ReadAll(limited)
		if errors.Is(err, os.ErrDeadlineExceeded) { // on a busy machine, what the child wrote may still be waiting
			_ = r.SetReadDeadline(time.Now().Add(time.Second))
			rest, _ := io.ReadAll(limited)
			c.data = append(c.data, rest...)
		}
		if len(c.data) > limit {
			c.data = c.data[:limit]
			flood()
		}
	}()
	return c, nil
}

func (c *capture) finish() []byte {
	c.w.Close()
	// A process that left its group may still hold the pipe.
	const patience = 2 * time.Second
	if c.r.SetReadDeadline(time.Now().Add(patience)) != nil { // Windows has no deadlines on pipes
		defer time.AfterFunc(patience, func() { c.r.Close() }).Stop()
	}
	<-c.done
	c.r.Close()
	return c.data
}
