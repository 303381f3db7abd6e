// Package wasi runs an untrusted Go program, built for wasip1, inside this
// process: with no network, no processes, no files but the directories that are
// named, and limits on time, memory, output and writes.
package wasi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

// A Program is compiled once, and can be run many times, also at once.
type Program struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// Load compiles the program in a file. The caller must close it.
func Load(ctx context.Context, file string) (*Program, error) {
	binary, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if binary, err = meter(binary); err != nil {
		return nil, fmt.Errorf("%s is no Go program for wasip1: %w", filepath.Base(file), err)
	}
	p := &Program{runtime: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithDebugInfoEnabled(false))}
	if _, err = wasi_snapshot_preview1.Instantiate(ctx, p.runtime); err == nil {
		p.module, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), binary)
	}
	if err != nil {
		return nil, errors.Join(cmp.Or(context.Cause(ctx), err), p.Close())
	}
	return p, nil
}

// Close frees the compiled code. No run may be under way.
func (p *Program) Close() error { return p.runtime.Close(context.Background()) }

// A Box says what a run may see and use. It also has a /tmp of its own.
type Box struct {
	Writable string // a directory, at the same path inside; may be empty
	Memory   int64  // bytes; zero means 2 GiB
	Disk     int64  // bytes written; zero means 1 GiB
}

// Run runs the program afresh, as [proc.Run] would run c. It starts in c.Dir, or
// else in /tmp, and its environment is c.Env. A limit gives an error that wraps
// [sandbox.ErrLimit] or [proc.ErrFlood].
func (p *Program) Run(ctx context.Context, box Box, c proc.Cmd) (proc.Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	temp, err := workspace.New("wasm tmp")
	if err != nil {
		return proc.Result{ExitCode: -1}, err
	}
	defer temp.Close()

	// Every other path is not found, as in an empty file system.
	mounts := wazero.NewFSConfig().WithFSMount(embed.FS{}, "/")
	disk := &quota{limit: cmp.Or(box.Disk, 1<<30), stop: stop}
	for _, dir := range [][2]string{{temp.Path, "/tmp"}, {box.Writable, inside(box.Writable)}} {
		if dir[0] == "" {
			continue
		}
		root, err := os.OpenRoot(dir[0])
		if err != nil {
			return proc.Result{ExitCode: -1}, err
		}
		defer root.Close()
		mounts = mounts.(sysfs.FSConfig).WithSysFSMount(&rootFS{root: root, disk: disk}, dir[1])
	}
	stdout := &output{limit: cmp.Or(c.MaxOutput, proc.DefaultMaxOutput), stop: stop}
	stderr := &output{limit: stdout.limit, stop: stop}
	config := configure(ctx, c).WithFSConfig(mounts).WithStdout(stdout).WithStderr(stderr)

	status, err := p.start(ctx, config, &memory{limit: cmp.Or(box.Memory, 2<<30), stop: stop})
	if ctx.Err() != nil {
		status, err = -1, context.Cause(ctx)
	}
	return proc.Result{Stdout: stdout.data, Stderr: stderr.data, ExitCode: status}, err
}

// start runs the program to its end, and returns its exit status.
func (p *Program) start(ctx context.Context, config wazero.ModuleConfig, m *memory) (int, error) {
	allocate := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return m })
	instance, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocate), p.module, config)
	if err != nil {
		return -1, err
	}
	defer instance.Close(ctx)
	entry := instance.ExportedFunction("_start")
	if entry == nil {
		return -1, errors.New("the program is a library, with no start")
	}
	_, err = entry.Call(ctx)
	var exit *sys.ExitError
	switch {
	case err == nil:
		return 0, nil
	case errors.As(err, &exit):
		return int(exit.ExitCode()), nil
	}
	trap, _, _ := strings.Cut(err.Error(), "\n")
	return -1, fmt.Errorf("%w: %s", sandbox.ErrLimit, trap) // such as a stack that overflows the runtime's
}

// configure gives a program its arguments, its input and real clocks, and ends it with ctx.
func configure(ctx context.Context, c proc.Cmd) wazero.ModuleConfig {
	yield := func() {
		if ctx.Err() != nil {
			panic(sys.NewExitError(1)) // the runtime turns it into the call's error
		}
	}
	sleep := func(nanoseconds int64) {
		select {
		case <-time.After(time.Duration(nanoseconds)):
		case <-ctx.Done():
			yield()
		}
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithArgs(c.Args...).WithStdin(bytes.NewReader(c.Stdin)).WithRandSource(rand.Reader).
		WithSysWalltime().WithSysNanotime().WithNanosleep(sleep).WithOsyield(yield)
	for _, variable := range append([]string{"HOME=/tmp", "PWD=" + cmp.Or(inside(c.Dir), "/tmp")}, c.Env...) {
		name, value, _ := strings.Cut(variable, "=")
		config = config.WithEnv(name, value)
	}
	return config
}

// inside returns the name by which a program knows a directory.
func inside(dir string) string { return filepath.ToSlash(dir[len(filepath.VolumeName(dir)):]) }

// An output is a stream that ends the run when it floods.
type output struct {
	data  []byte
	limit int
	stop  context.CancelCauseFunc
}

func (o *output) Write(data []byte) (int, error) {
	room := o.limit - len(o.data)
	o.data = append(o.data, data[:min(room, len(data))]...)
	if len(data) > room {
		o.stop(fmt.Errorf("%w of %d bytes", proc.ErrFlood, o.limit))
	}
	return len(data), nil
}

// A memory is a program's, and ends the run when it would grow over its limit.
type memory struct {
	data  []byte
	limit int64
	stop  context.CancelCauseFunc
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		m.stop(fmt.Errorf("%w of %d MiB of memory", sandbox.ErrLimit, m.limit>>20))
		if m.data != nil { // the runtime cannot be refused the first
			return nil
		}
	}
	if size > uint64(cap(m.data)) {
		room := max(size, min(2*size, uint64(m.limit)))
		m.data = slices.Grow(m.data[:len(m.data):len(m.data)], int(room)-len(m.data))
	}
	m.data = m.data[:size]
	return m.data
}

func (m *memory) Free() { m.data = nil }
