// Package sandbox runs untrusted commands under bubblewrap: no network, no
// environment, and no files but the system's programs and those that are named.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
)

// ErrLimit reports a command that was ended for its memory, processes or writes.
var ErrLimit = errors.New("ended at the sandbox's limit")

// A Box says what a command may see and use. Paths are absolute, and are the
// same inside as outside.
type Box struct {
	Writable []string
	ReadOnly []string
	Env      []string // all that the command gets, besides PATH, HOME and the Cmd's own Env

	Memory    int64 // bytes, of all processes together; zero means 2 GiB
	Processes int   // zero means 256
	Disk      int64 // bytes written; zero means 4 GiB
}

// SystemPath is the PATH inside a box.
const SystemPath = "/usr/local/bin:/usr/bin:/bin"

// system is what every box shows of the machine.
var system = strings.Fields("/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache")

const (
	tempSize = 1 << 30
	prlimit  = "/usr/bin/prlimit"
)

// Run is [proc.Run] inside the box. c.Dir must lie in one of its directories.
func (b Box) Run(ctx context.Context, c proc.Cmd) (proc.Result, error) {
	hosts, err := hostsFile()
	if err != nil {
		return proc.Result{ExitCode: -1}, err
	}
	b.Memory, b.Processes, b.Disk = cmp.Or(b.Memory, 2<<30), cmp.Or(b.Processes, 256), cmp.Or(b.Disk, 4<<30)
	args := []string{
		"bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
		"--die-with-parent", "--new-session",
		"--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--ro-bind", hosts, "/etc/hosts",
		"--size", strconv.Itoa(tempSize), "--tmpfs", "/tmp", "--size", strconv.Itoa(tempSize / 16), "--tmpfs", "/dev/shm",
	}
	for _, dir := range slices.Concat(system, b.ReadOnly) {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	for _, dir := range b.Writable {
		args = append(args, "--bind", dir, dir)
	}
	args = append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cmp.Or(c.Dir, "/tmp"), "--")
	if _, err := os.Stat(prlimit); err == nil {
		// The watch needs CPU time to see a fork bomb; the kernel does not.
		args = append(args, prlimit, "--core=0", "--nproc="+strconv.Itoa(32*b.Processes), "--")
	}
	// bwrap's first process is visible inside, environment and all, so bwrap
	// itself gets only the box's variables.
	own := []string{"PATH=" + SystemPath, "HOME=/tmp", nest.Env(nest.Enter(ctx, cmp.Or(c.Dir, "/tmp")))}
	c.Args = append(args, c.Args...)
	c.Env = slices.Concat(own, b.Env, c.Env)
	c.OnlyEnv = true
	c.Watch = b.watch
	return proc.Run(ctx, c)
}

// hostsFile returns a hosts file that knows only the box's own loopback.
func hostsFile() (string, error) {
	dir, err := CacheDir("etc")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "hosts")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	const loopback = "127.0.0.1 localhost\n::1 localhost\n"
	if err := atomicfile.Create(dir, "hosts", []byte(loopback)); !errors.Is(err, os.ErrExist) {
		return path, err
	}
	return path, nil
}

// CacheDir returns a directory of the library's own that outlives the process.
func CacheDir(name string) (string, error) {
	home, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("the sandbox needs a cache directory; set XDG_CACHE_HOME: %w", err)
	}
	dir := filepath.Join(home, "crossexam", name)
	return dir, os.MkdirAll(dir, 0o700)
}
