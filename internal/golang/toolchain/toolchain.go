// Package toolchain is the one place that starts the go command.
//
// It is handed a way to execute, confined or not, so that no listing and no
// build can slip past a sandbox. A variant of a tree, such as one with counters
// or with another side's tests, is an [Overlay], and leaves the disk as it is.
package toolchain

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// maxOutput is generous because JSON takes several times the room of the text in it.
const maxOutput = 256 << 20

// Go is the go command, set to work in one directory. It is a value: change a copy.
type Go struct {
	Exec  proc.Exec // required: proc.Run, or one that confines
	Dir   string
	Env   []string
	Flags []string // build flags, such as -tags=x

	// Scratch is a directory that the caller will remove, and that Exec can
	// write to. It takes the command's temporary files, which would otherwise
	// outlive a kill. It is required with an Overlay.
	Scratch string
	Overlay Overlay
}

// An Overlay holds Go files that take the place of those on disk, by absolute
// path. Nil content removes a file.
type Overlay map[string][]byte

// Find reports whether the go command is installed, and if not, what to do.
func Find() error {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("install Go, or add it to PATH: %w", err)
	}
	return nil
}

// With returns g with further settings in its environment.
func (g Go) With(env ...string) Go {
	g.Env = slices.Concat(g.Env, env)
	return g
}

// run starts the go command with the given arguments, and no others.
func (g Go) run(ctx context.Context, args ...string) (proc.Result, error) {
	if g.Scratch != "" {
		g = g.With("GOTMPDIR=" + g.Scratch)
	}
	cmd := proc.Cmd{Args: append([]string{"go"}, args...), Dir: g.Dir, Env: g.Env, MaxOutput: maxOutput}
	result, err := g.Exec(ctx, cmd)
	if err != nil {
		err = fmt.Errorf("go %s: %w", args[0], err)
	}
	return result, err
}

// build runs a subcommand that takes build flags. Those of g come after
// defaults, and before rest, since a later flag overrides an earlier one.
func (g Go) build(ctx context.Context, defaults []string, rest ...string) (proc.Result, error) {
	args := slices.Concat(defaults, g.Flags)
	if len(g.Overlay) > 0 {
		dir, err := os.MkdirTemp(g.Scratch, "overlay")
		if err != nil {
			return proc.Result{}, err
		}
		defer os.RemoveAll(dir)
		index, err := g.Overlay.write(dir)
		if err != nil {
			return proc.Result{}, err
		}
		args = append(args, "-overlay="+index)
	}
	return g.run(ctx, append(args, rest...)...)
}

// write puts the overlay into dir, and returns the path of its index.
func (o Overlay) write(dir string) (string, error) {
	replace := map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(o)) {
		replace[name] = ""
		if o[name] == nil {
			continue
		}
		replace[name] = filepath.Join(dir, strconv.Itoa(i)+".go")
		// Without the directive, the compiler's messages would name the stand-in.
		source := "//line " + name + ":1:1\n" + strings.TrimPrefix(string(o[name]), "\uFEFF")
		if err := os.WriteFile(replace[name], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	index := filepath.Join(dir, "overlay.json")
	return index, os.WriteFile(index, data, 0o600)
}

// A Refusal is the go command's answer that it cannot do what was asked, as
// when a package does not build.
type Refusal struct{ Output string }

func (r *Refusal) Error() string { return r.Output }

// refusal returns err, or else a [*Refusal] for a command that failed.
func refusal(result proc.Result, err error) error {
	if err != nil || result.ExitCode == 0 {
		return err
	}
	output := strings.TrimSpace(string(result.Stderr))
	if output == "" {
		output = fmt.Sprintf("the go command exited with status %d", result.ExitCode)
	}
	return &Refusal{output}
}

// Platforms lists the toolchain's targets, such as "linux/amd64".
func (g Go) Platforms(ctx context.Context) ([]string, error) {
	result, err := g.run(ctx, "tool", "dist", "list")
	return strings.Fields(string(result.Stdout)), refusal(result, err)
}
